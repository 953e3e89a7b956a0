/*
 * Judges the ratios of paired measurements while they are still coming in. The interval holds
 * however often it is looked at, so sampling until it decides raises no false alarms. It assumes
 * nothing about the shape of the noise.
 */
#pragma once

#include "compare/ratio.h"

enum { MAX_PAIRS = 2000 };

struct paired_rule {
    size_t points; /* or statistics of them, that are judged together, and share the 5% risk of a
                      wrong interval */
    double gate_percent; /* NaN if there is no gate */
};

/* With fewer pairs than this there is no interval. */
size_t ms__paired_least(struct paired_rule rule);

/* The median of from 1 to MAX_PAIRS ratios, and its interval. Sorts the ratios. */
struct comparison ms__paired_compare(struct paired_rule rule, double *ratios, size_t count);

/* Whether more pairs would add nothing: their comparison, as a cost, is clear, and the ratio is
 * precise. */
bool ms__paired_is_settled(struct paired_rule rule, struct comparison cost, const double *ratios,
                           size_t count);
