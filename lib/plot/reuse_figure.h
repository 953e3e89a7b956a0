/* The figures of misses against the size of a cache. */
#pragma once

#include "plot/figure.h"

/* One for each kernel's sizes, and one for all the kernels at their largest. False if out of
 * memory. */
bool ms__add_reuse_figures(struct figures *figures, const struct plot_input *input);
