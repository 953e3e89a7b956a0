#include "plot/figures.h"

#include "base/array.h"
#include "plot/assign.h"
#include "plot/ratio_figure.h"
#include "plot/reuse_figure.h"
#include "plot/roofline.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct figure *find_or_add(struct figures *figures, const struct figure *wanted,
                                  struct error *error)
{
    for (size_t i = 0; i < figures->count; i++) {
        struct figure *figure = &figures->items[i];
        if (figure->is_declared == wanted->is_declared && figure->is_spare == wanted->is_spare &&
            strcasecmp(figure->identity, wanted->identity) == 0)
            return figure;
    }
    struct figure *figure = figures->count < MAX_FIGURES ? ms__figure_append(figures) : NULL;
    if (figure)
        *figure = *wanted;
    else
        ms__error_set(error, ERROR_FAILED,
                      "out of memory, or too many figures; choose some with --kernels or --metric");
    return figure;
}

static int colour_of_run(const struct plot_input *input, const struct run *run)
{
    for (size_t i = 0; i < input->highlight_count; i++)
        if (input->highlights[i] == run)
            return (int)i + 1;
    return 0;
}

static bool add_curve(struct figures *figures, const struct run_context *context,
                      struct curve curve, struct error *error)
{
    struct figure places[MOST_PLACES];
    for (size_t i = 0, count = ms__figures_for_curve(context, curve, places); i < count; i++) {
        /* A heat map holds one run, so a fleet gets them only for the runs that it names. */
        if (has_cells(places[i].shape) && colour_of_run(context->input, context->run) == 0)
            continue;
        struct figure *figure = find_or_add(figures, &places[i], error);
        if (!figure)
            return false;
        if (!ms__figure_add_line(figure, (struct line){.run = context->run, .curve = curve}))
            return FAIL_NO_MEMORY(error);
    }
    return true;
}

static bool add_run(struct figures *figures, const struct plot_input *input, const struct run *run,
                    struct error *error)
{
    struct run_context context = ms__run_context_of(input, run);
    const char *kernel = "";
    for (struct curve curve = {0}; ms__curve_next(run, &curve); kernel = curve.rows->key.kernel) {
        if (strcasecmp(kernel, curve.rows->key.kernel) != 0)
            context.spread = ms__spread_of(run, curve);
        if (!add_curve(figures, &context, curve, error))
            return false;
    }
    return true;
}

static bool has_several_kernels(const struct figure *figure)
{
    for (size_t i = 1; i < figure->line_count; i++)
        if (strcasecmp(figure->lines[i].curve.rows->key.kernel,
                       figure->lines->curve.rows->key.kernel) != 0)
            return true;
    return false;
}

static bool has_only_zeros(const struct figure *figure)
{
    for (const struct line *line = figure->lines; line < figure->lines + figure->line_count; line++)
        for (size_t i = 0; i < line->curve.count; i++)
            if (ms__row_typical(&line->curve.rows[i]) != 0)
                return false;
    return true;
}

/* A shared figure that only one kernel turned out to be on gives way to that kernel's own. */
static bool gives_way(struct figures *figures, const struct figure *shared)
{
    if (shared->is_declared || shared->is_spare || shared->is_by_footprint ||
        has_several_kernels(shared))
        return false;
    for (struct figure *own = figures->items; own < figures->items + figures->count; own++)
        if (own->is_spare && own->lines->curve.rows == shared->lines->curve.rows) {
            own->is_spare = false;
            return true;
        }
    return false;
}

/* Scripts rely on a file for each plain kernel, so those spare figures are still written. */
static bool is_needless(const struct figure *figure)
{
    const struct key *key = &figure->lines->curve.rows->key;
    return has_only_zeros(figure) || (figure->is_by_footprint && !has_several_kernels(figure)) ||
           (figure->is_spare && (key->name != key->kernel || figure->input->joins_kernels));
}

/* Beside real curves, a figure of one number shows nothing that the report does not. */
static void drop_lone_points(struct figures *figures)
{
    bool has_curves = false;
    for (const struct figure *figure = figures->items; figure < figures->items + figures->count;
         figure++)
        has_curves |=
            !has_only_zeros(figure) && (figure->line_count > 1 || figure->lines->curve.count > 1);
    for (struct figure *figure = figures->items;
         has_curves && figure < figures->items + figures->count; figure++)
        if (figure->is_declared && figure->line_count == 1 && figure->lines->curve.count == 1)
            figure->line_count = 0;
}

static void prune(struct figures *figures)
{
    for (size_t i = 0; i < figures->count; i++)
        if (gives_way(figures, &figures->items[i]))
            figures->items[i].line_count = 0;
    drop_lone_points(figures);
    size_t kept = 0;
    for (size_t i = 0; i < figures->count; i++) {
        struct figure figure = figures->items[i];
        figures->items[i] = (struct figure){0};
        if (is_needless(&figure))
            free(figure.lines);
        else
            figures->items[kept++] = figure;
    }
    figures->count = kept;
}

static bool differ_only_in(const struct line *a, const struct line *b, const char *parameter)
{
    const struct row *first = a->curve.rows, *second = b->curve.rows;
    return a->run == b->run && first->metric.name == second->metric.name &&
           first->source == second->source && first->key.threads == second->key.threads &&
           strcmp(ms__name_without(&first->key, parameter).text,
                  ms__name_without(&second->key, parameter).text) == 0;
}

/* Brings together the curves that make one line against the parameter. */
static void join_lines(struct figure *figure)
{
    struct line *lines = figure->lines;
    for (size_t first = 0, end; first < figure->line_count; first = end) {
        end = first + 1;
        for (size_t i = end; i < figure->line_count && lines[i].run == lines[first].run; i++) {
            struct line line = lines[i];
            if (!differ_only_in(&lines[first], &line, figure->parameter.text))
                continue;
            memmove(&lines[end + 1], &lines[end], (i - end) * sizeof line);
            line.continues = true;
            lines[end++] = line;
        }
    }
}

/* A modelled line has the colour of the measured one that it goes with. */
static void colour_lines(struct figure *figure)
{
    const struct plot_input *input = figure->input;
    const struct line *head = NULL;
    int last_colour = 0;
    for (struct line *line = figure->lines; line < figure->lines + figure->line_count; line++) {
        bool goes_with = head && line->curve.rows->source == SOURCE_MODEL &&
                         head->run == line->run &&
                         head->curve.rows->key.name == line->curve.rows->key.name;
        line->colour = colour_of_run(input, line->run);
        if (line->colour > 0 &&
            (!is_overlay(input) || input->joins_kernels || figure->shape == SHAPE_ROOFLINE))
            line->colour = line->continues || goes_with ? last_colour : ++last_colour;
        head = line->continues ? head : line;
    }
}

static bool name_is_taken(const struct figure *first, const struct figure *figure)
{
    for (; first < figure; first++)
        if (strcmp(first->name, figure->name) == 0)
            return true;
    return false;
}

static void name_figure(const struct figures *figures, struct figure *figure)
{
    char slug[80];
    ms__slug(slug, sizeof slug, figure->identity);
    FORMAT(figure->name, "%s", *slug ? slug : "figure");
    for (int copy = 2; name_is_taken(figures->items, figure); copy++)
        FORMAT(figure->name, "%s-%d", *slug ? slug : "figure", copy);
}

static int page_order(const void *left, const void *right)
{
    const struct figure *a = left, *b = right;
    return a->rank != b->rank ? a->rank - b->rank : strcmp(a->name, b->name);
}

bool ms__figures_build(struct figures *figures, const struct plot_input *input, struct error *error)
{
    size_t gap = howmany(input->results->count, MOST_GREY_RUNS);
    for (size_t i = 0; i < input->results->count; i++) {
        const struct run *run = &input->results->runs[i];
        if ((i % gap == 0 || colour_of_run(input, run) > 0) && !add_run(figures, input, run, error))
            return false;
    }
    prune(figures);
    if (!ms__add_reuse_figures(figures, input) || !ms__add_rooflines(figures, input))
        return FAIL_NO_MEMORY(error);
    if (figures->count == 0)
        return FAIL(error, "there is nothing to draw: every figure in the file is 0");
    if (input->results->count == 2 && !ms__add_ratio_figure(figures, input))
        return FAIL_NO_MEMORY(error);
    for (struct figure *figure = figures->items; figure < figures->items + figures->count;
         figure++) {
        if (figure->shape == SHAPE_BY_PARAMETER)
            join_lines(figure);
        if (!figure->own_rows)
            colour_lines(figure);
        name_figure(figures, figure);
    }
    qsort(figures->items, figures->count, sizeof *figures->items, page_order);
    return true;
}

void ms__figures_free(struct figures *figures)
{
    for (size_t i = 0; i < figures->count; i++) {
        free(figures->items[i].lines);
        free(figures->items[i].own_rows);
    }
    free(figures->items);
    *figures = (struct figures){0};
}
