/* Dependent register adds take one cycle each, which gives the core clock with no PMU. */
#pragma once

#include "support/common.h"

enum { ADDS_PER_STEP = 64 };

/* Says whether the sum is right. Recent cores fold constant adds away, so the addend is hidden. */
static inline bool add_in_chain(uint64_t steps)
{
    uintptr_t sum = 0, addend = 3;
    __asm__("" : "+r"(addend));
    for (uint64_t step = 0; step < steps; step++) {
#pragma GCC unroll 64
        for (int i = 0; i < ADDS_PER_STEP; i++) {
            sum += addend;
            __asm__ volatile("" : "+r"(sum));
        }
    }
    return sum == (uintptr_t)steps * ADDS_PER_STEP * 3;
}
