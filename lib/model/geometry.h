/* The caches and the TLB that the model is given. */
#pragma once

#include "machine/machine.h"

enum { PRIVATE_LEVELS = 2 }; /* a guest does not share these with its neighbours */

struct geometry {
    size_t levels;
    uint64_t line_bytes;
    struct cache caches[CACHE_LEVELS];
    uint64_t tlb_entries, tlb_ways;
    bool ways_are_assumed, is_measured;
    bool lacks_last_cache; /* there is one beyond `levels`, whose size is not known */
};

/* Replaces the caches with those of "48K:12,1M:16", L1 first. The line and the TLB stay. */
bool ms__geometry_parse(const char *text, struct geometry *geometry, struct error *error);

/*
 * The caches that a machine advertises. `levels` is 0 if it gives no sizes. A guest is told of the
 * host's whole last cache and gets an unknown share of it, so there that cache is left out.
 */
struct geometry ms__geometry_of(const struct machine *machine);

/*
 * Gives a level its measured capacity, with its measured ways unless those are 0. A figure that
 * cannot be modelled, or that leaves the level no larger than the one before, changes nothing.
 */
void ms__geometry_resize(struct geometry *geometry, size_t level, uint64_t bytes, uint64_t ways);
