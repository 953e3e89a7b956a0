/* Sums up comparisons of time by kernel and cache level, and finds the runs that stand out. */
#pragma once

#include "analysis/compare.h"
#include "analysis/levels.h"

/* A point's zone is the baseline's cache that holds its footprint, or one of these. */
enum { ZONE_MEMORY = MAX_CACHE_LEVELS, ZONE_OTHER, ZONES };

extern const char *const ms__zone_names[ZONES];

/* Geometric means over the points of one kernel in one zone. */
struct cell {
    size_t points;
    struct comparison mean;
};

struct overview {
    const struct results *results; /* the first run is the baseline */
    size_t line_count;
    const struct row **lines; /* the first row of each of the baseline's time curves */
    struct cell *cells;       /* by run, then line, then zone */
    double *scratch;
};

bool ms__overview_build(struct overview *overview, const struct results *results);
void ms__overview_free(struct overview *overview);

static inline const struct cell *overview_cell(const struct overview *overview, size_t run,
                                               size_t line, size_t zone)
{
    return &overview->cells[(run * overview->line_count + line) * ZONES + zone];
}

/* How one cell's ratio varies over the runs that have it. */
struct fleet_spread {
    size_t runs;
    double median, low, high; /* the last two are the 5th and 95th percentiles, over the median */
    double log_stddev;        /* robust */
};

struct fleet_spread ms__fleet_spread(const struct overview *overview, size_t line, size_t zone);

/* Times are relative to the fleet's median. */
struct outlier {
    size_t run;
    double overall;    /* the median over its cells */
    size_t line, zone; /* its most unusual cell, */
    double worst;      /* and the time there */
    double score;      /* above 1 for an outlier */
};

/* Returns every outlier, the most unusual first, in memory to free(). NULL if out of memory. */
struct outlier *ms__find_outliers(const struct overview *overview, size_t *count);
