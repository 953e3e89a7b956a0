/* How each built-in kernel's curves are titled and grouped into figures. */
#pragma once

#include <stdbool.h>

enum axis {
    AXIS_MEMORY, /* logarithmic, with 32K and 1M ticks and the caches marked */
    AXIS_BYTES,  /* the same, unmarked */
    AXIS_LINE,   /* the same, with the line size marked */
    AXIS_COUNT,  /* logarithmic, with plain numbers */
    AXIS_LINEAR,
};

struct family {
    const char *kernels, *metrics; /* the curves of its main figure, as lists of words */
    const char *name, *title, *x_label, *y_label;
    enum axis axis;
    /* Families with the same group share their figures of events. NULL: a survey draws none. */
    const char *event_group;
    const char *reading; /* how to read it */
};

/* The family with this kernel and this main metric; or, given a NULL metric, with this kernel. */
const struct family *ms__family_of(const char *kernel, const char *metric);

/* The place of a family's figures on the page. NULL, for a user's kernel, comes first. */
int ms__family_rank(const struct family *family);
