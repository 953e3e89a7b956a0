/* A number for each cache line, which starts at 0. Only the parts that are used take memory. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LEAF_ENTRIES = 1 << 16, LEAVES = 1 << 16 };

/* Zero one to start. It stays out of the heap, which belongs to the kernel that is modelled. */
struct line_table {
    uint32_t **leaves;
    uint64_t mapped_bytes;
    bool is_out_of_memory;
    uint32_t spare; /* stands in for entries that there is no memory for */
};

uint32_t *ms__line_table_grow(struct line_table *table, uint32_t index);

static inline uint32_t *line_entry(struct line_table *table, uint32_t index)
{
    uint32_t *leaf = table->leaves ? table->leaves[index / LEAF_ENTRIES] : NULL;
    return leaf ? &leaf[index % LEAF_ENTRIES] : ms__line_table_grow(table, index);
}

void ms__line_table_free(struct line_table *table);

/* Zeroed memory outside the heap, or NULL. Free it with munmap(). */
void *ms__map_zeros(size_t bytes);
