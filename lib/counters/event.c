#include "counters/event.h"

#include "base/array.h"
#include "base/text.h"
#include "counters/vendor.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { ADVANCES = 1, IN_KERNEL = 2 };

struct generic {
    const char *name, *alias;
    uint32_t type, config;
    const char *denominator;
    unsigned traits;
    enum usage usage;
};

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

/* Switches and migrations happen inside the kernel: in user mode alone they silently count 0. */
static const struct generic generics[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "instructions", ADVANCES, USAGE_NONE},
    {"instructions", "", HARDWARE(INSTRUCTIONS), "cycles", ADVANCES, USAGE_NONE},
    {"cache-references", "", HARDWARE(CACHE_REFERENCES), "instructions", 0, USAGE_NONE},
    {"cache-misses", "", HARDWARE(CACHE_MISSES), "cache-references", 0, USAGE_NONE},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "instructions", ADVANCES,
     USAGE_NONE},
    {"branch-misses", "", HARDWARE(BRANCH_MISSES), "branches", 0, USAGE_NONE},
    {"bus-cycles", "", HARDWARE(BUS_CYCLES), "cycles", 0, USAGE_NONE},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND), "cycles",
     0, USAGE_NONE},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND), "cycles", 0,
     USAGE_NONE},
    {"ref-cycles", "", HARDWARE(REF_CPU_CYCLES), "cycles", ADVANCES, USAGE_NONE},
    {"cpu-clock", "", SOFTWARE(CPU_CLOCK), NULL, 0, USAGE_NONE},
    {"task-clock", "", SOFTWARE(TASK_CLOCK), NULL, 0, USAGE_NONE},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), NULL, 0, USAGE_FAULTS},
    {"minor-faults", "", SOFTWARE(PAGE_FAULTS_MIN), NULL, 0, USAGE_MINOR_FAULTS},
    {"major-faults", "", SOFTWARE(PAGE_FAULTS_MAJ), NULL, 0, USAGE_MAJOR_FAULTS},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), NULL, IN_KERNEL, USAGE_SWITCHES},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), NULL, IN_KERNEL, USAGE_NONE},
    {"alignment-faults", "", SOFTWARE(ALIGNMENT_FAULTS), NULL, 0, USAGE_NONE},
    {"emulation-faults", "", SOFTWARE(EMULATION_FAULTS), NULL, 0, USAGE_NONE},
    /* PERF_COUNT_SW_CGROUP_SWITCHES, which headers before Linux 5.13 lack. */
    {"cgroup-switches", "", PERF_TYPE_SOFTWARE, 11, NULL, IN_KERNEL, USAGE_NONE},
};

/* In the order of perf_hw_cache_id. */
static const struct {
    const char *name, *alias, *denominator;
} caches[] = {
    {"L1-dcache", "l1d", "L1-dcache-loads"}, {"L1-icache", "l1i", "instructions"},
    {"LLC", "LLC", "L1-dcache-loads"},       {"dTLB", "d-tlb", "L1-dcache-loads"},
    {"iTLB", "i-tlb", "instructions"},       {"branch", "bpu", "instructions"},
    {"node", "node", "L1-dcache-loads"},
};

/* Access then miss, for each perf_hw_cache_op_id. */
static const char *const cache_actions[] = {"loads",        "load-misses", "stores",
                                            "store-misses", "prefetches",  "prefetch-misses"};

enum { ACTIONS = COUNT_OF(cache_actions), CACHE_EVENTS = COUNT_OF(caches) * ACTIONS };

void ms__outcome_set(struct outcome *outcome, enum status status, const char *remedy,
                     const char *format, ...)
{
    outcome->status = status;
    outcome->remedy = remedy;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->cause, sizeof outcome->cause, format, arguments);
    va_end(arguments);
}

static bool generic_by_name(const char *name, struct event *event)
{
    for (const struct generic *generic = generics; generic < generics + COUNT_OF(generics);
         generic++) {
        bool is_alias = *name && strcasecmp(name, generic->alias) == 0;
        if (!is_alias && strcasecmp(name, generic->name) != 0)
            continue;
        *event = (struct event){.type = generic->type,
                                .config = {generic->config},
                                .denominator = generic->denominator,
                                .usage = generic->usage,
                                .uses_counter = generic->type == PERF_TYPE_HARDWARE,
                                .includes_kernel = generic->traits & IN_KERNEL,
                                .always_advances = generic->traits & ADVANCES};
        FORMAT(event->name, "%s", is_alias ? generic->alias : generic->name);
        FORMAT(event->canonical, "%s", generic->name);
        return true;
    }
    return false;
}

static bool cache_by_name(const char *name, struct event *event)
{
    for (uint64_t index = 0; index < CACHE_EVENTS; index++) {
        uint64_t cache = index / ACTIONS, action = index % ACTIONS;
        *event =
            (struct event){.type = PERF_TYPE_HW_CACHE,
                           .uses_counter = true,
                           .config = {cache | (action / 2) << 8 | (action % 2) << 16},
                           .denominator = index == 0 ? "instructions" : caches[cache].denominator};
        FORMAT(event->canonical, "%s-%s", caches[cache].name, cache_actions[action]);
        /* perf takes a cache's short name too, and "misses" alone for load misses. */
        for (int spelling = 0; spelling < (action == 1 ? 4 : 2); spelling++) {
            FORMAT(event->name, "%s-%s", spelling % 2 ? caches[cache].alias : caches[cache].name,
                   spelling < 2 ? cache_actions[action] : "misses");
            if (strcasecmp(name, event->name) == 0)
                return true;
        }
    }
    return false;
}

static bool raw_by_name(const struct pmu *pmu, const char *name, struct event *event)
{
    *event = (struct event){.type = pmu->type, .uses_counter = true};
    if (strcasecmp(name, "issued") == 0) {
        FORMAT(event->name, "issued");
        FORMAT(event->canonical, "issued");
        event->denominator = "instructions";
        event->always_advances = true;
        if (!ms__vendor_issued_code(pmu, &event->config[0]))
            ms__outcome_set(&event->outcome, STATUS_UNSUPPORTED, "give its raw code, as rNNNN",
                            "its code on this core is not known");
        return true;
    }
    if (tolower((unsigned char)*name) != 'r')
        return false;
    const char *code = name + (strncasecmp(name, "r0x", 3) == 0 ? 3 : 1);
    size_t digits = strspn(code, "0123456789abcdefABCDEF");
    if (digits == 0 || digits > 16 || code[digits] != '\0')
        return false;
    event->config[0] = strtoull(code, NULL, 16);
    FORMAT(event->name, "%s", name);
    FORMAT(event->canonical, "r%" PRIx64, event->config[0]);
    return true;
}

bool ms__event_by_name(const struct pmu *pmu, const char *name, struct event *event)
{
    return generic_by_name(name, event) || cache_by_name(name, event) ||
           raw_by_name(pmu, name, event);
}

bool ms__event_name_at(size_t index, char name[MAX_EVENT_NAME])
{
    size_t in_caches = index - COUNT_OF(generics);
    if (index < COUNT_OF(generics))
        ms__format(name, MAX_EVENT_NAME, "%s", generics[index].name);
    else if (in_caches < CACHE_EVENTS)
        ms__format(name, MAX_EVENT_NAME, "%s-%s", caches[in_caches / ACTIONS].name,
                   cache_actions[in_caches % ACTIONS]);
    else
        ms__format(name, MAX_EVENT_NAME, "issued");
    return index <= COUNT_OF(generics) + CACHE_EVENTS;
}
