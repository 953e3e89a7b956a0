/* Sorts the curves of one or more runs into figures. */
#pragma once

#include "table/rows.h"
#include "view/families.h"

enum { COLOURS = 8, MAX_FIGURES = 1000 };

/* Figures of events come after all the others. */
enum { FIRST_COUNT_RANK = 1000 };

struct scene {
    const struct results *results;
    /* The runs that get a colour, a band and a name. The rest are drawn thin and grey. */
    const struct run *highlights[COLOURS];
    size_t highlight_count;
    double cache_bytes[4]; /* the first run's; 0 or NaN where there is none */
    bool caches_are_measured;
};

struct line {
    const struct run *run;
    struct curve curve;
    int colour; /* from 1; 0 for grey */
};

struct figure {
    const struct scene *scene;
    char key[640]; /* what its curves have in common */
    char name[96]; /* safe as a file name, and unique */
    char title[320], y_label[256];
    const char *x_label, *reading;
    enum axis axis;
    bool is_count; /* of events, which may be 0, so its y axis is linear */
    int rank;
    struct line *lines;
    size_t line_count, line_capacity;
};

struct figures {
    struct figure *items; /* in the order of the page */
    size_t count, capacity;
};

/* With one run a figure has a line for each kernel; with several, for each run. */
bool ms__figures_build(struct figures *figures, const struct scene *scene, struct error *error);

void ms__figures_free(struct figures *figures);

/* What the key calls a line. */
void ms__line_title(const struct figure *figure, const struct line *line, char *title,
                    size_t capacity);
