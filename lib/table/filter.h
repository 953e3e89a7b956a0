/* Narrows results down to the kernels, sizes and metrics that a user chose. */
#pragma once

#include "table/rows.h"

/* Each is a list between commas, or NULL for all. Kernels may be patterns. */
struct filter {
    const char *kernels, *sizes, *metrics;
};

/* Keeps the facts. Refuses a malformed list, a name that no run has, and an empty choice. */
bool ms__results_filter(struct results *results, const struct filter *filter, struct error *error);

/*
 * Turns the runs of one machine into one for each kernel in "A,B,...", named after it, so that they
 * compare as machines do. The rows of all get B's name.
 */
bool ms__results_split(struct results *results, const char *between, struct error *error);
