#include "table/pool.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Open addressing with FNV-1a. The capacity is a power of two. */
static char **find_slot(const struct pool *pool, const char *text)
{
    uint32_t hash = 2166136261U;
    for (const char *at = text; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 16777619U;
    for (size_t i = hash;; i++) {
        char **slot = &pool->slots[i & (pool->capacity - 1)];
        if (!*slot || strcmp(*slot, text) == 0)
            return slot;
    }
}

static bool enlarge(struct pool *pool)
{
    struct pool larger = {.count = pool->count,
                          .capacity = pool->capacity ? pool->capacity * 2 : 256};
    larger.slots = calloc(larger.capacity, sizeof *larger.slots);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < pool->capacity; i++)
        if (pool->slots[i])
            *find_slot(&larger, pool->slots[i]) = pool->slots[i];
    free(pool->slots);
    *pool = larger;
    return true;
}

const char *ms__pool_keep(struct pool *pool, const char *text)
{
    if (pool->count * 2 >= pool->capacity && !enlarge(pool))
        return NULL;
    char **slot = find_slot(pool, text);
    if (!*slot) {
        *slot = strdup(text);
        pool->count++;
    }
    return *slot;
}

void ms__pool_free(struct pool *pool)
{
    for (size_t i = 0; i < pool->capacity; i++)
        free(pool->slots[i]);
    free(pool->slots);
    *pool = (struct pool){0};
}
