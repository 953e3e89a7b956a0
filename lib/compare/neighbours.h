/*
 * Processes that run a kernel for ever, one on each of some CPUs. They are stopped and continued by
 * signals, so that they set up only once.
 */
#pragma once

#include "sweep/job.h"

#include <sys/types.h>

/* Zero it to start. */
struct neighbours {
    size_t count;
    pid_t processes[MAX_THREADS];
    struct word size; /* of each one's kernel */
};

/* The request names one kernel, and one size or none. They are stopped when this returns. */
bool ms__neighbours_start(struct neighbours *neighbours, struct request request,
                          const struct ids *cpus, struct error *error);

void ms__neighbours_continue(const struct neighbours *neighbours);

/* Fails if one has ended. */
bool ms__neighbours_stop(const struct neighbours *neighbours, struct error *error);

/* The CPU time that they have had, on average. */
uint64_t ms__neighbours_cpu_ns(const struct neighbours *neighbours);

void ms__neighbours_end(struct neighbours *neighbours);
