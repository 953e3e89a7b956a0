/* One event: its name, its code, and whether it counts here. */
#pragma once

#include "base/status.h"
#include "base/words.h"
#include "counters/vendor.h"

enum { MAX_EVENT_NAME = 112 };

/* The warning for an event that has no known trigger, and was never seen above 0. */
#define NEVER_MOVED "it has only ever counted 0; check its code, which a hypervisor may also filter"

/* Counts that getrusage() has too. */
enum usage {
    USAGE_NONE,
    USAGE_FAULTS,
    USAGE_MINOR_FAULTS,
    USAGE_MAJOR_FAULTS,
    USAGE_SWITCHES,
    USAGES
};

/* What is sure to move an event that works. One that it leaves at 0 is broken or filtered. */
enum trigger {
    TRIGGER_UNKNOWN,
    TRIGGER_ANY_CODE,
    TRIGGER_MISSES, /* of the core's caches, TLBs and branch predictor */
    TRIGGER_MEMORY, /* misses of the last cache too */
    TRIGGER_FAULT,
};

/* Whether something is counted and, if not, the cause and any remedy. */
struct outcome {
    enum status status;
    char cause[176];
    const char *remedy; /* may be NULL */
};

/* The cause and the remedy for an event that would count, were there a descriptor to open it. */
extern const struct outcome ms__out_of_descriptors;

struct event {
    char name[MAX_EVENT_NAME];      /* as asked for, in perf's letter case */
    char canonical[MAX_EVENT_NAME]; /* the same for all its aliases */
    const char *denominator;        /* the event it is naturally divided by, or NULL */
    uint32_t type;
    uint64_t config[3];
    enum usage usage;
    enum trigger trigger;
    enum vendor_event vendor_event; /* its column in the vendors' table */
    bool has_vendor_code;           /* `config` comes from there, and is 0 if the core is unknown */
    bool uses_counter;              /* it takes one of the core PMU's counters */
    bool includes_kernel;           /* it cannot be counted in user mode alone */
    bool stays_at_zero;             /* the probe could not move it */
    bool fails_elsewhere;           /* another kind of core cannot open it */
    bool from_usage;                /* it is read from getrusage(), not from perf */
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

/* Whether the kernel chooses its code. */
static inline bool event_is_generic(const struct event *event)
{
    return event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
}

PRINTF_LIKE(4)
void ms__outcome_set(struct outcome *outcome, enum status status, const char *remedy,
                     const char *format, ...);

/* Gives the event the vendor's code for this PMU's core. */
void ms__event_use_vendor_code(const struct pmu *pmu, struct event *event);

/* The same, but only where that code is better than the kernel's for a generic name. */
void ms__event_prefer_vendor_code(const struct pmu *pmu, struct event *event);

/* "r10d1", or "generic" if the kernel chooses the code. "" if the core PMU has no code for it. */
struct word ms__event_code_text(const struct event *event);

/* A generic, cache, vendor's or raw event, by any of perf's names and in any case. */
bool ms__event_by_name(const struct pmu *pmu, const char *name, struct event *event);

/* The canonical names of all events that have one, from index 0 until it returns false. */
bool ms__event_name_at(size_t index, char name[MAX_EVENT_NAME]);

/* Whether sysfs lists this name among the core PMU's events. */
bool ms__event_is_in_sysfs(const struct pmu *pmu, const char *name);

/* Advice to add to the error for an unknown name that may be from perf's own tables, or "". */
const char *ms__event_name_advice(const char *name);

/* A name that sysfs lists, "pmu/name/" or "pmu/event=0x04,umask=0x40/", as sysfs describes them. */
bool ms__event_from_sysfs(const struct pmu *pmu, const char *name, struct event *event,
                          struct error *error);
