/* One event: its name, its code, and whether it counts here. */
#pragma once

#include "base/status.h"
#include "counters/pmu.h"

enum { MAX_EVENT_NAME = 112 };

/* Counts that getrusage() has too. */
enum usage {
    USAGE_NONE,
    USAGE_FAULTS,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_SWITCHES,
    USAGES
};

/* Whether something is counted and, if not, the cause and any remedy. */
struct outcome {
    enum status status;
    char cause[112];
    const char *remedy; /* may be NULL */
};

struct event {
    char name[MAX_EVENT_NAME];      /* as asked for, in perf's letter case */
    char canonical[MAX_EVENT_NAME]; /* the same for all its aliases */
    const char *denominator;        /* the event it is naturally divided by, or NULL */
    uint32_t type;
    uint64_t config[3];
    enum usage usage;
    bool uses_counter;    /* it takes one of the core PMU's counters */
    bool includes_kernel; /* it cannot be counted in user mode alone */
    bool always_advances; /* any running code moves it, so 0 means it is broken */
    bool stays_at_zero;   /* and it was found to be */
    bool from_usage;      /* it is read from getrusage(), not from perf */
    struct outcome outcome;
};

static inline enum source event_source(const struct event *event)
{
    return event->type == PERF_TYPE_SOFTWARE ? SOURCE_OS : SOURCE_PMU;
}

static inline bool event_counts(const struct event *event)
{
    return event->outcome.status == STATUS_OK;
}

PRINTF_LIKE(4)
void ms__outcome_set(struct outcome *outcome, enum status status, const char *remedy,
                     const char *format, ...);

/* A generic, cache, raw or `issued` event, by any of perf's names and in any case. */
bool ms__event_by_name(const struct pmu *pmu, const char *name, struct event *event);

/* The canonical names of all events that have one, from index 0 until it returns false. */
bool ms__event_name_at(size_t index, char name[MAX_EVENT_NAME]);

/* "pmu/name/" or "pmu/event=0x04,umask=0x40/", as sysfs describes them. */
bool ms__event_from_sysfs(const struct pmu *pmu, const char *name, struct event *event,
                          struct error *error);
