#include "harness/fixture.h"

#include "harness/state.h"

/* The rest of the memory is for the points still to come, which may be larger. */
#define MOST_SHARE_KEPT 0.25

void *ms_fixture(ms_state *state, ms_build_fn *build, ms_release_fn *release)
{
    state->asked_for_fixture = true;
    if (!state->next || *state->failure.text)
        return NULL;
    struct fixture *fixture = &state->point->fixtures[state->thread];
    if (!fixture->built)
        *fixture = (struct fixture){build(state, state->point->setup->kernel->arg), release, true};
    if (!fixture->built)
        ms_fail(state, "its fixture could not be built");
    return *state->failure.text ? NULL : fixture->built;
}

void ms__fixtures_trim(const struct harness *harness, struct point *point)
{
    if (!point->fixtures->is_new)
        return;
    point->fixtures->is_new = false;
    double left_bytes = (double)ms__memory_available(harness->method.root).bytes;
    if (left_bytes < (1 - MOST_SHARE_KEPT) * (double)harness->arenas.limit.bytes)
        ms__fixtures_release(point);
}

void ms__fixtures_release(struct point *point)
{
    for (unsigned thread = 0; point->fixtures && thread < point->setup->threads; thread++) {
        struct fixture *fixture = &point->fixtures[thread];
        if (fixture->built && fixture->release)
            fixture->release(fixture->built);
        *fixture = (struct fixture){0};
    }
}
