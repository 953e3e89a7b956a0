/*
 * Counts a point's instructions by single-stepping half an execution and a whole one, each in a
 * fork made at the same moment. Everything but the second half cancels in the difference.
 */
#include "base/array.h"
#include "counters/step.h"
#include "harness/state.h"
#include "harness/visit.h"

struct driver {
    struct point *point;
    bool is_child;
};

static void skip(struct stepped *stepped)
{
    stepped->was_tried = true;
    ms__outcome_set(&stepped->outcome, STATUS_SKIPPED, "use a smaller size",
                    "beyond the budget of %d single steps", STEP_BUDGET);
}

/* Returns the steps to run in each copy, and 0 in the original once both are counted. */
__attribute__((noinline)) static uint64_t count_in_copies(const ms_state *state,
                                                          struct point *point)
{
    struct stepped *stepped = &point->stepped;
    const uint64_t steps[2] = {MAX(point->steps / 2, 1), MAX(point->steps, 2)};
    uint64_t instructions[2];
    for (uint64_t i = 0; i < 2; i++) {
        struct error cause;
        uint64_t budget = STEP_BUDGET * (i + 1) / 3;
        enum step_result result =
            ms__step_fork(&budget, state->job->request.stop, &instructions[i], &cause);
        if (result == STEP_IN_CHILD)
            return steps[i];
        if (result == STEP_OVER_BUDGET)
            skip(stepped);
        else if (result != STEP_COUNTED)
            ms__outcome_set(
                &stepped->outcome, result == STEP_DENIED ? STATUS_DENIED : STATUS_UNSUPPORTED,
                "it needs ptrace, which debuggers, emulators and some sandboxes withhold", "%s",
                cause.text);
        stepped->was_tried = !*state->job->request.stop;
        if (result != STEP_COUNTED)
            return 0;
    }
    double ops = (double)(steps[1] - steps[0]) * (double)point->ops / (double)point->steps;
    stepped->instructions_per_op = ((double)instructions[1] - (double)instructions[0]) / ops;
    return 0;
}

/* Both copies start counting at this one place, so that they run the very same overhead. */
static uint64_t next_fork(ms_state *state)
{
    struct driver *driver = state->driver;
    if (driver->is_child)
        ms__step_finish();
    uint64_t steps = count_in_copies(state, driver->point);
    driver->is_child = steps != 0;
    if (driver->is_child)
        ms__step_begin();
    return steps;
}

/* Every step is an instruction at least, and more work than a skipped point's is skipped too. */
static bool is_clearly_over_budget(const struct visit *visit)
{
    const struct point *point = visit->point;
    return point->steps > STEP_BUDGET ||
           (point > visit->sweep->points && point[-1].stepped.outcome.status == STATUS_SKIPPED &&
            point->ops >= point[-1].ops);
}

bool ms__visit_stepped(const struct visit *visit, struct error *error)
{
    if (is_clearly_over_budget(visit)) {
        skip(&visit->point->stepped);
        return true;
    }
    struct driver driver = {.point = visit->point};
    ms_state state = ms__state_new(visit->job, visit->sweep, visit->point->size, 0, 0);
    state.next = next_fork;
    state.driver = &driver;
    bool ok = ms__state_lend(&state, arena_of(visit->job, visit->sweep, 0), visit->point, error) &&
              ms__state_call(&state, error);
    /* A copy whose kernel left its loop early must not go on to run the rest of the program. */
    if (driver.is_child)
        __builtin_trap();
    return ok;
}
