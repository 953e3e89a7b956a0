#include "report/point_tables.h"

#include "report/comparison_headlines.h"
#include "report/wording.h"
#include "table/long.h"
#include "table/note.h"

#include <math.h>

static const char csv_header[] = "machine,kernel,size,metric,ratio,verdict,low,high,baseline,value,"
                                 "threads,source,run,other_setting\n";

struct compared {
    const struct row *before, *after;
    struct comparison comparison;
};

static void write_csv_line(FILE *out, const char *machine, const char *id, struct compared point)
{
    ms__csv_text(out, machine);
    ms__csv_next_text(out, point.after->key.name);
    ms__csv_next_number(out, (double)point.after->key.size);
    ms__csv_next_text(out, point.after->metric.name);
    ms__csv_next_number(out, point.comparison.ratio);
    ms__csv_next_text(out, ms__verdict_names[point.comparison.verdict]);
    ms__csv_next_number(out, point.comparison.low);
    ms__csv_next_number(out, point.comparison.high);
    ms__csv_next_number(out, ms__row_typical(point.before));
    ms__csv_next_number(out, ms__row_typical(point.after));
    ms__csv_next_number(out, point.after->key.threads);
    ms__csv_next_text(out, ms__source_names[point.after->source]);
    ms__csv_next_text(out, id);
    struct difference difference;
    char setting[512] = "";
    if (ms__settings_differ(point.before, point.after, &difference))
        FORMAT(setting, "%s=%s against %s", difference.name, difference.after, difference.before);
    else
        FORMAT(setting, "%s", ms__mismatch_texts[ms__rows_mismatch(point.before, point.after)]);
    ms__csv_next_text(out, setting);
    fputc('\n', out);
}

static struct compared compare_pair(const struct question *question, const struct pairs *pairs)
{
    return (struct compared){pairs->baseline_row, pairs->row,
                             ms__judge_again(ms__compare_rows(pairs->baseline_row, pairs->row),
                                             ms__notable_ratio(question->gate_percent))};
}

void ms__write_points_csv(FILE *out, const struct question *question, const struct results *results)
{
    fputs(csv_header, out);
    for (const struct run *run = results->runs + 1;
         run < results->runs + results->count && !ferror(out); run++)
        for (struct pairs pairs = {.baseline = results->runs, .run = run}; ms__pairs_next(&pairs);)
            write_csv_line(out, question->is_between ? run->machine : run->name, run->id,
                           compare_pair(question, &pairs));
}

/* Writes a table for each curve, as its points are added in order. */
struct tables {
    struct document *document;
    const struct run *baseline, *run;
    bool has_pairs;
    const struct row *curve; /* a row of the one being filled, or NULL */
    struct text_table table;
};

static void end_table(struct tables *tables)
{
    const struct row *row = tables->curve;
    if (!row)
        return;
    struct wording heading;
    FORMAT(heading.text, "%s, %s", ms__curve_title(row).text, ms__metric_title(row).text);
    if (*row->per && (row->metric.unit == UNIT_NS || row->metric.unit == UNIT_COUNT))
        APPEND(heading.text, " per %s", row->per);
    ms__document_part(tables->document, heading.text, false);
    ms__document_table(tables->document, &tables->table);
    ms__document_end(tables->document);
}

static void add_point(struct tables *tables, struct compared point)
{
    struct text_table *table = &tables->table;
    if (!tables->curve || ms__curve_order(tables->curve, point.after) != 0) {
        end_table(tables);
        tables->curve = point.after;
        FORMAT(table->layout, tables->has_pairs ? "rrrrlllr" : "rrrrll");
        ms__add_cell(table, "size");
        ms__add_cell(table, "%s", tables->baseline->name);
        ms__add_cell(table, "%s", tables->run->name);
        ms__add_cells(table, tables->has_pairs ? "ratio|interval|verdict|by|pairs"
                                               : "ratio|interval|verdict");
    }
    struct comparison comparison = point.comparison;
    ms__add_cell(table, "%s", ms__exact_size_text(point.after->key.size).text);
    ms__add_cell(table, "%s", ms__number_text(ms__row_typical(point.before)).text);
    ms__add_cell(table, "%s", ms__number_text(ms__row_typical(point.after)).text);
    if (tables->has_pairs)
        ms__add_cell(table, "%.3f", comparison.ratio);
    else
        ms__add_cell(table, "%s", ms__ratio_text(comparison.ratio).text);
    if (isnan(comparison.low) && ms__rows_mismatch(point.before, point.after) != MISMATCH_NONE)
        ms__add_cells(table, "no verdict");
    else
        ms__add_cell(table, "%s", ms__interval_text(comparison).text);
    ms__add_cell(table, "%s", ms__verdict_text(comparison.verdict, point.after->metric));
}

void ms__write_points(struct document *document, const struct question *question,
                      const struct results *results, bool is_everything)
{
    for (const struct run *run = results->runs + 1; run < results->runs + results->count; run++) {
        struct tables tables = {.document = document, .baseline = results->runs, .run = run};
        for (struct pairs pairs = {.baseline = results->runs, .run = run}; ms__pairs_next(&pairs);)
            if (is_everything || ms__question_covers(question, pairs.row))
                add_point(&tables, compare_pair(question, &pairs));
        end_table(&tables);
    }
}

/* False for a point that an interrupted trial never reached. */
static bool compare_in_trial(const struct trial *trial, size_t index, struct compared *compared)
{
    const struct trial_point *point = &trial->points[index];
    *compared = (struct compared){ms__run_row(&trial->results.runs[SIDE_OLD], &point->like),
                                  ms__run_row(&trial->results.runs[SIDE_NEW], &point->like),
                                  point->comparison};
    return compared->before && compared->after;
}

void ms__write_trial_csv(FILE *out, const struct trial *trial)
{
    const struct run *run = &trial->results.runs[SIDE_NEW];
    struct compared point;
    fputs(csv_header, out);
    for (size_t i = 0; i < trial->point_count; i++)
        if (compare_in_trial(trial, i, &point))
            write_csv_line(out, run->name, run->id, point);
}

static void write_trial_conclusion(struct document *document, const struct trial *trial)
{
    size_t counts[VERDICT_UNSURE + 1] = {0};
    struct compared point, largest = {.comparison.ratio = 1};
    for (size_t i = 0; i < trial->point_count; i++) {
        if (!compare_in_trial(trial, i, &point))
            continue;
        enum verdict verdict = ms__as_cost(point.comparison, point.after->metric).verdict;
        counts[verdict]++;
        if ((verdict == VERDICT_HIGHER || verdict == VERDICT_LOWER) &&
            fabs(log(point.comparison.ratio)) > fabs(log(largest.comparison.ratio)))
            largest = point;
    }
    bool is_time = !trial->question.filter.metrics;
    ms__document_say(document,
                     "Points of the new program: %zu %s, %zu %s, %zu the same and %zu unsure.",
                     counts[VERDICT_HIGHER], is_time ? "slower" : "worse", counts[VERDICT_LOWER],
                     is_time ? "faster" : "better", counts[VERDICT_SAME], counts[VERDICT_UNSURE]);
    if (largest.after)
        ms__document_say(
            document, "The largest change is in %s at %s: %.3f times the %s (%s).",
            ms__curve_title(largest.after).text, ms__exact_size_text(largest.after->key.size).text,
            largest.comparison.ratio,
            ms__metric_is(largest.after->metric, "ns") ? "time"
                                                       : ms__metric_title(largest.after).text,
            ms__interval_text(largest.comparison).text);
    ms__say_unjudged(document, &trial->gate);
    if (isnan(trial->gate.percent) && *ms__unshared_text(&trial->gate).text)
        ms__document_say(document, "Not compared: %s.", ms__unshared_text(&trial->gate).text);
}

void ms__write_trial(struct document *document, const struct trial *trial)
{
    const struct run *runs = trial->results.runs;
    struct tables tables = {.document = document,
                            .baseline = &runs[SIDE_OLD],
                            .run = &runs[SIDE_NEW],
                            .has_pairs = true};
    struct compared point;
    write_trial_conclusion(document, trial);
    for (size_t i = 0; i < trial->point_count; i++)
        if (compare_in_trial(trial, i, &point)) {
            add_point(&tables, point);
            const char *by = trial->points[i].statistic == STATISTIC_BEST ? "best" : "total";
            ms__add_cell(&tables.table, "%s", row_is_exact(point.after) ? "" : by);
            ms__add_cell(&tables.table, "%zu", trial->points[i].pairs);
        }
    end_table(&tables);
}
