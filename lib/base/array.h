/* Small helpers for arrays. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/param.h> /* MIN and MAX */

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns `items`, moved if need be, with room for element `count`; NULL leaves it untouched. */
void *ms__grow(void *items, size_t count, size_t *capacity, size_t item_bytes);
