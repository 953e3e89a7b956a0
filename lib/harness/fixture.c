#include "harness/fixture.h"

#include "harness/state.h"

#include <string.h>

static void release_one(struct fixture *fixture)
{
    if (fixture->built && fixture->release)
        fixture->release(fixture->built);
    *fixture = (struct fixture){0};
}

void *ms_fixture(ms_state *state, ms_build_fn *build, ms_release_fn *release)
{
    state->asked_for_fixture = true;
    if (!state->next || *state->failure.text)
        return NULL;
    struct fixture *fixture = &state->point->fixtures[state->thread];
    size_t noted_bytes = strlen(state->note);
    if (fixture->built) {
        APPEND(state->note, "%s", fixture->note);
    } else {
        *fixture =
            (struct fixture){build(state, state->point->setup->kernel->arg), release, true, ""};
        FORMAT(fixture->note, "%s", state->note + noted_bytes);
    }
    if (!fixture->built)
        ms_fail(state, "its fixture could not be built");
    /* A builder that gave up may have left it half built. */
    if (*state->failure.text)
        release_one(fixture);
    return fixture->built;
}

void ms__fixtures_trim(const struct harness *harness, struct point *point)
{
    bool has_new = false;
    for (unsigned thread = 0; thread < point->setup->threads; thread++) {
        has_new |= point->fixtures[thread].is_new;
        point->fixtures[thread].is_new = false;
    }
    if (!has_new)
        return;
    double left_bytes = (double)ms__memory_available(harness->method.root).bytes;
    if (left_bytes < SHARE_LEFT_BY_FIXTURES * (double)harness->arenas.limit.bytes)
        ms__fixtures_release(point);
}

void ms__fixtures_release(struct point *point)
{
    for (unsigned thread = 0; point->fixtures && thread < point->setup->threads; thread++)
        release_one(&point->fixtures[thread]);
}
