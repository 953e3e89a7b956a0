/* One HTML page that needs no other file and runs no script. */
#pragma once

#include "view/gnuplot.h"

#include <stdio.h>

void ms__page_begin(FILE *out, const struct results *results, const char *report);
void ms__page_figure(FILE *out, const struct figure *figure, struct picture svg);
void ms__page_end(FILE *out);
