/* Which figures one curve belongs on, and what they are called. */
#pragma once

#include "plot/figure.h"
#include "plot/parameter_shape.h"

/* What is known of a whole run before any of its curves is placed. */
struct run_context {
    const struct plot_input *input;
    const struct run *run;
    bool is_crowded; /* it has so many kernels that their events would give hundreds of figures */
    bool mixes_figures;   /* its kernels are to be joined, though they were declared apart */
    struct spread spread; /* of the kernel in hand */
};

struct run_context ms__run_context_of(const struct plot_input *input, const struct run *run);

enum { MOST_PLACES = 3 };

/* Describes the curve's figures, with no lines in them, and returns how many there are. */
size_t ms__figures_for_curve(const struct run_context *context, struct curve curve,
                             struct figure places[MOST_PLACES]);
