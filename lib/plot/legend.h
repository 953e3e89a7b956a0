/* What a figure's key calls its lines. */
#pragma once

#include "plot/figure.h"

/* What a kernel has asked to be called in a key, or else its name. */
const char *ms__kernel_legend(const ms_suite *suite, const char *kernel);

void ms__line_title(const struct figure *figure, const struct line *line, char *title,
                    size_t capacity);

/* About how many rows the key takes when it stands below the plot. */
size_t ms__key_rows(const struct figure *figure);
