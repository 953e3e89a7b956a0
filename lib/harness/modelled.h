/*
 * Runs a point's loop through the cache model: until the caches are warm, then for a bounded slice,
 * and then for as long as it takes to see the footprint of a kernel that allocates for itself.
 */
#pragma once

#include "harness/harness.h"

#define ONE_THREAD_ONLY "the model covers one thread only"

/* For an annotated kernel, or any in a traced build. The point must have its size of page. */
bool ms__model_point(const struct visit *visit, struct error *error);
