/* A job: everything that one `run` measures. It is laid out and checked before anything runs. */
#pragma once

#include "base/lists.h"
#include "counters/model.h"
#include "counters/plan.h"
#include "harness/arena.h"
#include "harness/suite.h"
#include "harness/tally.h"

#include <stdatomic.h>

enum { DEFAULT_SAMPLES = 12, MAX_SAMPLES = 100000, MAX_THREADS = 1024, MAX_OVERSUBSCRIBED = 256 };

/* What the user asked for. Text is NULL where the defaults apply. */
struct request {
    const ms_suite *suite;
    const ms_kernel *kernels[MAX_KERNELS];
    size_t kernel_count; /* 0 asks for the survey */
    const char *sizes, *threads, *cpus, *events, *pages, *model_caches;
    unsigned samples;
    uint32_t seed;
    bool model, step;

    const struct perf_calls *calls;
    const char *root;
    const atomic_int *stop; /* becomes non-zero to end the job early */
    FILE *sample_log;       /* gets each sample's deltas, unless NULL */
    void (*progress)(void *context, double share_done, const char *kernel); /* may be NULL */
    void *progress_context;
};

/* A point's tallies: these, then one for each event, then one for each ratio. */
enum metric {
    METRIC_NS,
    METRIC_BANDWIDTH,
    METRIC_WORK_NS,
    METRIC_OVERHEAD_NS,
    METRIC_OVERHEAD_SHARE,
    METRIC_DISTURBED_NS,
    METRIC_WORK_CYCLES,
    METRIC_OVERHEAD_CYCLES,
    FIXED_METRICS
};

/* Figures found apart from sampling. They exist only if `was_tried` and the outcome is ok. */
struct modelled {
    bool was_tried;
    struct outcome outcome;
    struct model_counts counts;
    double ops;
    uint64_t page_bytes;
};

struct stepped {
    bool was_tried;
    struct outcome outcome;
    double instructions_per_op;
};

struct point {
    uint64_t size;
    uint64_t bytes, arena_bytes; /* for one thread: as asked for, and in whole pages */
    uint64_t ops, steps;         /* in one thread's execution */
    struct outcome outcome;      /* not ok if the point is left out */
    const char *pages;
    char note[96];
    uint64_t slice_steps;  /* as the last visit left it calibrated */
    struct tally *tallies; /* NULL until it is visited */
    struct modelled modelled;
    struct stepped stepped;
};

/* One kernel at one thread count, over ascending sizes. */
struct sweep {
    const ms_kernel *kernel;
    unsigned threads;
    bool wants_huge;
    bool is_traced;
    unsigned first_large_round, large_round_gap;
    const struct plan *plan;
    struct point *points;
    size_t point_count;
};

struct job {
    struct request request;
    struct ids allowed; /* the affinity mask, which is put back afterwards */
    struct ids cpus;    /* for thread 0, 1, 2...; more threads wrap round */
    struct pmu pmu;
    struct geometry geometry;
    struct plan *plans[MAX_KERNELS + 1]; /* the common one first */
    size_t plan_count;
    struct sweep *sweeps;
    size_t sweep_count, sweep_capacity;
    uint64_t largest_bytes; /* of any point, over all its threads */
    bool is_complete;       /* it ran to its end */
    bool is_cramped;        /* the arenas cannot all be mapped at once */
    unsigned most_threads;
    struct arena arenas[2 * MAX_THREADS]; /* see arena_of() */
    void *shared;
};

static inline size_t metric_count(const struct sweep *sweep)
{
    return FIXED_METRICS + sweep->plan->selection.event_count + sweep->plan->selection.ratio_count;
}

/* Each thread has an arena of small pages and one of huge. */
static inline struct arena *arena_of(struct job *job, const struct sweep *sweep, unsigned thread)
{
    return &job->arenas[2 * thread + sweep->wants_huge];
}

/* How many threads' operations are counted. */
static inline unsigned working_threads(const struct sweep *sweep)
{
    return sweep->kernel->flags & MS_PAIRED ? 1 : sweep->threads;
}

/* Checks the request, pins the calling thread and plans the counters. NULL means refused. */
struct job *ms__job_new(const struct request *request, struct error *error);

/* Lays out the sweeps of a job that has its CPUs and its common plan. */
bool ms__job_lay_out(struct job *job, struct error *error);

/* Measures. Being stopped early is no failure. */
bool ms__job_run(struct job *job, struct error *error);

/* Adds a row for each figure, measured or not, of each point that was reached. */
bool ms__job_rows(struct job *job, struct results *results, struct run *run);

void ms__job_free(struct job *job);
