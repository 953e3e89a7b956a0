#include "analysis/compare.h"
#include "base/array.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/overview.h"
#include "table/wide.h"
#include "table/write.h"
#include "view/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SLOWDOWNS_SHOWN = 5 };

/* Something that makes runs less comparable. It is told once, with the first run that has it. */
struct caveat {
    size_t runs;
    const struct run *last;
    char first[512];
};

enum { CAVEAT_COMPILER, CAVEAT_PAGES, CAVEAT_THREADS, CAVEAT_NO_OVERLAP, CAVEATS };

/* Returns the caveat if its text is still to be written. */
static struct caveat *note_caveat(struct caveat *caveat, const struct run *run)
{
    bool is_first = caveat->runs == 0;
    caveat->runs += caveat->last != run;
    caveat->last = run;
    return is_first ? caveat : NULL;
}

static bool differ(const char *a, const char *b)
{
    return *a && *b && strcasecmp(a, b) != 0;
}

static void check_threads(struct caveat *caveat, const struct run *baseline, const struct run *run)
{
    const struct run *sides[] = {baseline, run};
    for (size_t side = 0; side < 2; side++)
        for (struct curve curve = {0}; ms__curve_next(sides[side], &curve);) {
            const struct run *other = sides[1 - side];
            const struct row *row = curve.rows;
            if (row->source <= SOURCE_OS && ms__curve_like(other, row).count == 0 &&
                ms__curve_find(other, row->kernel, row->metric).count > 0 &&
                note_caveat(caveat, run))
                FORMAT(caveat->first, "the threads differ: %s ran %s on %d, and %s did not",
                       sides[side]->name, row->kernel, row->threads, other->name);
        }
}

/* Returns how many runs share no point with the baseline. */
static size_t warn_of_caveats(const struct cli *cli, const struct results *results)
{
    struct caveat caveats[CAVEATS] = {{0}};
    const struct run *baseline = results->runs;
    for (const struct run *run = baseline + 1; run < baseline + results->count; run++) {
        const char *before = ms__run_fact(baseline, "compiler"),
                   *after = ms__run_fact(run, "compiler");
        if (differ(before, after) && note_caveat(&caveats[CAVEAT_COMPILER], run))
            FORMAT(caveats[CAVEAT_COMPILER].first,
                   "the compiler differs: %s used %s, and %s used %s", baseline->name, before,
                   run->name, after);
        check_threads(&caveats[CAVEAT_THREADS], baseline, run);
        size_t shared = 0;
        for (struct pairs pairs = {.baseline = baseline, .run = run}; ms__pairs_next(&pairs);
             shared++)
            if (differ(pairs.baseline_row->pages, pairs.row->pages) &&
                note_caveat(&caveats[CAVEAT_PAGES], run))
                FORMAT(caveats[CAVEAT_PAGES].first,
                       "the page size differs: %s got %s pages on %s, and %s on %s",
                       pairs.row->kernel, pairs.baseline_row->pages, baseline->name,
                       pairs.row->pages, run->name);
        if (shared == 0 && note_caveat(&caveats[CAVEAT_NO_OVERLAP], run))
            FORMAT(caveats[CAVEAT_NO_OVERLAP].first,
                   "%s has no point in common with the baseline, %s", run->name, baseline->name);
    }
    for (const struct caveat *caveat = caveats; caveat < caveats + CAVEATS; caveat++)
        if (caveat->runs > 1)
            ms__say(cli, KEEP_GOING, "warning: %s (likewise %zu more runs)", caveat->first,
                    caveat->runs - 1);
        else if (caveat->runs == 1)
            ms__say(cli, KEEP_GOING, "warning: %s", caveat->first);
    return caveats[CAVEAT_NO_OVERLAP].runs;
}

static void write_points(const struct results *results)
{
    puts("machine,kernel,size,metric,ratio,verdict,low,high,baseline,value,threads,source");
    for (const struct run *run = results->runs + 1;
         run < results->runs + results->count && !ferror(stdout); run++)
        for (struct pairs pairs = {.baseline = results->runs, .run = run};
             ms__pairs_next(&pairs);) {
            struct comparison point = ms__compare_rows(pairs.baseline_row, pairs.row);
            ms__csv_text(stdout, run->name);
            ms__csv_next_text(stdout, pairs.row->kernel);
            ms__csv_next_number(stdout, (double)pairs.row->size);
            ms__csv_next_text(stdout, pairs.row->metric);
            ms__csv_next_number(stdout, point.ratio);
            ms__csv_next_text(stdout, ms__verdict_names[point.verdict]);
            ms__csv_next_number(stdout, point.low);
            ms__csv_next_number(stdout, point.high);
            ms__csv_next_number(stdout, ms__row_typical(pairs.baseline_row));
            ms__csv_next_number(stdout, ms__row_typical(pairs.row));
            ms__csv_next_number(stdout, pairs.row->threads);
            ms__csv_next_text(stdout, ms__source_names[pairs.row->source]);
            putchar('\n');
        }
}

static bool print_points(const struct run *baseline, const struct run *run)
{
    struct grid grid = {.layout = "llrrlrrrll"};
    ms__grid_cells(&grid,
                   "machine|kernel|threads|size|metric|baseline|value|ratio|interval|verdict");
    for (struct pairs pairs = {.baseline = baseline, .run = run}; ms__pairs_next(&pairs);) {
        struct comparison point = ms__compare_rows(pairs.baseline_row, pairs.row);
        ms__grid_cell(&grid, "%s", run->name);
        ms__grid_cell(&grid, "%s", pairs.row->kernel);
        ms__grid_cell(&grid, "%d", pairs.row->threads);
        ms__grid_cell(&grid, "%s", ms__exact_size_text(pairs.row->size).text);
        ms__grid_cell(&grid, "%s", ms__row_heading(pairs.row).text);
        ms__grid_cell(&grid, "%s", ms__number_text(ms__row_typical(pairs.baseline_row)).text);
        ms__grid_cell(&grid, "%s", ms__number_text(ms__row_typical(pairs.row)).text);
        ms__grid_cell(&grid, "%s", ms__number_text(point.ratio).text);
        ms__grid_cell(&grid, "%s to %s", ms__number_text(point.low).text,
                      ms__number_text(point.high).text);
        ms__grid_cell(&grid, "%s", ms__verdict_names[point.verdict]);
    }
    putchar('\n');
    return ms__grid_print(&grid, stdout);
}

static int check_slowdowns(const struct cli *cli, const struct results *results, double percent)
{
    size_t slower = 0, judged = 0;
    for (const struct run *run = results->runs + 1; run < results->runs + results->count; run++)
        for (struct pairs pairs = {.baseline = results->runs, .run = run};
             ms__pairs_next(&pairs);) {
            struct comparison point = ms__compare_rows(pairs.baseline_row, pairs.row);
            judged += !isnan(point.low) && ms__is_speed(pairs.row);
            if (ms__is_slowdown(pairs.row, point, percent) && slower++ < SLOWDOWNS_SHOWN)
                ms__say(
                    cli, KEEP_GOING,
                    "%s: %s at size %s is slower: %s is %.2f times the baseline's (%.2f to %.2f)",
                    run->name, pairs.row->kernel, ms__exact_size_text(pairs.row->size).text,
                    pairs.row->metric, point.ratio, point.low, point.high);
        }
    if (judged == 0)
        return ms__say(
            cli, EXIT_FAILED,
            "--fail-over: no shared point has a time with a spread, so nothing could be checked");
    if (slower > 0)
        return ms__say(cli, EXIT_CHECK_FAILED, "%zu of %zu points are more than %g%% slower",
                       slower, judged, percent);
    return EXIT_DONE;
}

static int compare(const struct cli *cli, const struct results *results, bool is_csv,
                   bool shows_points, double percent)
{
    if (results->count < 2)
        return ms__say(cli, EXIT_USAGE, "compare: it takes two runs or more, and '%s' holds one",
                       cli->operands[0]);
    size_t unmatched = warn_of_caveats(cli, results);
    bool ok = true;
    if (is_csv)
        write_points(results);
    else
        ok = ms__print_overview(stdout, results);
    for (size_t i = 1; ok && shows_points && !is_csv && i < results->count; i++)
        ok = print_points(results->runs, &results->runs[i]);
    if (!ok || isnan(percent))
        return ms__done_unless_out_of_memory(cli, ok);
    int code = check_slowdowns(cli, results, percent);
    return code == EXIT_DONE && unmatched > 0
               ? ms__say(cli, EXIT_FAILED, "--fail-over: %zu runs could not be checked", unmatched)
               : code;
}

int ms__command_compare(struct cli *cli)
{
    const char *format = NULL, *points = NULL, *fail_over = NULL;
    const struct option_spec specs[] = {
        {"points", 0, NULL, "list every point after the summary", &points, NULL},
        {"fail-over", 0, "PERCENT", "exit 3 if any point is surely slower by more than this",
         &fail_over, NULL},
        {"format", 0, "FORMAT", "table (default), or csv with one line for each point", &format,
         NULL},
    };
    bool is_csv;
    int code = ms__parse_options(cli, specs, COUNT_OF(specs));
    if (code != KEEP_GOING)
        return code;
    if (!ms__option_is_csv(cli, format, &is_csv))
        return EXIT_USAGE;
    char *rest = NULL;
    double percent = fail_over ? strtod(fail_over, &rest) : NAN;
    if (fail_over && (rest == fail_over || (*rest && strcmp(rest, "%") != 0) ||
                      !isfinite(percent) || percent < 0))
        return ms__say(cli, EXIT_USAGE, "--fail-over: '%s' is not a percentage, such as 10",
                       fail_over);

    struct results results = {0};
    code = ms__load_operands(cli, &results);
    if (code == KEEP_GOING)
        code = compare(cli, &results, is_csv, points != NULL, percent);
    ms__results_free(&results);
    return code;
}
