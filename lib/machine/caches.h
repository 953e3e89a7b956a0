/* Where sysfs describes a CPU's caches. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

enum { CACHE_LEVELS = 4 };

struct cache_entry {
    bool is_listed;
    int index;
    uint64_t bytes; /* or 0 */
};

struct cache_listing {
    struct cache_entry data[CACHE_LEVELS]; /* or unified; L1 first */
    struct cache_entry code;               /* L1's */
};

struct cache_listing ms__caches_list(const char *root, int cpu);

void ms__cache_directory(const char *root, int cpu, int index, char directory[PATH_MAX]);
