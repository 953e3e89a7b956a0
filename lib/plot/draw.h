/* Draws the figures of some results into a folder, with the page that holds them. */
#pragma once

#include "plot/gnuplot.h"
#include "table/filter.h"

struct plot_request {
    struct filter filter;
    const ms_report
        *machine; /* whose caches and roofs to draw, or NULL for those of the first run */
    enum picture_format format; /* text is printed as well */
    const char *directory;      /* NULL to write no file */
};

/* Leaves the results filtered. */
bool ms__plot(const ms_suite *suite, struct results *results, const struct plot_request *request,
              size_t *figure_count, struct error *error);
