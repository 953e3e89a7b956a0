#include "cli/findings.h"

#include "analysis/probes.h"
#include "base/array.h"
#include "base/text.h"
#include "view/grid.h"

#include <math.h>
#include <strings.h>

/* Each of these leaves its line empty if the run has nothing to say. */
struct line {
    char text[256];
};

static struct word typical(const struct row *row)
{
    return ms__number_text(ms__row_typical(row));
}

static struct word size_of(const struct row *row)
{
    return ms__size_text((double)row->size);
}

static const struct row *last_of(struct curve curve)
{
    return &curve.rows[curve.count - 1];
}

static bool has(const struct run *run, const char *kernel)
{
    return ms__curve_find(run, kernel, "ns").count > 0;
}

static void clock_rate(const struct run *run, struct line *line)
{
    if (has(run, "add-chain"))
        FORMAT(line->text, "%.2f GHz, estimated from dependent adds", 1 / ms__find_cycle_ns(run));
}

static void probed(struct line *line, double value, const char *unit, const char *advertised)
{
    if (isnan(value))
        FORMAT(line->text, "no clear step in the curve");
    else
        FORMAT(line->text, "%.0f%s", value, unit);
    if (*advertised)
        APPEND(line->text, " (advertised: %s)", advertised);
}

static void line_size(const struct run *run, struct line *line)
{
    if (has(run, "line-size"))
        probed(line, ms__find_line_bytes(run), " bytes", ms__run_fact(run, "line-bytes"));
}

static void l1_ways(const struct run *run, struct line *line)
{
    if (has(run, "associativity"))
        probed(line, ms__find_l1_ways(run), "", ms__run_fact(run, "l1d-ways"));
}

static void tlb_reach(const struct run *run, struct line *line)
{
    double reach_bytes[2];
    if (!has(run, "tlb-reach"))
        return;
    ms__find_tlb_reach(run, reach_bytes);
    if (isnan(reach_bytes[0])) {
        FORMAT(line->text,
               has(run, "chase") ? "no clear step in the curve" : "needs chase in the same run");
        return;
    }
    FORMAT(line->text, "%s", ms__size_text(reach_bytes[0]).text);
    if (!isnan(reach_bytes[1]))
        APPEND(line->text, " in the first level, %s in the second",
               ms__size_text(reach_bytes[1]).text);
    const char *pages = ms__curve_find(run, "tlb-reach", "ns").rows->pages;
    if (*pages)
        APPEND(line->text, ", on %s pages", pages);
}

static void misses_in_flight(const struct run *run, struct line *line)
{
    double misses = ms__find_misses_in_flight(run);
    if (!isnan(misses))
        FORMAT(line->text, "about %.0f at once", misses);
}

static void random_reads(const struct run *run, struct line *line)
{
    struct curve shuffled = ms__curve_find(run, "read-random", "ns"),
                 linear = ms__curve_find(run, "read-linear", "ns");
    for (size_t i = 0; i < shuffled.count; i += MAX(shuffled.count - 1, 1)) {
        const struct row *row = &shuffled.rows[i], *other = ms__curve_at(linear, row->size);
        if (other)
            APPEND(line->text, "%s%.1f times%s at %s", *line->text ? ", " : "",
                   ms__row_typical(row) / ms__row_typical(other),
                   *line->text ? "" : " the cost of linear", size_of(row).text);
    }
}

static void matmul_orders(const struct run *run, struct line *line)
{
    static const char *const orders[][2] = {
        {"matmul", "ijk"}, {"matmul-ikj", "ikj"}, {"matmul-jki", "jki"}, {"matmul-tiled", "tiled"}};
    uint64_t order = 0;
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        struct curve curve = ms__curve_find(run, orders[i][0], "ns");
        for (size_t j = 0; j < curve.count && !*line->text; j++)
            if (powerof2(curve.rows[j].size) || !powerof2(order) || order == 0)
                order = curve.rows[j].size;
        const struct row *row = ms__curve_at(curve, order);
        if (row)
            APPEND(line->text, "%s%s %s", *line->text ? ", " : "", orders[i][1], typical(row).text);
    }
    if (*line->text)
        APPEND(line->text, " ns a multiply-add at n = %.0f", (double)order);
}

static void matmul_cliff(const struct run *run, struct line *line)
{
    struct curve curve = ms__curve_find(run, "matmul", "ns");
    for (size_t i = 1; i < curve.count; i++) {
        const struct row *row = &curve.rows[i], *below = row - 1;
        while (below > curve.rows && below->size + 1 == row->size)
            below--;
        if (powerof2(row->size) && below->size >= row->size - row->size / 8)
            FORMAT(line->text, "naive is %.1f times slower at n = %.0f than at %.0f",
                   ms__row_typical(row) / ms__row_typical(below), (double)row->size,
                   (double)below->size);
    }
}

static void threaded_reads(const struct run *run, struct line *line)
{
    struct line rates = {""};
    size_t count = 0;
    uint64_t least_bytes = UINT64_MAX;
    for (struct curve curve = {0}; ms__curve_next(run, &curve);) {
        const struct row *row = last_of(curve);
        if (strcasecmp(row->kernel, "bandwidth-read") != 0 || strcasecmp(row->metric, "GB/s") != 0)
            continue;
        APPEND(rates.text, "%s%s on %d", count++ ? ", " : "", typical(row).text, row->threads);
        least_bytes = MIN(least_bytes, row->size * row->threads);
    }
    if (count > 1)
        FORMAT(line->text, "%s threads, in median GB/s over %s or more", rates.text,
               ms__size_text((double)least_bytes).text);
}

static void false_sharing(const struct run *run, struct line *line)
{
    struct curve curve = ms__curve_find(run, "false-sharing", "ns");
    double end = ms__find_false_sharing_end(run);
    if (!isnan(end))
        FORMAT(line->text, "%s ns an update, against %s from %.0f bytes apart",
               typical(curve.rows).text, typical(last_of(curve)).text, end);
    else if (curve.count > 1)
        FORMAT(line->text, "no clear step in the curve; the CPUs may share a core");
}

static void core_to_core(const struct run *run, struct line *line)
{
    struct curve curve = ms__curve_find(run, "ping-pong", "ns");
    if (curve.count == 0)
        return;
    const struct row *nearest = curve.rows, *furthest = curve.rows;
    for (const struct row *row = curve.rows; row <= last_of(curve); row++) {
        nearest = ms__row_typical(row) < ms__row_typical(nearest) ? row : nearest;
        furthest = ms__row_typical(row) > ms__row_typical(furthest) ? row : furthest;
    }
    FORMAT(line->text, "%s ns a round trip to CPU %.0f", typical(nearest).text,
           (double)nearest->size);
    if (furthest != nearest)
        APPEND(line->text, ", up to %s to CPU %.0f", typical(furthest).text,
               (double)furthest->size);
}

static void sync_overhead(const struct run *run, struct line *line)
{
    struct curve overhead = ms__curve_find(run, "sync", "overhead-ns"),
                 share = ms__curve_find(run, "sync", "overhead-ns/ns");
    if (overhead.count == 0)
        return;
    FORMAT(line->text, "%s ns on %d thread%s", typical(overhead.rows).text, overhead.rows->threads,
           overhead.rows->threads > 1 ? "s" : "");
    size_t small = share.count;
    while (small > 0 && ms__row_typical(&share.rows[small - 1]) < 0.1)
        small--;
    if (small < share.count)
        APPEND(line->text, "; under a tenth of the time from %s iterations of work",
               size_of(&share.rows[small]).text);
}

bool ms__print_findings(FILE *out, const struct run *run)
{
    static const struct {
        const char *title;
        void (*describe)(const struct run *run, struct line *line);
    } findings[] = {
        {"core clock", clock_rate},
        {"line size", line_size},
        {"L1 ways", l1_ways},
        {"TLB reach", tlb_reach},
        {"misses in flight", misses_in_flight},
        {"random reads", random_reads},
        {"matmul orders", matmul_orders},
        {"matmul cliff", matmul_cliff},
        {"threaded reads", threaded_reads},
        {"false sharing", false_sharing},
        {"core to core", core_to_core},
        {"sync overhead", sync_overhead},
    };
    struct grid grid = {.layout = "ll"};
    for (size_t i = 0; i < COUNT_OF(findings); i++) {
        struct line line = {""};
        findings[i].describe(run, &line);
        if (*line.text) {
            ms__grid_cell(&grid, "%s", findings[i].title);
            ms__grid_cell(&grid, "%s", line.text);
        }
    }
    fputs(grid.count > 0 ? "\n" : "", out);
    return ms__grid_print(&grid, out);
}
