/* What it costs when cores want the same cache line. */
#include "kernels.h"

#include <stdatomic.h>

/*
 * Each thread adds to a counter of its own, `size` bytes from the next. The time drops once no two
 * share a line. The adds are atomic, or the store buffer would hide most of the cost.
 */
static void false_sharing(ms_state *state, void *arg)
{
    (void)arg;
    uint64_t distance = ms_size(state);
    char *shared = ms_shared(state);
    if (distance % sizeof(atomic_uint) != 0 || distance > MS_SHARED_BYTES / ms_threads(state)) {
        ms_fail(state, "the distance must be a multiple of %zu bytes, and at most %u on %u threads",
                sizeof(atomic_uint), MS_SHARED_BYTES / ms_threads(state), ms_threads(state));
        return;
    }
    if (!shared)
        return;
    atomic_uint *counter = (void *)(shared + distance * ms_thread(state));
    unsigned done = 0;
    for (uint64_t steps; (steps = ms_next(state)) != 0;)
        for (done += (unsigned)steps; steps > 0; steps--)
            atomic_fetch_add_explicit(counter, 1, memory_order_relaxed);
    if (*counter != done)
        ms_fail(state, "an update was lost");
}

/* Two threads pass one line back and forth. Partners that share a cache answer sooner. */
static void ping_pong(ms_state *state, void *arg)
{
    (void)arg;
    atomic_uint *ball = ms_shared(state);
    if (!ball)
        return;
    unsigned turn = ms_thread(state), done = 0;
    for (uint64_t steps; (steps = ms_next(state)) != 0;)
        for (done += (unsigned)steps; steps > 0; steps--, turn += 2) {
            while (atomic_load_explicit(ball, memory_order_acquire) != turn)
                continue;
            atomic_store_explicit(ball, turn + 1, memory_order_release);
        }
    if (*ball != 2 * done)
        ms_fail(state, "a round trip was lost");
}

void add_contention_kernels(ms_suite *suite)
{
    ms_kernel *kernel = ms_add(suite, "false-sharing", false_sharing, NULL, 0);
    ms_set(kernel, MS_ABOUT, "threads' own counters, close together");
    ms_set(kernel, MS_SIZE_MEANS, "bytes apart");
    ms_set(kernel, MS_PER, "update");
    ms_set(kernel, MS_SIZES, "8,16,32,48,56,64,96,120,128,256");
    ms_set(kernel, MS_THREADS, "2");

    kernel = ms_add(suite, "ping-pong", ping_pong, NULL, MS_PAIRED);
    ms_set(kernel, MS_ABOUT, "core-to-core latency");
    ms_set(kernel, MS_SIZE_MEANS, "partner CPU");
    ms_set(kernel, MS_PER, "round trip");
}
