/*
 * Runs a job. Neighbours come and go over seconds, so a point's samples are spread over rounds of
 * the whole job and not taken back to back. The model and single-stepping follow.
 */
#include "base/array.h"
#include "harness/schedule.h"
#include "harness/visit.h"

#include <stdlib.h>
#include <string.h>

/* How far the arenas together may exceed the largest footprint before idle memory is given back. */
enum { SLACK_BYTES = 16 << 20 };

/* For the progress estimate: a visit costs about as much again for each such amount of memory. */
enum { BYTES_PER_EFFORT = 4 << 20, MODEL_EFFORT = 4, STEP_EFFORT = 200 };

enum { STAGE_MODEL = ROUNDS, STAGE_STEP, STAGES };

struct runner {
    struct job *job;
    struct meter meter;
    struct ms_trace model;
    double effort_done, effort_total;
};

/* The survey models what it can in little time. Asked by name, the model answers for every point.
 */
static bool wants_model(const struct job *job, const struct sweep *sweep, const struct point *point)
{
    if (job->request.model)
        return true;
    return job->request.kernel_count == 0 && sweep->is_traced && sweep->threads == 1 &&
           (sweep->kernel->properties[MS_SIZE_MEANS] || powerof2(point->size)) &&
           point->bytes <= 2 * ms__machine_last_cache_bytes(&job->pmu.machine);
}

/* Roughly how long a stage spends on a point; 0 if it passes it by. */
static double effort(const struct job *job, const struct sweep *sweep, const struct point *point,
                     unsigned stage)
{
    double visit = 1 + (double)point->bytes / BYTES_PER_EFFORT;
    if (point->outcome.status != STATUS_OK)
        return 0;
    if (stage == STAGE_MODEL)
        return wants_model(job, sweep, point) ? MODEL_EFFORT + visit : 0;
    if (stage == STAGE_STEP)
        return !job->request.step ? 0 : point->steps <= STEP_BUDGET ? STEP_EFFORT : 1;
    return ms__samples_in_round(job, sweep, point, stage) > 0 ? visit + sweep->threads - 1 : 0;
}

static size_t bytes_needed(struct job *job, const struct sweep *sweep, const struct point *point,
                           unsigned index)
{
    unsigned thread = index / 2;
    return thread < sweep->threads && arena_of(job, sweep, thread) == &job->arenas[index]
               ? (size_t)point->arena_bytes
               : 0;
}

/* Keeps the arenas together no larger than the job's largest footprint. */
static void make_room(struct job *job, const struct sweep *sweep, const struct point *point)
{
    uint64_t total = 0;
    for (unsigned i = 0; i < 2 * job->most_threads; i++)
        total += MAX(job->arenas[i].resident, bytes_needed(job, sweep, point, i));
    for (unsigned i = 0; total > job->largest_bytes + SLACK_BYTES && i < 2 * job->most_threads; i++)
        ms__arena_trim(&job->arenas[i], bytes_needed(job, sweep, point, i));
}

/* Under a limit on address space, even unused room counts, so each sweep maps only its own. */
static void fit_arenas_to(struct job *job, const struct sweep *sweep)
{
    size_t capacity = 0;
    for (size_t i = 0; i < sweep->point_count; i++)
        if (sweep->points[i].outcome.status == STATUS_OK)
            capacity = MAX(capacity, (size_t)sweep->points[i].arena_bytes);
    for (unsigned i = 0; i < 2 * job->most_threads; i++) {
        ms__arena_release(&job->arenas[i]);
        job->arenas[i].capacity = capacity;
    }
}

static bool time_point(struct runner *runner, const struct visit *visit, unsigned round,
                       struct error *error)
{
    struct job *job = runner->job;
    struct point *point = visit->point;
    if (!point->tallies)
        point->tallies = calloc(metric_count(visit->sweep), sizeof *point->tallies);
    if (!point->tallies)
        return FAIL_NO_MEMORY(error);
    if (!ms__visit_timed(visit, round, ms__samples_in_round(job, visit->sweep, point, round),
                         &runner->meter, error))
        return false;
    for (unsigned thread = 0; point->arena_bytes > 0 && thread < visit->sweep->threads; thread++) {
        const char *pages = arena_of(job, visit->sweep, thread)->pages;
        point->pages = !*point->pages || strcmp(point->pages, pages) == 0 ? pages : "mixed";
    }
    return true;
}

static bool model_point(struct runner *runner, const struct visit *visit, struct error *error)
{
    const struct geometry *geometry = &runner->job->geometry;
    struct modelled *modelled = &visit->point->modelled;
    if (!visit->sweep->is_traced)
        ms__outcome_set(&modelled->outcome, STATUS_SKIPPED, NULL,
                        "the model does not cover this kernel");
    else if (visit->sweep->threads > 1)
        ms__outcome_set(&modelled->outcome, STATUS_SKIPPED, NULL,
                        "the model covers one thread only");
    else if (geometry->levels == 0)
        ms__outcome_set(&modelled->outcome, STATUS_SKIPPED, "give them with --model-caches",
                        "this machine's cache sizes are unknown");
    else
        return (runner->model.levels > 0 || ms__model_open(&runner->model, geometry, error)) &&
               ms__visit_modelled(visit, &runner->model, error);
    modelled->was_tried = true;
    return true;
}

static bool step_point(const struct visit *visit, struct error *error)
{
    if (visit->sweep->threads == 1)
        return ms__visit_stepped(visit, error);
    visit->point->stepped.was_tried = true;
    ms__outcome_set(&visit->point->stepped.outcome, STATUS_SKIPPED, NULL,
                    "single-stepping covers one thread only");
    return true;
}

static bool run_sweep(struct runner *runner, const struct sweep *sweep, unsigned stage,
                      struct error *error)
{
    struct job *job = runner->job;
    const struct request *request = &job->request;
    struct visit visit = {.job = job, .sweep = sweep};
    if (job->is_cramped && job->sweep_count > 1)
        fit_arenas_to(job, sweep);
    for (size_t i = 0; i < sweep->point_count && !*request->stop; i++) {
        visit.point = &sweep->points[i];
        double cost = effort(job, sweep, visit.point, stage);
        if (cost == 0)
            continue;
        if (request->progress)
            request->progress(request->progress_context, runner->effort_done / runner->effort_total,
                              sweep->kernel->name);
        make_room(job, sweep, visit.point);
        memset(job->shared, 0, MS_SHARED_BYTES);
        if (!(stage == STAGE_MODEL  ? model_point(runner, &visit, error)
              : stage == STAGE_STEP ? step_point(&visit, error)
                                    : time_point(runner, &visit, stage, error))) {
            ms__outcome_set(&visit.point->outcome, STATUS_SKIPPED, NULL, "the run failed here");
            return false;
        }
        visit.previous_size = visit.point->size;
        runner->effort_done += cost;
    }
    return true;
}

bool ms__job_run(struct job *job, struct error *error)
{
    struct runner runner = {.job = job};
    ms__schedule(job);
    const struct sweep *end = job->sweeps + job->sweep_count;
    for (unsigned stage = 0; stage < STAGES; stage++)
        for (const struct sweep *sweep = job->sweeps; sweep < end; sweep++)
            for (size_t i = 0; i < sweep->point_count; i++)
                runner.effort_total += effort(job, sweep, &sweep->points[i], stage);

    bool ok = true;
    for (unsigned stage = 0; stage < STAGES; stage++)
        for (const struct sweep *sweep = job->sweeps; ok && sweep < end; sweep++)
            ok = run_sweep(&runner, sweep, stage, error);
    ms__meter_close(&runner.meter);
    ms__model_close(&runner.model);
    for (size_t i = 0; i < COUNT_OF(job->arenas); i++)
        ms__arena_release(&job->arenas[i]);
    job->is_complete = ok && !*job->request.stop;
    return ok;
}
