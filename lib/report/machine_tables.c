#include "report/machine_tables.h"

#include "base/array.h"
#include "compare/differences.h"
#include "compare/overview.h"
#include "findings/noise.h"
#include "report/one_run.h"
#include "report/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VALUES_SHOWN = 4 };

/* These tell one run from another. Every other fact may bear on speed. */
static const char *const incidental_facts[] = {"format", "rows",       "command",   "date",
                                               "seed",   "other-load", STARTS_FACT, NULL};

/* A table with a column of titles and one for each run. */
static struct text_table table_by_run(const struct results *results, const char *title)
{
    struct text_table table = {0};
    memset(table.layout, 'l', results->count + 1);
    ms__add_cell(&table, "%s", title);
    for (size_t i = 0; i < results->count; i++)
        ms__add_cell(&table, "%s", results->runs[i].name);
    return table;
}

static struct text_table table_of(const char *layout, const char *headings)
{
    struct text_table table = {0};
    FORMAT(table.layout, "%s", layout);
    ms__add_cells(&table, headings);
    return table;
}

/* A table with nothing under its headings is left out. */
static void write_part(struct document *document, const char *heading, bool is_folded,
                       struct text_table *table)
{
    if (table->count <= strlen(table->layout)) {
        document->is_out_of_memory |= !ms__table_discard(table);
        return;
    }
    ms__document_part(document, heading, is_folded);
    ms__document_table(document, table);
    ms__document_end(document);
}

/* A row for each of the first few values, in order of appearance. */
static void add_fact_counts(struct text_table *table, const struct results *results,
                            const char *name)
{
    const struct run *holders[VALUES_SHOWN];
    size_t counts[VALUES_SHOWN + 1] = {0}, values = 0;
    for (const struct run *run = results->runs; run < results->runs + results->count; run++) {
        size_t at = 0;
        while (at < values && strcmp(ms__run_fact(holders[at], name), ms__run_fact(run, name)) != 0)
            at++;
        if (at == values && values < VALUES_SHOWN)
            holders[values++] = run;
        counts[at]++;
    }
    for (size_t i = 0; i < values + (counts[VALUES_SHOWN] > 0); i++) {
        ms__add_cell(table, "%s", i == 0 ? name : "");
        ms__add_cell(table, "%zu", counts[i]);
        ms__add_cell(table, "%s", i < values ? ms__fact_text(holders[i], name).text : "others");
    }
}

/* Says whether there was one to tell of. */
static bool write_other_setting(struct document *document, const struct results *results)
{
    for (size_t i = 1; i < results->count; i++) {
        struct difference difference;
        const struct row *row =
            ms__find_other_setting(results->runs, &results->runs[i], &difference);
        if (!row)
            continue;
        ms__document_say(document,
                         "The settings differ: %s ran %s with %s=%s, and the baseline with %s.",
                         results->runs[i].name, row->key.name, difference.name, difference.after,
                         difference.before);
        return true;
    }
    return false;
}

static void add_fact_if_it_differs(struct text_table *table, const struct results *results,
                                   const char *name)
{
    bool differs = false;
    for (size_t i = 1; i < results->count; i++)
        differs |=
            strcmp(ms__run_fact(&results->runs[i], name), ms__run_fact(results->runs, name)) != 0;
    if (differs && is_fleet(results)) {
        add_fact_counts(table, results, name);
    } else if (differs) {
        ms__add_cell(table, "%s", name);
        for (size_t i = 0; i < results->count; i++)
            ms__add_cell(table, "%s", ms__fact_text(&results->runs[i], name).text);
    }
}

/* Returns how many facts the runs have between them. */
static size_t add_facts_that_differ(struct text_table *table, const struct results *results)
{
    struct string_pool seen = {0};
    for (const struct run *run = results->runs; run < results->runs + results->count; run++)
        for (const struct row *fact = run->rows;
             fact < run->rows + run->count && fact->source == SOURCE_FACT; fact++) {
            size_t seen_before = seen.count;
            if (is_declaration(fact) || ms__name_index(incidental_facts, fact->metric.name) >= 0)
                continue;
            table->is_out_of_memory |= !ms__string_pool_keep(&seen, fact->metric.name);
            if (seen.count > seen_before)
                add_fact_if_it_differs(table, results, fact->metric.name);
        }
    size_t count = seen.count;
    ms__string_pool_free(&seen);
    return count;
}

void ms__write_differences(struct document *document, const struct results *results)
{
    struct text_table table =
        is_fleet(results) ? table_of("lrl", "fact|runs|value") : table_by_run(results, "fact");
    size_t heading_cells = table.count, facts = add_facts_that_differ(&table, results);
    bool facts_differ = table.count > heading_cells;
    ms__document_part(document, "What differs between the machines", true);
    if (facts_differ)
        ms__document_table(document, &table);
    else
        document->is_out_of_memory |= !ms__table_discard(&table);
    if (!write_other_setting(document, results) && !facts_differ)
        ms__document_say(document,
                         facts > 0 ? "They describe themselves alike." : "The files do not say.");
    ms__document_end(document);
}

static struct phrase value_text(double value, const char *unit)
{
    return ms__estimate_text((ms_estimate){value, NAN, NAN}, unit);
}

/* Two cells: the median of the values that are not NaN, and their range. Frees them. */
static void add_spread_of(struct text_table *table, double *values, size_t run_count,
                          const char *unit)
{
    size_t count = 0;
    table->is_out_of_memory |= !values;
    for (size_t i = 0; values && i < run_count; i++)
        if (!isnan(values[i]))
            values[count++] = values[i];
    if (count > 0) {
        struct summary summary = ms__summarise(values, count);
        ms__add_cell(table, "%s", value_text(summary.median, unit).text);
        if (summary.min == summary.max)
            ms__add_cell(table, "%s", count == run_count ? "all alike" : "alike where known");
        else
            ms__add_cell(table, "%s to %s", value_text(summary.min, unit).text,
                         value_text(summary.max, unit).text);
    } else {
        ms__add_cells(table, "|");
    }
    free(values);
}

static void add_spread(struct text_table *table, const struct results *results,
                       const ms_report *reports, const char *name, const char *unit)
{
    double *values = calloc(results->count, sizeof *values);
    for (size_t i = 0; values && i < results->count; i++)
        values[i] = ms_recall(&reports[i], name).value;
    add_spread_of(table, values, results->count, unit);
}

/* The name of a zone's finding, whichever levels a run has. */
static struct word zone_finding(size_t zone, const char *what)
{
    return ms__level_finding(&(struct hierarchy){.cache_count = MAX_CACHE_LEVELS}, zone, what);
}

static bool is_found(const struct results *results, const ms_report *reports, const char *name)
{
    for (size_t i = 0; i < results->count; i++)
        if (!isnan(ms_recall(&reports[i], name).value))
            return true;
    return false;
}

static void add_level(struct text_table *table, const struct results *results,
                      const ms_report *reports, size_t zone)
{
    struct word latency = zone_finding(zone, "ns");
    ms__add_cell(table, "%s", ms__zone_names[zone]);
    if (is_fleet(results)) {
        add_spread(table, results, reports, zone_finding(zone, "bytes").text, "bytes");
        add_spread(table, results, reports, latency.text, "ns");
        return;
    }
    for (size_t i = 0; i < results->count; i++) {
        double ns = ms_recall(&reports[i], latency.text).value;
        if (isnan(ns))
            ms__add_cell(table, "-");
        else
            ms__add_cell(table, "%s ns, %s", ms__number_text(ns).text,
                         ms__capacity_text(&reports[i], zone).text);
    }
}

/* Whether every run that has a latency curve has this size in it, well beyond its caches. */
static bool is_memory_in_all(const struct results *results, const ms_report *reports, uint64_t size)
{
    for (const ms_report *report = reports; report < reports + results->count; report++)
        if (report->hierarchy.reaches_memory &&
            ((double)size < fmin(2 * report->hierarchy.memory.first_bytes,
                                 report->hierarchy.memory.last_bytes) ||
             !ms__curve_at(report->latency, size)))
            return false;
    return true;
}

static double latency_at(const ms_report *report, uint64_t size)
{
    const struct row *row = ms__curve_at(report->latency, size);
    return row && report->hierarchy.reaches_memory ? ms__row_best(row) : NAN;
}

static void add_memory_at(struct text_table *table, const struct results *results,
                          const ms_report *reports, uint64_t size)
{
    ms__add_cell(table, "memory at %s", ms__size_text((double)size).text);
    if (is_fleet(results)) {
        double *values = calloc(results->count, sizeof *values);
        for (size_t i = 0; values && i < results->count; i++)
            values[i] = latency_at(&reports[i], size);
        ms__add_cells(table, "|");
        add_spread_of(table, values, results->count, "ns");
        return;
    }
    for (const ms_report *report = reports; report < reports + results->count; report++) {
        const struct row *row = ms__curve_at(report->latency, size);
        if (isnan(latency_at(report, size)))
            ms__add_cell(table, "-");
        else
            ms__add_cell(table, "%s ns%s%s%s", ms__number_text(ms__row_best(row)).text,
                         *row->pages ? ", " : "", row->pages, *row->pages ? " pages" : "");
    }
}

/* Page walks make memory's latency climb with size, so it is compared only at equal sizes. */
static void add_memory(struct text_table *table, const struct results *results,
                       const ms_report *reports)
{
    const ms_report *first = reports;
    while (first < reports + results->count && !first->hierarchy.reaches_memory)
        first++;
    uint64_t least = 0, most = 0;
    for (size_t i = 0; first < reports + results->count && i < first->latency.count; i++) {
        uint64_t size = first->latency.rows[i].key.size;
        if (!is_memory_in_all(results, reports, size))
            continue;
        least = least == 0 && powerof2(size) ? size : least;
        most = size;
    }
    if (least > 0 && least < most)
        add_memory_at(table, results, reports, least);
    if (most > 0)
        add_memory_at(table, results, reports, most);
}

void ms__write_hierarchies(struct document *document, const struct results *results,
                           const ms_report *reports)
{
    struct text_table table = is_fleet(results)
                                  ? table_of("lrlrl", "level|median size|range|median ns|range")
                                  : table_by_run(results, "level");
    for (size_t zone = 0; zone < ZONE_MEMORY; zone++)
        if (is_found(results, reports, zone_finding(zone, "ns").text))
            add_level(&table, results, reports, zone);
    add_memory(&table, results, reports);
    write_part(document, "Hierarchy", false, &table);
}

static bool is_in_hierarchy(const char *name)
{
    for (size_t zone = 0; zone <= ZONE_MEMORY; zone++)
        if (strcmp(name, zone_finding(zone, "ns").text) == 0 ||
            strcmp(name, zone_finding(zone, "bytes").text) == 0)
            return true;
    /* Each run has these at a size of its own. */
    return strcmp(name, "memory-ns-at-bytes") == 0 ||
           strncmp(name, "memory-top-", strlen("memory-top-")) == 0;
}

static void add_finding(struct text_table *table, const struct results *results,
                        const ms_report *reports, const struct finding *finding)
{
    ms__add_cell(table, "%s", finding->name);
    if (is_fleet(results))
        add_spread(table, results, reports, finding->name, finding->unit);
    for (size_t i = 0; !is_fleet(results) && i < results->count; i++) {
        ms_estimate estimate = ms_recall(&reports[i], finding->name);
        ms__add_cell(table, "%s",
                     ms__finding_is_speed(finding)
                         ? value_text(estimate.value, finding->unit).text
                         : ms__estimate_text(estimate, finding->unit).text);
    }
}

void ms__write_finding_table(struct document *document, const struct results *results,
                             const ms_report *reports)
{
    struct text_table table =
        is_fleet(results) ? table_of("lrl", "name|median|range") : table_by_run(results, "name");
    struct string_pool seen = {0};
    for (const ms_report *report = reports; report < reports + results->count; report++)
        for (size_t i = 0; i < report->finding_count; i++) {
            const struct finding *finding = &report->findings[i];
            size_t seen_before = seen.count;
            if (isnan(finding->estimate.value) || is_in_hierarchy(finding->name))
                continue;
            table.is_out_of_memory |= !ms__string_pool_keep(&seen, finding->name);
            if (seen.count > seen_before)
                add_finding(&table, results, reports, finding);
        }
    ms__string_pool_free(&seen);
    write_part(document, "Findings", true, &table);
}
