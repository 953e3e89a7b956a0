/*
 * Which points are sampled in which round. A small point of even work takes part in every round, or
 * in a survey mostly in every other one. The rest cost more to set up or to warm than to measure,
 * so they take part in three.
 */
#pragma once

#include "sweep/job.h"

/* Gives each sweep the rounds for its large points. */
void ms__schedule(struct job *job);

/* The point may be NULL if the sweep fixes its own visits. */
unsigned ms__samples_in_round(const struct job *job, const struct sweep *sweep,
                              const struct point *point, unsigned round);
