/*
 * The kernels' memory. Each thread has an arena of small pages and one of huge. They are kept from
 * point to point, because faulting pages in costs more than measuring.
 *
 * One rule governs them: together they never map much more than the largest point admitted needs.
 */
#pragma once

#include "base/error.h"
#include "machine/memory.h"

#include <string.h>

enum { MAX_THREADS = 1024 };

/* Where one thread runs, and the node that its memory is to come from. */
struct affinity {
    uint16_t cpu, node;
};

struct arena {
    char *base;
    size_t capacity, resident; /* in whole pages */
    size_t faults;     /* that made those pages resident; one brings in a whole page of any size */
    size_t page_bytes; /* of the pages asked for */
    const char *pages; /* "small", "huge" or "mixed"; NULL while what it got is not known */
    bool is_spoilt;    /* a kernel has split its huge pages */
    uint64_t splits_seen; /* on the whole machine, at the last look at its pages */
    uint16_t node;
    bool names_node;  /* as in the footprint that it was mapped for */
    int bind_failure; /* the errno of asking for that node, or 0 */
    void *mapping;
    size_t mapping_bytes;
};

/* Set the first two and zero the rest. */
struct arenas {
    struct memory_limit limit;
    struct huge_pages huge_pages;
    uint64_t largest_bytes;          /* that any point admitted maps */
    uint64_t most_bytes_alone[2];    /* of a point on one thread, on small pages and on huge */
    unsigned most_threads;           /* of any point admitted */
    struct arena of[MAX_THREADS][2]; /* by thread, then by whether it wants huge pages */
};

struct footprint {
    unsigned threads;
    bool wants_huge;
    bool takes_turns;          /* with the same points on the other size of page */
    bool names_node;           /* the node is to be asked for, and not left to the first touch */
    uint64_t bytes;            /* for each thread */
    uint64_t background_bytes; /* unless 0, for each thread but the first, in place of `bytes` */
    const struct affinity *affinities; /* by thread; NULL for node 0 */
};

static inline bool is_background(struct footprint footprint, unsigned thread)
{
    return thread > 0 && footprint.background_bytes > 0;
}

static inline uint64_t thread_bytes(struct footprint footprint, unsigned thread)
{
    return is_background(footprint, thread) ? footprint.background_bytes : footprint.bytes;
}

/* A background thread is there to make a load, and makes more of one on huge pages. */
static inline bool thread_wants_huge(struct footprint footprint, unsigned thread)
{
    return footprint.wants_huge || is_background(footprint, thread);
}

static inline struct arena *arena_of(struct arenas *arenas, struct footprint footprint,
                                     unsigned thread)
{
    return &arenas->of[thread][thread_wants_huge(footprint, thread)];
}

/* What two lots of pages are called together. "" stands for none. */
static inline const char *pages_together(const char *some, const char *others)
{
    if (!*some || !*others)
        return *some ? some : others;
    return strcmp(some, others) == 0 ? some : "mixed";
}

/* Takes on a point, or says why it does not fit the limit. */
bool ms__arenas_admit(struct arenas *arenas, struct footprint footprint, struct error *error);

/* Maps room for an admitted footprint. Arenas then stay put for any point that is no larger. */
bool ms__arenas_reserve(struct arenas *arenas, struct footprint footprint, struct error *error);

/* Makes the first `bytes` resident, touching them from the calling thread. */
void ms__arena_fit(struct arena *arena, size_t bytes);

/* The two halves of that, for other threads. The first returns the faults that it took. */
size_t ms__touch_pages(char *start, size_t bytes);
void ms__arena_add(struct arena *arena, size_t bytes, size_t faults);

/*
 * Finds out what pages the timed threads got: "small", "huge", "mixed", or "" if it has no
 * memory. A kernel that has caused page faults may have changed them since the last look.
 */
const char *ms__arenas_pages(struct arenas *arenas, struct footprint footprint, bool had_faults);

/* Gives back everything. The arenas can be used again. */
void ms__arenas_release(struct arenas *arenas);

size_t ms__page_bytes(void);
