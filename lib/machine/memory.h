/* How much memory this process can have, and in what pages. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct memory_limit {
    uint64_t bytes;
    const char *cause; /* the tightest limit, in words */
};

/* The least of free memory, the room left in each enclosing cgroup, and the process's rlimits. */
struct memory_limit ms__memory_available(const char *root);

uint64_t ms__huge_page_bytes(void);

/* How many bytes of the mapping that holds `address` are in transparent huge pages. */
uint64_t ms__huge_bytes_at(const void *address);
