#include "analysis/expected.h"

#include "base/array.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

/*
 * Interrupts add up to 1% to exact counts. Misses vary more, with the replacement policy and the
 * prefetchers: a linear read misses once in each 64-byte line at most, but may do so far less.
 */
const struct expectation ms__expectations[] = {
    {"instructions", "busy-loop", FIXED_SIZE, 2, 0.99, 1.01},
    {"branches", "busy-loop", FIXED_SIZE, 1, 0.99, 1.01},
    {"cycles", "add-chain", FIXED_SIZE, 1, 0.9, 1.25},
    {"task-clock", "busy-loop", FIXED_SIZE, 0, 0.9, 1.25},
    {"page-faults", "page-touch", FIXED_SIZE, 1, 0.99, 1.01},
    {"minor-faults", "page-touch", FIXED_SIZE, 1, 0.99, 1.01},
    {"L1-dcache-loads", "read-linear", BEYOND_L1, 1, 0.9, 1.25},
    {"L1-dcache-load-misses", "read-linear", BEYOND_L1, 0.0625, 0.0001, 1.5},
    {"L1-dcache-stores", "write-linear", BEYOND_L1, 1, 0.9, 1.25},
    {"L1-dcache-loads", "chase", BEYOND_L1, 1, 0.9, 1.25},
    {"L1-dcache-load-misses", "chase", BEYOND_L1, 1, 0.6, 1.5},
    {"LLC-load-misses", "chase", BEYOND_CACHES, 1, 0.6, 1.5},
    {"dTLB-load-misses", "chase", BEYOND_CACHES, 1, 0.6, 1.5},
    {NULL, NULL, FIXED_SIZE, 0, 0, 0},
};

uint64_t ms__expectation_size(const struct expectation *expectation, uint64_t l1_bytes,
                              uint64_t last_cache_bytes)
{
    if (expectation->reach == BEYOND_L1)
        return 8 * (l1_bytes ? l1_bytes : 128 << 10);
    return expectation->reach == BEYOND_CACHES ? MAX(8 * last_cache_bytes, 128 << 20) : 1 << 20;
}

struct check ms__check_count(const struct expectation *expectation, double counted, double ns)
{
    struct check check = {.expected = expectation->per_op > 0 ? expectation->per_op : ns,
                          .counted = counted};
    double multiple = counted / check.expected;
    check.verdict =
        multiple >= expectation->least && multiple <= expectation->most ? CHECK_OK : CHECK_MISMATCH;
    if (counted == 0)
        FORMAT(check.remark, "it opens but stays at 0");
    else if (check.verdict == CHECK_MISMATCH)
        FORMAT(check.remark, "%.3g times the expected count; %g to %g would pass", multiple,
               expectation->least, expectation->most);
    return check;
}

struct check ms__check_not_made(const struct expectation *expectation, const char *reason)
{
    struct check check = {CHECK_NOT_MADE, expectation->per_op > 0 ? expectation->per_op : NAN, NAN,
                          ""};
    FORMAT(check.remark, "%s", reason);
    return check;
}

struct check ms__check_run(const struct expectation *expectation, const struct run *run)
{
    const struct row *time = NULL, *count = NULL;
    for (const struct row *row = run->rows; row < run->rows + run->count; row++) {
        time = strcmp(row->metric, "ns") == 0 ? row : time;
        count = strcmp(row->metric, expectation->event) == 0 ? row : count;
    }
    if (!time || !count || !row_has_figures(count))
        return ms__check_not_made(expectation, count ? count->note : "it was not measured");
    if (strstr(time->note, "not exact") && expectation->per_op > 0)
        return ms__check_not_made(expectation, "the loop is not in assembly on this architecture");
    /* Interference only ever adds cycles, so their least count is the true one. */
    bool is_cycles = strcmp(expectation->event, "cycles") == 0;
    return ms__check_count(expectation, is_cycles ? count->stats.min : count->stats.median,
                           time->stats.median);
}
