/* Reads the model's rows back: a point's misses at one level, and at every size of cache. */
#pragma once

#include "table/rows.h"

enum { MAX_CACHE_SIZES = 32 };

/* A modelled count at the point of a row, or NaN. */
double ms__modelled_count(const struct run *run, const struct row *point, const char *metric);

/* The misses of loads and stores at "L1-dcache", "L2", "LLC" or "dTLB"; or NaN. */
double ms__modelled_misses(const struct run *run, const struct row *point, const char *level);

/* Whether each of the curve's points has a curve of reuse. A kernel has one such curve at most. */
bool ms__starts_reuse(struct curve curve);

/* Copies the point's rows of reuse, each with its cache in place of its size. */
struct curve ms__reuse_curve(const struct run *run, const struct row *point,
                             struct row rows[MAX_CACHE_SIZES]);

/* Whether the point is among `most` that are spread evenly over its curve, from the last one. */
bool ms__is_in_sample(struct curve curve, const struct row *point, size_t most);
