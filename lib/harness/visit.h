/* The three ways of running a point. Each leaves its figures in the point. */
#pragma once

#include "counters/meter.h"
#include "harness/job.h"

struct visit {
    struct job *job;
    const struct sweep *sweep;
    struct point *point;
    uint64_t previous_size; /* as ms_previous_size() gives it */
};

/* Takes `samples` timed samples in each pass. `meter` is the calling thread's, and stays open. */
bool ms__visit_timed(const struct visit *visit, unsigned round, unsigned samples,
                     struct meter *meter, struct error *error);

bool ms__visit_modelled(const struct visit *visit, struct ms_trace *model, struct error *error);

enum { STEP_BUDGET = 200000 };

bool ms__visit_stepped(const struct visit *visit, struct error *error);
