/*
 * The threads that help the calling one. They sleep between visits and keep their counters open,
 * because starting a thread and opening a group can take longer than a visit's samples.
 */
#pragma once

#include "base/lists.h"
#include "counters/meter.h"

#include <stdatomic.h>

struct worker;

/* Zero it to start. */
struct workers {
    atomic_uint count;
    struct worker *at[MAX_IDS];
};

typedef void work_fn(void *context, struct meter *meter);

/* Starts a worker's thread, unless it has one. Returns 0 or an errno. */
int ms__worker_start(struct workers *workers, size_t index);

/* Has a worker move to a CPU, if it can, and call `work` there. Await it before the next. */
void ms__worker_begin(struct workers *workers, size_t index, uint16_t cpu, work_fn *work,
                      void *context);
void ms__worker_await(struct workers *workers, size_t index);

void ms__workers_end(struct workers *workers);
