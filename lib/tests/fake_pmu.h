/* A simulated PMU, for what no real one can be made to do on demand. It serves one thread. */
#pragma once

#include "counters/pmu.h"

enum { FAKE_FDS = 128 };

struct fake_pmu {
    /* How it behaves. */
    int counters;        /* hardware events that can run at once */
    int held;            /* of which a watchdog has this many */
    bool checks_at_open; /* a group larger than `counters` is refused, as on x86 */
    int open_error;      /* every open fails with this, */
    int hardware_error;  /* or every hardware one */
    int most_fds;        /* 0 for no limit */
    int multiplex_every; /* every nth stretch of work runs for only half its time */
    bool reads_short;
    bool only_instructions;
    bool rejects_pmu_in_config;
    double scale; /* of every hardware count; 1 is honest */

    /* What has happened. */
    int open_fds, stretches;
    struct perf_event_attr last_attr;
    int last_cpu;
    struct fake_event {
        bool is_open, is_enabled;
        int leader;
        struct perf_event_attr attr;
        uint64_t value, enabled_ns, running_ns;
    } events[FAKE_FDS];
    struct perf_calls calls;
};

void fake_pmu_start(struct fake_pmu *fake, int counters);

/* What a hardware event counts for each step of work. `instructions` gives 2. */
uint64_t fake_rate(uint32_t type, uint64_t config);

/* Advances the running groups by this many steps. */
void fake_pmu_work(struct fake_pmu *fake, uint64_t steps);
