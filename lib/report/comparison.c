#include "report/comparison.h"

#include "base/array.h"
#include "findings/noise.h"
#include "report/choice_table.h"
#include "report/comparison_headlines.h"
#include "report/machine_tables.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A longer title puts its parameters on a second line, so that four levels fit beside it. */
enum { OUTLIERS_SHOWN = 20, TITLE_WIDTH = 22 };

static bool is_of_fleet(const struct overview *overview)
{
    return is_fleet(overview->results) && !overview->question->is_between;
}

bool ms__analysis_build(struct analysis *analysis, const struct question *question,
                        const struct results *results)
{
    *analysis = (struct analysis){0};
    if (!ms__overview_build(&analysis->overview, question, results))
        return false;
    analysis->gate = ms__gate_overview(&analysis->overview);
    if (is_of_fleet(&analysis->overview)) {
        analysis->outliers = ms__find_outliers(&analysis->overview, &analysis->outlier_count);
        if (!analysis->outliers)
            return false;
    }
    if (ms__question_is_narrow(question))
        return true;
    analysis->reports = calloc(results->count, sizeof *analysis->reports);
    bool ok = analysis->reports != NULL;
    for (size_t i = 0; ok && i < results->count; i++)
        ok = ms__report_build(&analysis->reports[i], question->suite, &results->runs[i]);
    return ok;
}

void ms__analysis_free(struct analysis *analysis)
{
    for (size_t i = 0; analysis->reports && i < analysis->overview.results->count; i++)
        ms__report_free(&analysis->reports[i]);
    free(analysis->reports);
    free(analysis->outliers);
    ms__overview_free(&analysis->overview);
}

bool ms__compares_surveys(const struct analysis *analysis)
{
    bool are_surveys = analysis->reports && isnan(analysis->overview.question->gate_percent);
    for (size_t i = 0; are_surveys && i < analysis->overview.results->count; i++)
        are_surveys = analysis->reports[i].hierarchy.reaches_memory;
    return are_surveys;
}

static bool has_several_cpus(const struct results *results)
{
    for (size_t i = 1; i < results->count; i++)
        if (!ms__runs_share_cpu(results->runs, &results->runs[i]))
            return true;
    return false;
}

static void say_disturbed(struct document *document, const struct results *results)
{
    for (size_t i = 0; !is_fleet(results) && i < results->count; i++) {
        struct phrase why = ms__run_disturbance(&results->runs[i]);
        if (*why.text)
            ms__document_say(document, "%s was disturbed: %s.", results->runs[i].name, why.text);
    }
}

void ms__write_conclusion(struct document *document, const struct analysis *analysis)
{
    const struct overview *overview = &analysis->overview;
    /* Runs of one kind of CPU are more often a before and an after than a choice. */
    bool is_choice = ms__compares_surveys(analysis) && has_several_cpus(overview->results);
    if (is_choice) {
        ms__write_choice(document, overview->results, analysis->reports);
        ms__document_gap(document);
    }
    /* A gate holds each run against the first, so its sentences must do the same. */
    if (!is_of_fleet(overview) || overview->question->gate_percent >= 0)
        ms__write_headlines(document, overview, analysis->reports);
    if (is_of_fleet(overview))
        ms__write_fleet_headlines(document, overview, analysis->outliers, analysis->outlier_count);
    ms__say_unjudged(document, &analysis->gate);
    if (analysis->reports)
        say_disturbed(document, overview->results);
    if (ms__compares_surveys(analysis) && !is_choice) {
        ms__document_gap(document);
        ms__write_choice(document, overview->results, analysis->reports);
    }
}

/* One table: the lines of one metric, in the zones from `first_zone` up to `end_zone`. */
struct sheet {
    const struct overview *overview;
    size_t run;             /* 0, the baseline, stands for the spread over the fleet */
    const struct row *like; /* has the metric */
    size_t first_zone, end_zone;
};

static bool has_same_metric(const struct row *a, const struct row *b)
{
    return ms__metric_is(a->metric, b->metric.name) &&
           MAX(a->source, SOURCE_OS) == MAX(b->source, SOURCE_OS);
}

static bool has_cell(const struct sheet *sheet, size_t line, size_t zone)
{
    return zone >= sheet->first_zone && zone < sheet->end_zone &&
           has_same_metric(sheet->overview->lines[line], sheet->like) &&
           overview_cell(sheet->overview, sheet->run, line, zone)->points > 0;
}

static bool has_line(const struct sheet *sheet, size_t line)
{
    for (size_t zone = 0; zone < ZONES; zone++)
        if (has_cell(sheet, line, zone))
            return true;
    return false;
}

static void add_ratio(struct text_table *table, const struct sheet *sheet, size_t line, size_t zone)
{
    struct comparison mean = overview_cell(sheet->overview, sheet->run, line, zone)->mean;
    if (!has_cell(sheet, line, zone)) {
        ms__add_cells(table, "");
    } else if (sheet->run == 0) {
        struct fleet_spread spread = ms__fleet_spread(sheet->overview, line, zone);
        ms__add_cell(table, "%.2f to %.2f", spread.low, spread.high);
    } else {
        ms__add_cell(table, "%s %s", ms__ratio_text(mean.ratio).text,
                     ms__verdict_text(mean.verdict, sheet->like->metric));
    }
}

static void add_interval(struct text_table *table, const struct sheet *sheet, size_t line,
                         size_t zone)
{
    const struct cell *cell = overview_cell(sheet->overview, sheet->run, line, zone);
    if (sheet->run == 0 || !has_cell(sheet, line, zone))
        ms__add_cells(table, "");
    else if (row_is_exact(sheet->like))
        ms__add_cell(table, "%s", ms__place_text(cell, zone).text);
    else
        ms__add_cell(table, "%s", ms__interval_text(cell->mean).text);
}

/* The ratios, and under them their intervals. */
static void add_line(struct text_table *table, const struct sheet *sheet, const bool *has_zone,
                     size_t line)
{
    struct row row = *sheet->overview->lines[line];
    const struct run *runs = sheet->overview->results->runs;
    if (sheet->overview->question->is_between)
        row.key.name = row.key.kernel = runs[sheet->run].name;
    struct wording title = ms__curve_title(&row);
    if (sheet->overview->question->is_between)
        APPEND(title.text, " over %s", runs->name);
    size_t length = strlen(title.text);
    size_t split = length > TITLE_WIDTH ? MIN(strlen(row.key.kernel), length) : length;
    ms__add_cell(table, "%.*s", (int)split, title.text);
    for (size_t zone = 0; zone < ZONES; zone++)
        if (has_zone[zone])
            add_ratio(table, sheet, line, zone);
    if (sheet->run == 0 && split == length)
        return;
    ms__add_cell(table, "%s%s", split < length ? " " : "", title.text + split + (split < length));
    for (size_t zone = 0; zone < ZONES; zone++)
        if (has_zone[zone])
            add_interval(table, sheet, line, zone);
}

/* Says whether it had anything to write. */
static bool write_sheet(struct document *document, const struct sheet *sheet, bool follows_another)
{
    const struct overview *overview = sheet->overview;
    bool has_zone[ZONES] = {false};
    for (size_t index = 0; index < overview->line_count * ZONES; index++)
        has_zone[index % ZONES] |= has_cell(sheet, index / ZONES, index % ZONES);
    struct text_table table = {.layout = "l"};
    ms__add_cell(&table, "kernel");
    for (size_t zone = 0; zone < ZONES; zone++)
        if (has_zone[zone]) {
            APPEND(table.layout, "l");
            ms__add_cell(&table, "%s", ms__zone_names[zone]);
        }
    for (size_t line = 0; line < overview->line_count; line++)
        if (has_line(sheet, line))
            add_line(&table, sheet, has_zone, line);
    if (table.count <= 1) {
        document->is_out_of_memory |= !ms__table_discard(&table);
        return false;
    }
    if (follows_another)
        ms__document_gap(document);
    ms__document_table(document, &table);
    return true;
}

static void write_metric(struct document *document, const struct overview *overview, size_t run,
                         const struct row *like)
{
    const struct results *results = overview->results;
    struct sheet whole = {overview, run, like, 0, ZONES};
    bool is_empty = true;
    for (size_t line = 0; line < overview->line_count; line++)
        is_empty &= !has_line(&whole, line);
    if (is_empty)
        return;
    struct wording heading = ms__metric_title(like);
    if (ms__metric_is(like->metric, "ns"))
        FORMAT(heading.text, "Time");
    if (run == 0)
        APPEND(heading.text, " in %zu runs: 5th to 95th percentile, over the median",
               results->count);
    else
        APPEND(heading.text, " of %s over %s, by %s", results->runs[run].name, results->runs->name,
               overview->question->is_between ? "cache level" : "the baseline's cache levels");
    ms__document_part(document, heading.text, true);
    bool has_levels =
        write_sheet(document, &(struct sheet){overview, run, like, 0, ZONE_OTHER}, false);
    write_sheet(document, &(struct sheet){overview, run, like, ZONE_OTHER, ZONES}, has_levels);
    ms__document_end(document);
}

static void write_run(struct document *document, const struct overview *overview, size_t run)
{
    for (size_t line = 0; line < overview->line_count; line++) {
        size_t first = 0;
        while (!has_same_metric(overview->lines[first], overview->lines[line]))
            first++;
        if (first == line)
            write_metric(document, overview, run, overview->lines[line]);
    }
}

static void write_outliers(struct document *document, const struct analysis *analysis)
{
    const struct overview *overview = &analysis->overview;
    struct text_table table = {.layout = "lrrl"};
    ms__add_cells(&table, "machine|overall|most unusual|in");
    for (size_t i = 0; i < MIN(analysis->outlier_count, OUTLIERS_SHOWN); i++) {
        const struct outlier *outlier = &analysis->outliers[i];
        ms__add_cell(&table, "%s", overview->results->runs[outlier->run].name);
        ms__add_cell(&table, "%.2f", outlier->overall);
        if (outlier->worst == 1) {
            ms__add_cells(&table, "|");
            continue;
        }
        ms__add_cell(&table, "%.2f", outlier->worst);
        ms__add_cell(&table, "%s, %s", ms__curve_title(overview->lines[outlier->line]).text,
                     ms__zone_names[outlier->zone]);
    }
    ms__document_part(document, "Outliers, over the fleet's median", false);
    ms__document_table(document, &table);
    if (analysis->outlier_count > OUTLIERS_SHOWN)
        ms__document_say(document, "%zu more stand out less.",
                         analysis->outlier_count - OUTLIERS_SHOWN);
    ms__document_end(document);
}

void ms__write_tables(struct document *document, const struct analysis *analysis, bool is_brief)
{
    const struct overview *overview = &analysis->overview;
    const struct results *results = overview->results;
    if (analysis->reports && !is_brief)
        ms__write_differences(document, results);
    if (analysis->reports)
        ms__write_hierarchies(document, results, analysis->reports);
    if (analysis->reports && !is_brief)
        ms__write_finding_table(document, results, analysis->reports);
    if (is_of_fleet(overview) && !is_brief)
        write_run(document, overview, 0);
    for (size_t run = 1; !is_of_fleet(overview) && !is_brief && run < results->count; run++)
        write_run(document, overview, run);
    if (analysis->outlier_count > 0)
        write_outliers(document, analysis);
}
