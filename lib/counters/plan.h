/* Splits a selection into passes that each fit the PMU, so that no count is ever scaled. */
#pragma once

#include "counters/group.h"
#include "counters/selection.h"

enum { NO_PASS = -1 };

/* Indexes into the selection's events, ascending, which puts a hardware event in the lead. */
struct pass {
    size_t count;
    uint16_t events[MAX_GROUP];
};

struct plan {
    struct selection selection;
    size_t pass_count; /* at least 1; a pass may be empty */
    struct pass passes[MAX_EVENTS + MAX_RATIOS];
    /* The pass that gives each figure, or NO_PASS. A denominator may run in several. */
    int event_pass[MAX_EVENTS], ratio_pass[MAX_RATIOS];
};

/* Parses `list`, probes each event and plans the passes. Free the result with free(). */
struct plan *ms__plan_new(const struct pmu *pmu, const char *list, struct error *error);

/* Fills `events` with those of a pass. */
void ms__pass_events(const struct selection *selection, const struct pass *pass,
                     const struct event *events[MAX_GROUP]);

/* Why a ratio has no pass. */
struct outcome ms__ratio_outcome(const struct selection *selection, struct ratio ratio);
