#include "plot/reuse_figure.h"

#include "base/lists.h"
#include "findings/modelled_misses.h"

#include <stdlib.h>

/* `kernel` is "" for the figure of them all. NULL if out of memory. */
static struct figure *add_figure(struct figures *figures, const struct plot_input *input,
                                 const char *kernel)
{
    struct figure *figure = ms__figure_append(figures);
    if (!figure)
        return NULL;
    *figure =
        (struct figure){.input = input,
                        .x_label = "cache size (bytes)",
                        .y_label = "misses per operation",
                        .caption = "Loads and stores that would miss a fully associative cache of "
                                   "each size. Each fall is a working set that has come to fit.",
                        .marks = "",
                        .heading = "How much cache it needs",
                        .is_count = true,
                        .rank = FIRST_EVENT_RANK - 2 + (*kernel != '\0'),
                        .own_rows = calloc((size_t)COLOURS * MAX_CACHE_SIZES, sizeof(struct row)),
                        .lines = calloc(COLOURS, sizeof(struct line))};
    FORMAT(figure->identity, "reuse %s", kernel);
    FORMAT(figure->title, "Misses by cache size%s%s", *kernel ? " in " : "", kernel);
    return figure->own_rows && figure->lines ? figure : NULL;
}

static struct line *add_line(struct figure *figure, const struct run *run, const struct row *point)
{
    struct row *rows = &figure->own_rows[figure->line_count * MAX_CACHE_SIZES];
    struct line *line = &figure->lines[figure->line_count++];
    *line = (struct line){
        .run = run, .curve = ms__reuse_curve(run, point, rows), .colour = (int)figure->line_count};
    return line;
}

static bool add_kernel(struct figures *figures, const struct plot_input *input, struct curve points)
{
    struct figure *figure = add_figure(figures, input, points.rows->key.name);
    for (const struct row *point = points.rows; figure && point < points.rows + points.count;
         point++)
        if (ms__is_in_sample(points, point, COLOURS)) {
            struct line *line = add_line(figure, input->results->runs, point);
            FORMAT(line->title, "size %s%s", ms__exact_size_text(point->key.size).text,
                   ms__source_labels[SOURCE_MODEL]);
        }
    return figure != NULL;
}

static bool add_largest(struct figures *figures, const struct plot_input *input)
{
    struct figure *figure = NULL;
    for (size_t i = 0; i < input->highlight_count; i++) {
        const struct run *run = input->highlights[i];
        for (struct curve curve = {0}; ms__curve_next(run, &curve);) {
            if (!ms__starts_reuse(curve) || (figure && figure->line_count == COLOURS))
                continue;
            figure = figure ? figure : add_figure(figures, input, "");
            if (!figure)
                return false;
            const struct row *point = &curve.rows[curve.count - 1];
            struct line *line = add_line(figure, run, point);
            FORMAT(line->title, "%.30s%s%.40s at %s%s", is_overlay(input) ? run->name : "",
                   is_overlay(input) ? ", " : "", point->key.name,
                   ms__exact_size_text(point->key.size).text, ms__source_labels[SOURCE_MODEL]);
        }
    }
    return true;
}

bool ms__add_reuse_figures(struct figures *figures, const struct plot_input *input)
{
    bool ok = add_largest(figures, input);
    for (struct curve curve = {0};
         ok && !is_overlay(input) && ms__curve_next(input->results->runs, &curve);)
        if (ms__starts_reuse(curve) && curve.count > 1)
            ok = add_kernel(figures, input, curve);
    return ok;
}
