/* One thread's memory, kept from point to point because faulting pages in costs more than
 * measuring. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* Zero one and set the first two members to start. */
struct arena {
    size_t capacity; /* the most that any point will need */
    bool wants_huge;
    char *base; /* aligned to a huge page */
    size_t resident;

    const char *pages; /* what the resident part got: "small", "huge" or "mixed" */
    void *mapping;
    size_t mapping_bytes;
};

/* Makes the first `bytes` resident, touching them from the calling thread. */
bool ms__arena_fit(struct arena *arena, size_t bytes, struct error *error);

/* Gives back what lies beyond `bytes`. */
void ms__arena_trim(struct arena *arena, size_t bytes);

/* Gives back everything. The arena can be used again. */
void ms__arena_release(struct arena *arena);

size_t ms__page_bytes(void);
