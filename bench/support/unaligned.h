/* Exactly one load or store of 1, 2, 4 or 8 bytes, at any address. */
#pragma once

#include "support/common.h"

/* Elsewhere a compiler may make several accesses of one, and the bytes may be in another order. */
#if defined(__x86_64__) || defined(__AARCH64EL__)
#define HAS_UNALIGNED_ACCESS 1
#else
#define HAS_UNALIGNED_ACCESS 0
#endif

enum { ACCESSES_PER_STEP = 16, MOST_OFFSET = 65536 };

typedef uint16_t unaligned_16 __attribute__((aligned(1), may_alias));
typedef uint32_t unaligned_32 __attribute__((aligned(1), may_alias));
typedef uint64_t unaligned_64 __attribute__((aligned(1), may_alias));

MS_INLINE uint64_t load_at(const volatile void *at, size_t bytes)
{
    return bytes == 1   ? *(const volatile uint8_t *)at
           : bytes == 2 ? *(const volatile unaligned_16 *)at
           : bytes == 4 ? *(const volatile unaligned_32 *)at
                        : *(const volatile unaligned_64 *)at;
}

MS_INLINE void store_at(volatile void *at, size_t bytes, uint64_t value)
{
    if (bytes == 1)
        *(volatile uint8_t *)at = (uint8_t)value;
    else if (bytes == 2)
        *(volatile unaligned_16 *)at = (uint16_t)value;
    else if (bytes == 4)
        *(volatile unaligned_32 *)at = (uint32_t)value;
    else
        *(volatile unaligned_64 *)at = value;
}
