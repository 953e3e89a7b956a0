/* One call of a kernel on one thread. A driver stands behind ms_next() and decides what it is for.
 */
#pragma once

#include "harness/job.h"

struct ms_state {
    const struct job *job;
    const struct sweep *sweep;
    uint64_t size, previous_size;
    unsigned thread;
    uint64_t random;

    uint64_t (*next)(ms_state *state);
    void (*mark_useful)(ms_state *state, bool begins); /* may be NULL */
    void *driver;
    ms_trace *trace;
    bool is_finished; /* ms_next() has returned 0 */

    const struct point *declared; /* NULL, like `memory`, while the kernel is declaring its needs */
    char *memory;

    /* What the kernel has said. */
    uint64_t ops, steps, bytes, arena_bytes;
    bool asked_for_trace;
    char note[96];
    struct error failure;
};

/* A state with no driver and no memory. Each round shuffles differently. */
ms_state ms__state_new(const struct job *job, const struct sweep *sweep, uint64_t size,
                       unsigned thread, unsigned round);

/* Gives the state its thread's arena, fitted to the point. */
bool ms__state_lend(ms_state *state, struct arena *arena, const struct point *point,
                    struct error *error);

/* Calls the kernel. An error names the kernel and the size. */
bool ms__state_call(ms_state *state, struct error *error);

/* Calls the kernel with no memory and no work, to learn the point's footprint and operations. */
bool ms__kernel_declare(const struct job *job, struct sweep *sweep, struct point *point,
                        struct error *error);
