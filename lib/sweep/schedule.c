#include "sweep/schedule.h"

#include "base/array.h"

enum { SMALL_BYTES = 4 << 20, LARGE_VISITS = 3 };

static bool is_large(const struct sweep *sweep, const struct point *point)
{
    return sweep->visits == 0 && (total_bytes(point) > SMALL_BYTES || point->has_fixture);
}

/* Sweeps that differ only in their pages are the two sides of a ratio, so they take turns. */
static unsigned kind_of(const struct sweep *sweep)
{
    const struct setup *setup = &sweep->setup;
    bool is_huge = setup->wants_huge && !sweeps_pages(setup);
    return (is_huge ? 2U : 0U) + (setup->threads > 1);
}

/*
 * Going from small pages to huge, or from one thread to several, means faulting memory in again.
 * So each such kind of sweep gets its own part of the rounds for its large points.
 */
void ms__schedule(struct job *job)
{
    unsigned kinds = 0;
    for (size_t i = 0; i < job->sweep_count; i++) {
        const struct sweep *sweep = job->sweeps[i];
        for (size_t at = 0; at < sweep->point_count; at++)
            kinds |= is_large(sweep, &sweep->points[at]) ? 1U << kind_of(sweep) : 0;
    }
    unsigned rounds_each = ROUNDS / (unsigned)MAX(__builtin_popcount(kinds), 1);
    for (size_t i = 0; i < job->sweep_count; i++) {
        struct sweep *sweep = job->sweeps[i];
        unsigned earlier_kinds = (unsigned)__builtin_popcount(kinds & ((1U << kind_of(sweep)) - 1));
        sweep->first_large_round = earlier_kinds * rounds_each;
        sweep->large_round_gap = rounds_each / LARGE_VISITS;
    }
}

static unsigned most_visits(const struct job *job, const struct sweep *sweep)
{
    /* A kernel starts afresh at each visit, so a short one might never come to its first burst. */
    if (!has_even_work(&sweep->setup))
        return LARGE_VISITS;
    /* The harness's warm-up takes longer than a sample, so a brisk job pays for half as many. */
    bool warms_itself = sweep->setup.kernel->flags & MS_WARMS_ITSELF;
    return job->request.method.is_brisk && !warms_itself ? ROUNDS / 2 : ROUNDS;
}

unsigned ms__samples_in_round(const struct job *job, const struct sweep *sweep,
                              const struct point *point, unsigned round)
{
    unsigned samples = job->request.method.samples, visits = MIN(samples, most_visits(job, sweep)),
             first = 0, gap = ROUNDS / visits;
    if (sweep->visits > 0) {
        visits = MIN(samples, sweep->visits);
        gap = ROUNDS / visits;
        first = gap - 1;
    } else if (is_large(sweep, point)) {
        visits = MIN(visits, LARGE_VISITS);
        first = sweep->first_large_round;
        gap = sweep->large_round_gap;
    }
    unsigned visit = (round - first) / gap;
    if (round < first || (round - first) % gap != 0 || visit >= visits)
        return 0;
    return samples / visits + (visit < samples % visits);
}
