/* The figure of kernels' arithmetic against their flops per byte, under a machine's roofs. */
#pragma once

#include "plot/figure.h"

/* One for each count of threads at which a kernel has both rates. False if out of memory. */
bool ms__add_rooflines(struct figures *figures, const struct plot_input *input);

enum { MAX_ROOFS = 8 };

struct roofs {
    size_t count;
    struct roof {
        double rate;
        char title[64];
    } items[MAX_ROOFS]; /* the highest first */
};

/* The GB/s of each level, and the GFLOP/s in the precisions of the figure's kernels. */
struct roofs ms__roofline_slopes(const struct figure *figure);
struct roofs ms__roofline_peaks(const struct figure *figure);
