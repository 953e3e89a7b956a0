/* Pointer chases laid out so that each curve has one step, at the figure it probes. */
#include "cycle.h"

#include <unistd.h>

/*
 * Visits pairs of addresses `size` bytes apart, in too few sets to stay in L1. The second load hits
 * while it shares the first one's line, so the time steps up when `size` reaches the line size.
 * It goes downwards, where next-line prefetchers do not look.
 */
static void line_size(ms_state *state, void *arg)
{
    (void)arg;
    enum { PAIRS = 128, STRIDE_BYTES = 2048 };
    uint64_t gap = ms_size(state);
    if (gap % sizeof(void *) != 0 || gap > STRIDE_BYTES / 2)
        ms_fail(state, "the distance must be a multiple of %zu bytes, up to 1K", sizeof(void *));
    ms_work(state, 2 * (uint64_t)PAIRS, 2 * (uint64_t)PAIRS);
    struct cycle cycle = {ms_alloc(state, (uint64_t)PAIRS * STRIDE_BYTES), STRIDE_BYTES, PAIRS};
    if (!cycle.base)
        return;
    cycle_grow(state, cycle, 0);
    for (size_t i = 0; i < PAIRS; i++) {
        struct link *lower = cycle_link(cycle, i);
        lower->next = (void *)((char *)lower->next + gap);
        ((struct link *)(void *)((char *)lower + gap))->next = lower;
    }
    cycle_walk(state, NULL, cycle_link(cycle, 0), 2 * (size_t)PAIRS);
}

static void chase_strided(ms_state *state, uint64_t count, size_t stride_bytes, size_t kept)
{
    ms_work(state, count, count);
    struct cycle cycle = {ms_alloc(state, smaller(count, UINT64_MAX / stride_bytes) * stride_bytes),
                          stride_bytes, (size_t)count};
    if (!cycle.base)
        return;
    cycle_grow(state, cycle, kept);
    cycle_walk(state, NULL, cycle_warm(state, cycle), cycle.count);
}

/*
 * Chases `size` lines that all fall in one L1 set, so the time steps up one past its ways. The
 * stride is a multiple of any L1's way size, yet small enough not to crowd one TLB set as well.
 */
static void associativity(ms_state *state, void *arg)
{
    (void)arg;
    chase_strided(state, ms_size(state), 16384, 0);
}

/*
 * Chases one line in each page of `size` bytes. The extra line in the stride spreads them over the
 * cache sets. Against a `chase` of as many lines, the time steps up where each TLB runs out.
 */
static void tlb_reach(ms_state *state, void *arg)
{
    (void)arg;
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    uint64_t pages = (ms_size(state) + page_bytes - 1) / page_bytes;
    chase_strided(state, pages, page_bytes + ms_line_bytes(state), 0);
}

/*
 * Follows `size` independent chains through memory. The time per load falls as 1 / size until the
 * core has as many misses in flight as it can hold.
 */
static void parallel_misses(ms_state *state, void *arg)
{
    (void)arg;
    enum { MOST_CHAINS = 256, MOST_BYTES = 512 << 20 };
    size_t chains = (size_t)smaller(ms_size(state), MOST_CHAINS), line_bytes = ms_line_bytes(state);
    size_t lines = (size_t)smaller(8 * (uint64_t)ms_cache_bytes(state), MOST_BYTES) / line_bytes;
    if (ms_size(state) > MOST_CHAINS)
        ms_fail(state, "the limit is %d chains", MOST_CHAINS);
    ms_work(state, lines / chains * chains, lines / chains);
    struct cycle cycle = {ms_alloc(state, (uint64_t)lines * line_bytes), line_bytes, lines};
    if (!cycle.base)
        return;
    if (ms_previous_size(state) == 0) {
        cycle_grow(state, cycle, 0);
        cycle_warm(state, cycle);
    }
    struct link *at[MOST_CHAINS];
    for (size_t chain = 0; chain < MOST_CHAINS; chain++)
        at[chain] = cycle_link(cycle, (size_t)ms_random(state, lines));
    const struct link *last_start = at[chains - 1];
    uint64_t last_steps = 0;
    for (uint64_t steps; (steps = ms_next(state)) != 0;) {
        last_start = at[chains - 1];
        last_steps = steps;
        for (; steps > 0; steps--)
            for (size_t chain = 0; chain < chains; chain++)
                at[chain] = *(struct link *volatile *)&at[chain]->next;
    }
    cycle_check(state, last_start, at[chains - 1], last_steps, lines);
}

void add_probe_kernels(ms_suite *suite)
{
    static const struct {
        const char *name;
        ms_kernel_fn *function;
        const char *about, *size_means, *sizes, *pages;
    } probes[] = {
        {"line-size", line_size, "steps up at the cache line size", "bytes apart", "8..512/1",
         "huge"},
        {"associativity", associativity, "steps up one past the ways of L1", "lines in one set",
         "1..20+1,24,32,33,40", "huge"},
        {"tlb-reach", tlb_reach, "one line a page: steps up at each TLB", "bytes spanned",
         "32K..64M", "small"},
        {"parallel-misses", parallel_misses, "levels off at the most misses in flight", "chains",
         "1..64/2", "huge"},
    };
    for (size_t i = 0; i < sizeof probes / sizeof *probes; i++) {
        ms_kernel *kernel =
            ms_add(suite, probes[i].name, probes[i].function, NULL, MS_WARMS_ITSELF);
        ms_set(kernel, MS_ABOUT, probes[i].about);
        ms_set(kernel, MS_SIZE_MEANS, probes[i].size_means);
        ms_set(kernel, MS_PER, "load");
        ms_set(kernel, MS_SIZES, probes[i].sizes);
        ms_set(kernel, MS_PAGES, probes[i].pages);
    }
}
