/*
 * Fully associative LRU caches of many sizes at once.
 *
 * Each line is stamped with the time of its last use. A cache of N lines holds those with the N
 * latest stamps, so it is known by its oldest stamp alone. A line with an older one misses, and the
 * cache's oldest stamp then moves on to the next that is still in use.
 */
#pragma once

#include "model/line_table.h"

enum { MAX_REUSE_SIZES = 28 };

/* Set the first two and zero the rest. */
struct reuse {
    size_t size_count;
    uint64_t lines[MAX_REUSE_SIZES]; /* that each cache holds, ascending */

    size_t full_count;                /* of the caches; the rest hold every line so far */
    uint32_t oldest[MAX_REUSE_SIZES]; /* for the full ones */
    uint32_t now, time_limit;
    uint64_t distinct;
    uint64_t *in_use; /* a bit for each time that is some line's stamp */
    struct line_table stamps;
};

/*
 * Returns how many of the caches missed, which are the smallest. A line's first use misses them
 * all.
 */
size_t ms__reuse_touch(struct reuse *reuse, uint32_t line);

/* The memory that it has mapped. */
uint64_t ms__reuse_bytes(const struct reuse *reuse);

void ms__reuse_free(struct reuse *reuse);
