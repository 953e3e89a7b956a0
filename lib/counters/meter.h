/* Measures stretches of one thread: the clock, one pass of events, and what the OS did. */
#pragma once

#include "counters/plan.h"

#include <sys/resource.h>

enum { MAX_IDLE_GROUPS = 64 };

/* Zero one to start. */
struct meter {
    unsigned other_threads;  /* how many more meters need file descriptors at the same time */
    const struct pass *pass; /* NULL while closed */
    bool is_broken;          /* the group would not open */
    bool lacks_descriptors;  /* which is why */
    struct group group;
    struct group_reading before;
    struct rusage usage_before;
    uint64_t start_ns;

    /* The groups of earlier passes, disabled. Reopening one can cost a TLB flush on every CPU. */
    size_t idle_count;
    struct idle_group {
        const struct pass *pass;
        struct group group;
    } idle[MAX_IDLE_GROUPS];
};

/* What changed between a start and a stop. */
struct delta {
    uint64_t start_ns, end_ns;
    bool group_ran;         /* if not, `values` means nothing */
    bool lacks_descriptors; /* so the group could not be opened */
    uint64_t counted_ns;    /* for which the group ran */
    uint64_t preemptions;
    uint64_t usage[USAGES];
    uint64_t values[MAX_GROUP]; /* in the order of the pass */
};

/*
 * Switches to this pass, and leaves its group disabled. A group is opened the first time, and kept
 * while there are file descriptors to spare. Each pass must last until the meter is closed.
 */
void ms__meter_open(struct meter *meter, const struct pmu *pmu, const struct selection *selection,
                    const struct pass *pass);
/* Stops counting. Its groups stay open if that leaves enough descriptors for so many more. */
void ms__meter_rest(struct meter *meter, unsigned other_threads);

void ms__meter_close(struct meter *meter);

/* Starting takes two calls, so that threads can line up after the slower one. */
void ms__meter_prepare(struct meter *meter);
void ms__meter_start(struct meter *meter);
void ms__meter_stop(const struct meter *meter, struct delta *delta);

/* Adds counts, and widens the times to cover both. */
void ms__delta_merge(struct delta *sum, const struct delta *delta, size_t count);

/* The place of an event in a pass, or -1. */
int ms__pass_slot(const struct pass *pass, size_t event);

/* One event's count, or NaN if its group did not run throughout. */
double ms__delta_count(const struct delta *delta, const struct selection *selection,
                       const struct pass *pass, size_t event);
