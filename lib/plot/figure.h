/* A figure: its lines, its axes and its words. */
#pragma once

#include "findings/collect.h"

enum { COLOURS = 8, MOST_GREY_RUNS = 32, MAX_FIGURES = 2000 };

/* Among a figure's marks, this stands for the sizes at which the footprint fills each cache. */
#define CACHES_BY_FOOTPRINT "caches"

/* Figures of events come after all the others. */
enum { FIRST_EVENT_RANK = 1000 };

struct plot_input {
    const ms_suite *suite;
    const struct results *results;
    const ms_report *report;  /* the first run's */
    const ms_report *machine; /* for the marks: that one, or another survey's */
    /* The runs that get a colour, a band and a name. The rest, or an even sample of them, are drawn
     * thin and grey. */
    const struct run *highlights[COLOURS];
    size_t highlight_count;
    bool names_metrics; /* the user chose the metrics */
    bool joins_kernels; /* the user chose the kernels, so they share their figures */
};

enum shape {
    SHAPE_LINES,        /* a line for each curve, against size */
    SHAPE_BY_PARAMETER, /* each curve is one point, against a parameter */
    SHAPE_HEAT_MAP,     /* a row for each curve */
    SHAPE_PAIRS,        /* a matrix with a cell for each pair of CPUs */
    SHAPE_NODES,        /* a matrix with a cell for each CPU and node */
    SHAPE_ROOFLINE,     /* a line for each curve of GFLOP/s, against its flops per byte */
};

static inline bool is_matrix(enum shape shape)
{
    return shape == SHAPE_PAIRS || shape == SHAPE_NODES;
}

/* Whether colour shows the values, so that it cannot tell runs or kernels apart. */
static inline bool has_cells(enum shape shape)
{
    return shape == SHAPE_HEAT_MAP || is_matrix(shape);
}

struct line {
    const struct run *run;
    struct curve curve;
    bool continues;  /* it differs from the line before only in the figure's parameter */
    char title[128]; /* in the key; "" to make one from its rows */
    int colour;      /* from 1; 0 for grey */
};

struct figure {
    const struct plot_input *input;
    char identity[640]; /* what its curves have in common */
    char name[96];      /* safe as a file name, and unique */
    char title[320], x_label[128], y_label[256];
    const char *caption, *marks;
    const char *x_metric; /* that its points are placed by; NULL or "" for their size */
    const char *heading;  /* that it stands under on the page; "" if its kernel declared none */
    enum ms_axis axis;
    enum shape shape;
    struct word parameter; /* the one that the shape spreads out */
    bool is_count;         /* of events or a ratio, which may be 0, so its y axis is linear */
    bool draws_best;       /* its lines follow the best samples and not the medians */
    bool is_declared;
    bool is_spare;        /* it repeats part of another figure, so the page leaves it out */
    bool is_ratio;        /* of one run over another */
    bool is_by_footprint; /* which stands in for the size */
    struct row *own_rows; /* of its lines, where those are worked out and not a run's; or NULL */
    int rank;
    struct line *lines;
    size_t line_count, line_capacity;
};

struct figures {
    struct figure *items; /* in the order of the page */
    size_t count, capacity;
};

/* These two give NULL or false when out of memory. A new figure is zeroed. */
struct figure *ms__figure_append(struct figures *figures);
bool ms__figure_add_line(struct figure *figure, struct line line);

static inline bool has_x_metric(const struct figure *figure)
{
    return figure->x_metric && *figure->x_metric && figure->shape == SHAPE_LINES;
}

static inline bool is_overlay(const struct plot_input *input)
{
    return input->results->count > 1;
}
