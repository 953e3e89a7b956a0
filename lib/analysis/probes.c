#include "analysis/probes.h"

#include "base/array.h"

#include <math.h>

enum { MAX_POINTS = 256 };

double ms__find_cycle_ns(const struct run *run)
{
    struct curve adds = ms__curve_find(run, "add-chain", "ns");
    return adds.count > 0 ? ms__row_best(&adds.rows[adds.count - 1]) : NAN;
}

/*
 * The first point from which the curve stays above `share` of the way from its start to its end.
 * NULL if it rises too little for that to mean anything.
 */
static const struct row *lasting_step(struct curve curve, double share)
{
    if (curve.count < 2)
        return NULL;
    size_t step = curve.count - 1;
    double low = ms__row_best(curve.rows), high = ms__row_best(&curve.rows[step]);
    while (step > 1 && ms__row_best(&curve.rows[step - 1]) >= low + share * (high - low))
        step--;
    return high >= 1.1 * low ? &curve.rows[step] : NULL;
}

double ms__find_line_bytes(const struct run *run)
{
    const struct row *step = lasting_step(ms__curve_find(run, "line-size", "ns"), 0.4);
    return step ? (double)step->size : NAN;
}

/* Policies other than LRU keep some lines past the last way, so the first rise may be small. */
double ms__find_l1_ways(const struct run *run)
{
    const struct row *step = lasting_step(ms__curve_find(run, "associativity", "ns"), 0.2);
    return step && step[-1].size + 1 == step->size ? (double)step[-1].size : NAN;
}

double ms__find_misses_in_flight(const struct run *run)
{
    struct curve chains = ms__curve_find(run, "parallel-misses", "ns");
    if (chains.count < 2 || chains.rows->size != 1)
        return NAN;
    double least_ns = INFINITY;
    for (size_t i = 0; i < chains.count; i++)
        least_ns = fmin(least_ns, ms__row_typical(&chains.rows[i]));
    return ms__row_typical(chains.rows) / least_ns;
}

double ms__find_false_sharing_end(const struct run *run)
{
    struct curve curve = ms__curve_find(run, "false-sharing", "ns");
    if (curve.count < 2)
        return NAN;
    double close_ns = ms__row_typical(curve.rows),
           apart_ns = ms__row_typical(&curve.rows[curve.count - 1]);
    size_t end = curve.count - 1;
    while (end > 1 && ms__row_typical(&curve.rows[end - 1]) < sqrt(close_ns * apart_ns))
        end--;
    return close_ns >= 1.5 * apart_ns ? (double)curve.rows[end].size : NAN;
}

/* The time of a chase over as many lines, packed into few pages. */
static double packed_ns(struct curve chase, double lines)
{
    size_t i = 0;
    while (i + 1 < chase.count && chase.rows[i].ops < lines)
        i++;
    return ms__row_best(&chase.rows[i]);
}

void ms__find_tlb_reach(const struct run *run, double reach_bytes[2])
{
    struct curve spread = ms__curve_find(run, "tlb-reach", "ns"),
                 chase = ms__curve_find(run, "chase", "ns");
    size_t count = MIN(spread.count, MAX_POINTS), step = 0;
    reach_bytes[0] = reach_bytes[1] = NAN;
    if (count == 0 || chase.count == 0 || isnan(spread.rows->ops) || isnan(chase.rows->ops))
        return;
    /* Taking each penalty as the least from there on removes spikes. */
    double penalty_ns[MAX_POINTS];
    for (size_t i = count; i-- > 0;)
        penalty_ns[i] = fmin(ms__row_best(&spread.rows[i]) - packed_ns(chase, spread.rows[i].ops),
                             i + 1 < count ? penalty_ns[i + 1] : INFINITY);

    double threshold_ns = ms__row_best(chase.rows) / 3;
    for (size_t level = 0; level < 2; level++) {
        while (step < count && penalty_ns[step] < threshold_ns)
            step++;
        if (step == 0 || step == count)
            return;
        reach_bytes[level] = (double)spread.rows[step - 1].size;
        /* The next level shows as a clear rise above the penalty once this step is complete. */
        size_t settled = step;
        while (settled + 1 < count && spread.rows[settled].size < 3 * spread.rows[step].size)
            settled++;
        threshold_ns = 3 * penalty_ns[settled];
    }
}
