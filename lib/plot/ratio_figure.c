#include "plot/ratio_figure.h"

#include "compare/ratio.h"

#include <stdlib.h>

/* More lines than this tangle. */
enum { MOST_LINES = 5, MOST_PER_OPERATION = 2, LEAST_POINTS = 2 };

/* Writes a row for each size that both runs have, unless `rows` is NULL. Returns how many. */
static size_t divide(const struct run *runs, struct curve baseline, struct row *rows)
{
    struct curve other = ms__curve_like(&runs[1], baseline.rows);
    size_t count = 0;
    for (const struct row *before = baseline.rows; before < baseline.rows + baseline.count;
         before++) {
        const struct row *after = ms__curve_at(other, before->key.size);
        double ratio = after ? ms__compare_rows(before, after).ratio : 0;
        if (!(ratio > 0))
            continue;
        if (rows) {
            rows[count] = *before;
            rows[count].stats = (struct summary){ratio, 0, ratio, ratio, ratio};
        }
        count++;
    }
    return count;
}

/* Kernels with the same operation tend to tell the same story, so only a few get a line. */
static bool is_covered(const struct figure *figure, const struct row *row)
{
    bool were_chosen = figure->input->joins_kernels;
    size_t alike = 0;
    for (size_t i = 0; i < figure->line_count; i++) {
        const struct row *drawn = figure->lines[i].curve.rows;
        if (were_chosen ? drawn->key.name == row->key.name : drawn->key.kernel == row->key.kernel)
            return true;
        alike += drawn->per == row->per;
    }
    return !were_chosen && alike >= MOST_PER_OPERATION;
}

/* The longest shared curve of time over bytes that no line covers yet. */
static struct curve next_curve(const struct figure *figure)
{
    const struct plot_input *input = figure->input;
    const struct run *runs = input->results->runs;
    struct curve best = {0};
    size_t most = LEAST_POINTS - 1;
    for (struct curve curve = {0}; ms__curve_next(runs, &curve);) {
        const struct row *row = curve.rows;
        if (!ms__metric_is(row->metric, "ns") || row_is_exact(row) || is_covered(figure, row) ||
            !size_is_bytes(row))
            continue;
        size_t count = divide(runs, curve, NULL);
        if (count > most) {
            most = count;
            best = curve;
        }
    }
    return best;
}

bool ms__add_ratio_figure(struct figures *figures, const struct plot_input *input)
{
    const struct run *runs = input->results->runs;
    struct figure figure = {.input = input,
                            .identity = "time-ratio",
                            .x_label = "size (bytes)",
                            .y_label = "ratio of median times",
                            .caption =
                                "Above 1 the second machine is slower, and below 1 it is faster.",
                            .marks = "",
                            .heading = "",
                            .is_ratio = true,
                            .own_rows = calloc(runs->count + 1, sizeof(struct row)),
                            .lines = calloc(MOST_LINES, sizeof(struct line))};
    FORMAT(figure.title, "Time of %s over %s", runs[1].name, runs[0].name);
    bool ok = figure.own_rows && figure.lines;
    for (struct row *rows = figure.own_rows; ok && figure.line_count < MOST_LINES;) {
        struct curve curve = next_curve(&figure);
        if (curve.count == 0)
            break;
        struct line *line = &figure.lines[figure.line_count++];
        *line = (struct line){.run = &runs[1],
                              .curve = {rows, divide(runs, curve, rows)},
                              .colour = (int)figure.line_count};
        rows += line->curve.count;
    }
    struct figure *kept = ok && figure.line_count > 0 ? ms__figure_append(figures) : NULL;
    if (kept) {
        *kept = figure;
        return true;
    }
    free(figure.own_rows);
    free(figure.lines);
    return ok && figure.line_count == 0;
}
