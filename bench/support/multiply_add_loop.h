/*
 * Included by multiply_add.c once for each width, with these defined:
 *   LOOP(name)              a name made unique to the width
 *   TARGET                  the attribute that enables it
 *   REGISTER_BYTES          the size of its registers
 *   OF_SINGLES, OF_DOUBLES  its two instructions
 */

/* As assembly, no multiply-add can be dropped, merged or vectorised. */
TARGET MS_INLINE void LOOP(body)(struct chains *chains, uint64_t steps, size_t count,
                                 bool is_single)
{
    typedef double vector __attribute__((vector_size(REGISTER_BYTES), aligned(8), may_alias));
    vector sums[MOST_CHAINS], left = *(vector *)&chains->left, right = *(vector *)&chains->right;
#pragma GCC unroll 24
    for (size_t i = 0; i < count; i++)
        sums[i] = *(vector *)&chains->sums[i];
    for (; steps > 0; steps--) {
#pragma GCC unroll 96
        for (size_t i = 0; i < TURNS_PER_STEP * count; i++) {
            if (is_single)
                __asm__ volatile(OF_SINGLES
                                 : "+" REGISTER(sums[i % count])
                                 : REGISTER(left), REGISTER(right));
            else
                __asm__ volatile(OF_DOUBLES
                                 : "+" REGISTER(sums[i % count])
                                 : REGISTER(left), REGISTER(right));
        }
    }
#pragma GCC unroll 24
    for (size_t i = 0; i < count; i++)
        *(vector *)&chains->sums[i] = sums[i];
}

TARGET static bool LOOP(run)(struct chains *chains, uint64_t steps)
{
#define CASE(count)                                                                                \
    case count:                                                                                    \
        if (chains->is_single)                                                                     \
            LOOP(body)(chains, steps, count, true);                                                \
        else                                                                                       \
            LOOP(body)(chains, steps, count, false);                                               \
        return true;
    switch (chains->count) {
        EACH_CHAIN_COUNT(CASE)
    default:
        return false;
    }
#undef CASE
}

#undef LOOP
#undef TARGET
#undef REGISTER_BYTES
#undef OF_SINGLES
#undef OF_DOUBLES
