#include "plot/assign.h"

#include "base/array.h"
#include "findings/matrix_curves.h"
#include "plot/legend.h"

#include <string.h>
#include <strings.h>

enum { MOST_UNCROWDED_KERNELS = 12 };

/* The first declared figure that has the row's kernel, and if need be its metric too. */
static const ms_figure *declared_figure(const ms_suite *suite, const struct row *row,
                                        bool needs_metric)
{
    for (const ms_figure *figure = suite->figures; figure < suite->figures + suite->figure_count;
         figure++)
        if ((!needs_metric || ms__metric_is_among(row->metric, figure->metrics)) &&
            ms__key_matches_any(&row->key, figure->kernels))
            return figure;
    return NULL;
}

struct run_context ms__run_context_of(const struct plot_input *input, const struct run *run)
{
    struct run_context context = {.input = input, .run = run};
    const struct row *previous = NULL;
    size_t kernels = 0;
    for (struct curve curve = {0}; ms__curve_next(run, &curve); previous = curve.rows) {
        kernels += !previous || previous->key.kernel != curve.rows->key.kernel;
        context.mixes_figures |= input->joins_kernels && previous &&
                                 declared_figure(input->suite, previous, false) !=
                                     declared_figure(input->suite, curve.rows, false);
    }
    context.is_crowded = kernels > MOST_UNCROWDED_KERNELS && !input->joins_kernels;
    return context;
}

/* One curve, with the declared figure of its kernel and that of its metric. Either may be NULL. */
struct subject {
    const struct run_context *context;
    struct curve curve;
    const ms_figure *family, *headline;
    enum shape shape;
};

static bool is_speed(struct metric metric)
{
    return ms__metric_is(metric, "ns") || ms__metric_is_among(metric, "GB/s,GFLOP/s");
}

/* An operation that is a byte or a flop makes the rate the kernel's own figure, and not the time.
 */
static const char *main_metric(const struct row *row)
{
    return strcasecmp(row->per, "byte") == 0   ? "GB/s"
           : strcasecmp(row->per, "flop") == 0 ? "GFLOP/s"
                                               : "ns";
}

static bool is_all_zero(struct curve curve)
{
    for (size_t i = 0; i < curve.count; i++)
        if (ms__row_typical(&curve.rows[i]) != 0)
            return false;
    return true;
}

static bool is_worth_drawing(const struct subject *subject)
{
    const struct run_context *context = subject->context;
    const struct row *row = subject->curve.rows;
    bool repeats_rate = ms__metric_is(row->metric, "ns") && !context->mixes_figures &&
                        !ms__metric_is(row->metric, main_metric(row)) &&
                        ms__curve_find(context->run, row->key, main_metric(row)).count > 0;
    const ms_kernel *kernel = ms__suite_find(context->input->suite, row->key.kernel);
    /* A metric that is an axis, or a check on a few points, needs no figure of its own. */
    bool is_aside =
        (subject->family && !subject->headline &&
         (ms__metric_is(row->metric, subject->family->x_metric) ||
          (kernel &&
           ms__metric_is(row->metric, ms__kernel_property(kernel, MS_PAIR_ALONE_METRIC)))));
    is_aside |= subject->family && !subject->headline && row->metric.unit == UNIT_GFLOP_S &&
                !context->input->names_metrics;
    is_aside |= ms__metric_cache_bytes(row->metric) > 0 && !context->input->names_metrics;
    /* Among the values of a parameter, a zero is part of the picture. */
    if (repeats_rate || is_aside ||
        (subject->shape == SHAPE_LINES && row->key.name == row->key.kernel &&
         is_all_zero(subject->curve)))
        return false;
    if (subject->shape == SHAPE_NODES)
        return is_speed(row->metric) || !context->is_crowded;
    if (subject->headline)
        return !context->is_crowded || subject->curve.count > 1 || subject->shape != SHAPE_LINES ||
               subject->headline->axis != MS_AXIS_BINARY;
    if (row->source == SOURCE_MODEL && !strcasestr(row->metric.name, "misses"))
        return false;
    return !context->is_crowded || !subject->family || *subject->family->events;
}

/* An axis is called bytes, and gets the caches marked, only where the footprint bears that out. */
static const char *size_means(const struct subject *subject)
{
    const char *declared = subject->curve.rows->size_means;
    return !*declared && ms__curve_sweeps_memory(subject->curve) ? "bytes" : declared;
}

static const char *counted_noun(struct metric metric)
{
    if (metric.unit == UNIT_NS)
        return "ns";
    return strcasestr(metric.name, "misses") ? "misses" : "count";
}

/* The axes, as far as the curve itself gives them. */
static struct figure plain_figure(const struct subject *subject)
{
    const struct row *row = subject->curve.rows;
    const char *means = size_means(subject);
    struct figure figure = {
        .input = subject->context->input,
        .caption = "",
        .marks = strcmp(means, "bytes") == 0 ? "" : CACHES_BY_FOOTPRINT,
        .heading = "",
        .axis = row->key.size == 0            ? MS_AXIS_LINEAR
                : strcmp(means, "bytes") == 0 ? MS_AXIS_MEMORY
                                              : MS_AXIS_BINARY,
        .is_count = row->metric.unit == UNIT_COUNT || row->metric.unit == UNIT_RATIO,
        .rank = is_speed(row->metric) || subject->headline ? 0 : FIRST_EVENT_RANK,
    };
    FORMAT(figure.x_label, *means ? "size (%s)" : "size%s", means);
    bool is_per_kernel = !subject->family && !subject->context->input->joins_kernels && *row->per;
    const char *per = is_per_kernel || (subject->headline && *row->per) ? row->per : "operation";
    if (is_rate(row->metric) || row->metric.unit == UNIT_RATIO)
        FORMAT(figure.y_label, "%s",
               row->metric.unit == UNIT_GB_S ? "GB/s"
               : is_rate(row->metric)        ? "GFLOP/s"
                                             : "ratio");
    else
        FORMAT(figure.y_label, "%s per %s", counted_noun(row->metric), per);
    return figure;
}

static bool is_singled_out(const struct subject *subject)
{
    const struct plot_input *input = subject->context->input;
    return has_cells(subject->shape) || (is_overlay(input) && !input->joins_kernels);
}

static struct figure figure_as_declared(const struct subject *subject)
{
    const ms_figure *declared = subject->headline ? subject->headline : subject->family;
    const char *metric = subject->curve.rows->metric.name;
    struct figure figure = plain_figure(subject);
    figure.is_declared = true;
    figure.axis = declared->axis;
    figure.marks = declared->marks;
    figure.rank += 1 + (int)(declared - figure.input->suite->figures);
    if (*declared->x_label && (subject->headline || figure.axis != MS_AXIS_MEMORY))
        FORMAT(figure.x_label, "%s", declared->x_label);
    if (!subject->headline) {
        FORMAT(figure.identity, "%s %s", *declared->events ? declared->events : declared->name,
               metric);
        FORMAT(figure.title, "%s", metric);
        if (!*declared->events && !is_singled_out(subject))
            APPEND(figure.title, " in %s", declared->name);
        return figure;
    }
    FORMAT(figure.identity, "%s", declared->name);
    FORMAT(figure.title, "%s", declared->title);
    figure.heading = declared->heading;
    if (*declared->y_label)
        FORMAT(figure.y_label, "%s", declared->y_label);
    figure.draws_best = declared->draws_best;
    if (figure.draws_best)
        APPEND(figure.y_label, ", best sample");
    figure.caption = declared->caption;
    figure.x_metric = declared->x_metric;
    return figure;
}

static struct figure figure_of_kernel(const struct subject *subject)
{
    const struct row *row = subject->curve.rows;
    struct figure figure = plain_figure(subject);
    if (ms__metric_is(row->metric, main_metric(row)) || (!*row->per && is_speed(row->metric))) {
        FORMAT(figure.identity, "%s", row->key.kernel);
        FORMAT(figure.title, "%s", row->key.kernel);
    } else {
        FORMAT(figure.identity, "%s %s", row->key.kernel, row->metric.name);
        FORMAT(figure.title, "%s in %s", row->metric.name, row->key.kernel);
    }
    return figure;
}

/* Kernels share it if their metric, their operation and the meaning of their sizes agree. */
static struct figure shared_figure(const struct subject *subject)
{
    const struct row *row = subject->curve.rows;
    const char *metric = row->metric.name, *means = size_means(subject);
    struct figure figure = plain_figure(subject);
    FORMAT(figure.identity, "%s", metric);
    FORMAT(figure.title, "%s",
           !is_speed(row->metric)          ? metric
           : row->metric.unit == UNIT_NS   ? "Time"
           : row->metric.unit == UNIT_GB_S ? "Bandwidth"
                                           : "Arithmetic");
    if (figure.input->joins_kernels)
        return figure;
    if (*row->per && (!is_rate(row->metric) || ms__metric_is(row->metric, main_metric(row))))
        APPEND(figure.identity, " per %s", row->per);
    if (strcmp(means, "bytes") != 0)
        APPEND(figure.identity, " by %s", *means ? means : "size");
    return figure;
}

/* Kernels that take different room for the same size meet the caches at the same footprint. */
static struct figure by_footprint(struct figure figure, const struct row *row)
{
    figure.is_by_footprint = true;
    figure.axis = MS_AXIS_MEMORY;
    figure.marks = "";
    figure.rank++;
    FORMAT(figure.identity, "%s per %s by footprint", row->metric.name, row->per);
    APPEND(figure.title, " by footprint");
    FORMAT(figure.x_label, "footprint (bytes)");
    return figure;
}

static void add_detail(struct figure *figure, const char *detail)
{
    APPEND(figure->identity, ", %s", detail);
    APPEND(figure->title, ", %s", detail);
}

static bool may_hold_other_kernels(const struct subject *subject)
{
    const ms_figure *declared = subject->headline ? subject->headline : subject->family;
    if (!subject->headline && (*declared->events || is_overlay(subject->context->input)))
        return true;
    return strchr(declared->kernels, ',') ||
           strcspn(declared->kernels, "*?[") < strcspn(declared->kernels, "/");
}

/* Under the title "Bandwidth", the kernel "bandwidth-copy" is just "copy". */
static void add_kernel_to_title(struct figure *figure, const struct subject *subject,
                                const char *parameters)
{
    const char *kernel = subject->curve.rows->key.kernel;
    const char *legend = ms__kernel_legend(figure->input->suite, kernel);
    size_t length = strlen(figure->title);
    if (!subject->headline)
        APPEND(figure->title, " in %s%s", kernel, parameters);
    else if (strncasecmp(legend, figure->title, length) == 0 && legend[length] == '-')
        APPEND(figure->title, ": %s%s", legend + length + 1, parameters);
    else
        APPEND(figure->title, ": %s%s", legend, parameters);
}

/* Where colour tells runs or values apart, whatever else differs gets a figure of its own. */
static void single_out(struct figure *figure, const struct subject *subject)
{
    const struct row *row = subject->curve.rows;
    const ms_figure *headline = subject->headline;
    struct phrase name = figure->shape == SHAPE_NODES
                             ? ms__name_unplaced(&row->key)
                             : ms__name_without(&row->key, figure->parameter.text);
    size_t kernel_length = MIN(strlen(row->key.kernel), strlen(name.text));
    if (subject->family && may_hold_other_kernels(subject)) {
        APPEND(figure->identity, ", %s", name.text);
        add_kernel_to_title(figure, subject, name.text + kernel_length);
    } else if (name.text[kernel_length])
        add_detail(figure, name.text + kernel_length + 1);
    if (headline && strchr(headline->metrics, ','))
        add_detail(figure, row->metric.name);
    if (row->key.threads > 1 && figure->shape != SHAPE_PAIRS && !has_x_metric(figure)) {
        struct word threads;
        FORMAT(threads.text, "%d threads", row->key.threads);
        add_detail(figure, threads.text);
    }
}

static void shape_for_nodes(struct figure *figure, const struct row *row)
{
    struct word size = ms__exact_size_text(row->key.size);
    APPEND(figure->identity, " by node at %s", size.text);
    FORMAT(figure->x_label, "node that holds the memory, at size %s", size.text);
    figure->caption =
        "Each row runs on one CPU's node, and each column has its memory on one node.";
}

static struct figure shaped(struct figure figure, const struct subject *subject)
{
    const struct row *row = subject->curve.rows;
    figure.shape = subject->shape;
    if (figure.shape == SHAPE_NODES) {
        shape_for_nodes(&figure, row);
    } else if (figure.shape != SHAPE_LINES) {
        figure.parameter = subject->context->spread.parameter;
        if (figure.shape == SHAPE_PAIRS)
            FORMAT(figure.parameter.text, "%s",
                   ms__pair_parameter(figure.input->suite, subject->curve));
        /* A figure that was declared for the parameter has a name of its own already. */
        if (!subject->headline || !strchr(subject->headline->kernels, '='))
            APPEND(figure.identity, " by %s", figure.parameter.text);
    }
    if (figure.shape == SHAPE_BY_PARAMETER) {
        FORMAT(figure.x_label, "%s, at size %s", figure.parameter.text,
               ms__exact_size_text(row->key.size).text);
        figure.axis = MS_AXIS_BINARY;
        figure.marks = "";
    }
    if (is_singled_out(subject))
        single_out(&figure, subject);
    if (has_cells(figure.shape)) {
        APPEND(figure.identity, "%s", ms__source_labels[row->source]);
        APPEND(figure.title, "%s", ms__source_labels[row->source]);
    }
    if (has_cells(figure.shape) && is_overlay(figure.input))
        add_detail(&figure, subject->context->run->name);
    return figure;
}

/* A rate on several threads gets a figure of its own, with the one-thread curve to go by. */
static size_t place_declared(const struct subject *subject, struct figure places[MOST_PLACES])
{
    const struct row *row = subject->curve.rows;
    struct figure figure = figure_as_declared(subject);
    bool splits = subject->headline && is_rate(row->metric) && !is_singled_out(subject);
    struct curve next = subject->curve;
    bool has_more_threads = ms__curve_next(subject->context->run, &next) &&
                            next.rows->key.name == row->key.name &&
                            next.rows->metric.name == row->metric.name;
    size_t count = 0;
    if (!splits || row->key.threads == 1)
        places[count++] = shaped(figure, subject);
    APPEND(figure.identity, "-threads");
    APPEND(figure.title, " by thread count");
    if (splits && (row->key.threads > 1 || has_more_threads))
        places[count++] = shaped(figure, subject);
    return count;
}

static enum shape shape_of(const struct run_context *context, struct curve curve)
{
    const struct key *key = &curve.rows->key;
    if (ms__is_between_nodes(curve))
        return SHAPE_NODES;
    if (ms__pair_parameter(context->input->suite, curve))
        return SHAPE_PAIRS;
    struct parameters parameters;
    ms__name_split(key->name, &parameters);
    return ms__parameter_find(&parameters, context->spread.parameter.text) ? context->spread.shape
                                                                           : SHAPE_LINES;
}

size_t ms__figures_for_curve(const struct run_context *context, struct curve curve,
                             struct figure places[MOST_PLACES])
{
    struct subject subject = {
        .context = context, .curve = curve, .shape = shape_of(context, curve)};
    if (!context->mixes_figures) {
        subject.family = declared_figure(context->input->suite, curve.rows, false);
        subject.headline = declared_figure(context->input->suite, curve.rows, true);
    }
    if (!is_worth_drawing(&subject))
        return 0;
    if (subject.family)
        return place_declared(&subject, places);
    places[0] = shaped(figure_of_kernel(&subject), &subject);
    if (is_singled_out(&subject))
        return 1;
    places[0].is_spare = true;
    places[1] = shaped(shared_figure(&subject), &subject);
    if (places[1].axis != MS_AXIS_BINARY || subject.shape != SHAPE_LINES ||
        !ms__metric_is(curve.rows->metric, "ns") ||
        curve.rows->bytes == curve.rows[curve.count - 1].bytes)
        return 2;
    places[2] = by_footprint(places[1], curve.rows);
    return 3;
}
