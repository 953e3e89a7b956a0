/* The upright lines of a figure, which show where each cache ends. */
#pragma once

#include "plot/figure.h"

enum { MAX_MARKS = 8 };

struct mark {
    double position;
    char title[96];
    bool is_advertised;
};

/* The machine's findings, or else what it advertises. Returns the count. */
size_t ms__figure_marks(const struct figure *figure, struct mark marks[MAX_MARKS]);
