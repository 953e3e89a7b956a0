/* Descriptive statistics. Each function sorts its values in place and needs at least one. */
#pragma once

#include <stddef.h>

struct summary {
    double mean, stddev, median, min, max;
};

/* The stddev is that of a sample, and NaN for a single value. */
struct summary ms__summarise(double *values, size_t count);

/* Interpolates between neighbours; `share` runs from 0 to 1. */
double ms__quantile(double *values, size_t count, double share);

double ms__median(double *values, size_t count);

/* A stddev estimated from the median deviation, so outliers barely move it. Overwrites `values`. */
double ms__robust_stddev(double *values, size_t count);
