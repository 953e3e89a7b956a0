/*
 * A barrier that spins, so that threads leave it together, and that can be broken, so that one
 * thread's failure never strands the others. pthread_barrier_t does neither.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

struct barrier {
    unsigned threads;
    atomic_uint waiting, generation;
    atomic_bool is_broken;
};

/* False if the barrier was broken before every thread arrived. */
bool ms__barrier_wait(struct barrier *barrier);

/* True for the first caller only. */
bool ms__barrier_break(struct barrier *barrier);
