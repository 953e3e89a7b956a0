#include "report/choice_table.h"

#include "base/array.h"
#include "base/stats.h"
#include "compare/ratio.h"
#include "findings/limits.h"
#include "report/machine_tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where a latency is at this size, or else the bandwidth from memory. */
struct criterion {
    const char *title;
    uint64_t latency_bytes;
    bool takes_all_threads;
};

static const struct criterion criteria[] = {
    {"latency at 256K, ns", 256 << 10, false},
    {"latency at 4M, ns", 4 << 20, false},
    {"latency at 64M, ns", 64 << 20, false},
    {"latency at 512M, ns", 512 << 20, false},
    {"1 thread, GB/s", 0, false},
    {"all threads, GB/s", 0, true},
};

/* The largest footprint of a roof of bandwidth, if that lies in memory. */
static const struct row *memory_bandwidth(const ms_report *report, bool takes_all_threads)
{
    const struct row *found = NULL;
    for (struct curve curve = {0}; ms__curve_next(report->run, &curve);) {
        const struct row *last = &curve.rows[curve.count - 1];
        if (last->metric.unit == UNIT_GB_S && ms__is_roof(report, last) &&
            (double)last->bytes >= report->hierarchy.memory.first_bytes &&
            (last->key.threads > 1) == takes_all_threads &&
            (!found || last->key.threads > found->key.threads))
            found = last;
    }
    return found;
}

static const struct row *row_for(const ms_report *report, const struct criterion *criterion)
{
    return criterion->latency_bytes > 0 ? ms__curve_at(report->latency, criterion->latency_bytes)
                                        : memory_bandwidth(report, criterion->takes_all_threads);
}

static double cost_of(const struct row *row)
{
    return row->metric.higher_is_better ? 1 / ms__row_best(row) : ms__row_best(row);
}

static size_t count_with(const struct results *results, const ms_report *reports,
                         const struct criterion *criterion)
{
    size_t count = 0;
    for (size_t i = 0; i < results->count; i++)
        count += row_for(&reports[i], criterion) != NULL;
    return count;
}

/* The name of the run that surely beats every other that has the figure, or NULL. */
static const char *sure_best(const struct results *results, const ms_report *reports,
                             const struct criterion *criterion)
{
    const struct row *best = NULL;
    const char *name = NULL;
    for (size_t i = 0; i < results->count; i++) {
        const struct row *row = row_for(&reports[i], criterion);
        if (row && (!best || cost_of(row) < cost_of(best))) {
            best = row;
            name = results->runs[i].name;
        }
    }
    for (size_t i = 0; i < results->count; i++) {
        const struct row *row = row_for(&reports[i], criterion);
        if (row && row != best &&
            ms__as_cost(ms__compare_rows(best, row), row->metric).verdict != VERDICT_HIGHER)
            return NULL;
    }
    return count_with(results, reports, criterion) > 1 ? name : NULL;
}

static void add_figure(struct text_table *table, const struct row *row)
{
    ms__add_cell(table, "%s", ms__number_text(row ? ms__row_best(row) : NAN).text);
}

static void add_thread_counts(struct text_table *table, const struct results *results,
                              const ms_report *reports, const struct criterion *criterion)
{
    ms__add_cell(table, "  number of threads");
    for (size_t i = 0; i < results->count; i++) {
        const struct row *row = row_for(&reports[i], criterion);
        ms__add_number(table, row ? (double)row->key.threads : NAN);
    }
}

/* The least, the median and the most. */
static void add_spread(struct text_table *table, const struct results *results,
                       const ms_report *reports, const struct criterion *criterion)
{
    double *values = calloc(results->count, sizeof *values);
    size_t count = 0;
    table->is_out_of_memory |= !values;
    for (size_t i = 0; values && i < results->count; i++) {
        const struct row *row = row_for(&reports[i], criterion);
        if (row)
            values[count++] = ms__row_best(row);
    }
    for (int halves = 0; halves <= 2; halves++)
        ms__add_cell(
            table, "%s",
            ms__number_text(count > 0 ? ms__quantile(values, count, halves / 2.0) : NAN).text);
    free(values);
}

static void add_headings(struct text_table *table, const struct results *results, bool names_best)
{
    memset(table->layout + 1, 'r', is_fleet(results) ? 3 : results->count);
    ms__add_cells(table, is_fleet(results) ? "|least|median|most" : "");
    for (size_t i = 0; !is_fleet(results) && i < results->count; i++)
        ms__add_cell(table, "%s", results->runs[i].name);
    if (names_best) {
        APPEND(table->layout, "l");
        ms__add_cell(table, "best");
    }
}

void ms__write_choice(struct document *document, const struct results *results,
                      const ms_report *reports)
{
    const char *best[COUNT_OF(criteria)];
    bool names_best = false;
    for (size_t line = 0; line < COUNT_OF(criteria); line++) {
        best[line] = sure_best(results, reports, &criteria[line]);
        names_best |= best[line] != NULL;
    }

    struct text_table table = {.layout = "l"};
    add_headings(&table, results, names_best);
    for (size_t line = 0; line < COUNT_OF(criteria); line++) {
        const struct criterion *criterion = &criteria[line];
        if (count_with(results, reports, criterion) < 2)
            continue;
        ms__add_cell(&table, "%s", criterion->title);
        if (is_fleet(results))
            add_spread(&table, results, reports, criterion);
        for (size_t i = 0; !is_fleet(results) && i < results->count; i++)
            add_figure(&table, row_for(&reports[i], criterion));
        if (names_best)
            ms__add_cell(&table, "%s", best[line] ? best[line] : "unsure");
        if (criterion->takes_all_threads && !is_fleet(results)) {
            add_thread_counts(&table, results, reports, criterion);
            if (names_best)
                ms__add_cells(&table, "");
        }
    }
    ms__document_say(document,
                     "Pointer-heavy work wants a low latency at its size, and streaming work a "
                     "high bandwidth from memory. %s.",
                     names_best ? "The best must lead by more than runs vary"
                                : "These runs leave the best unsure");
    ms__document_table(document, &table);
}
