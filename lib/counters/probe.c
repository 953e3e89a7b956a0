#include "counters/probe.h"

#include "base/clock.h"
#include "counters/group.h"
#include "machine/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { PROBE_NS = 20000, PROBE_TRIES = 3 };

struct trial {
    int failure; /* errno from opening */
    bool ran, all_advanced;
};

static struct trial try_group(const struct pmu *pmu, const struct event *const *events,
                              size_t count)
{
    struct group group;
    struct trial trial = {.failure = ms__group_open(&group, pmu, events, count)};
    if (trial.failure != 0 || !ms__group_enable(&group)) {
        ms__group_close(&group);
        return trial;
    }
    for (int try = 0; try < PROBE_TRIES && !trial.ran; try++) {
        struct group_reading before, after;
        ms__group_read(&group, &before);
        for (uint64_t start = now_ns(); now_ns() - start < PROBE_NS;)
            continue;
        ms__group_read(&group, &after);
        trial.ran = ms__group_ran_throughout(&group, &before, &after);
        trial.all_advanced = trial.ran;
        for (size_t i = 0; trial.ran && i < count; i++)
            if (events[i]->always_advances && after.values[i] == before.values[i])
                trial.all_advanced = false;
    }
    ms__group_close(&group);
    return trial;
}

static void explain_access(const struct pmu *pmu, struct event *event)
{
    char line[32];
    long most = event->includes_kernel ? 1 : 2;
    ms__file_line(pmu->root, "proc/sys/kernel/perf_event_paranoid", line, sizeof line);
    if (strtol(line, NULL, 10) > most)
        ms__outcome_set(&event->outcome, STATUS_DENIED,
                        most == 2 ? "2 or lower allows it: sysctl kernel.perf_event_paranoid=2"
                                  : "it is counted in kernel mode, which needs 1 or lower",
                        "not permitted (kernel.perf_event_paranoid is %s)", line);
    else
        ms__outcome_set(&event->outcome, STATUS_DENIED,
                        "check SELinux or AppArmor, or grant CAP_PERFMON",
                        "not permitted by a security policy");
}

static void explain_failure(const struct pmu *pmu, struct event *event, int failure)
{
    struct outcome *outcome = &event->outcome;
    if (failure == EACCES)
        explain_access(pmu, event);
    else if (failure == EPERM)
        ms__outcome_set(
            outcome, STATUS_DENIED,
            "allow perf_event_open in its seccomp profile; with Docker, add --cap-add PERFMON",
            "blocked by the container");
    else if (failure == ENOSYS)
        ms__outcome_set(outcome, STATUS_UNSUPPORTED, "run outside this emulator or sandbox",
                        "perf_event_open is not implemented");
    else if (failure == EMFILE || failure == ENFILE)
        ms__outcome_set(outcome, STATUS_UNSCHEDULED, "raise ulimit -n", "out of file descriptors");
    else if (failure == EBUSY)
        ms__outcome_set(outcome, STATUS_UNSCHEDULED, "stop the other profiler",
                        "another program has the PMU to itself");
    else if (failure == ENXIO)
        ms__outcome_set(outcome, STATUS_UNSUPPORTED, "try cache-misses",
                        "needs a register that the hypervisor hides");
    else if (failure != ENOENT && failure != EINVAL && failure != EOPNOTSUPP && failure != ENODEV)
        ms__outcome_set(outcome, STATUS_UNSUPPORTED, NULL, "perf_event_open: %s",
                        strerror(failure));
    else if (event->uses_counter && !*pmu->name)
        ms__outcome_set(outcome, STATUS_UNSUPPORTED,
                        "most virtual machines hide it; --model and --step give counts without one",
                        "no PMU");
    else
        ms__outcome_set(outcome, STATUS_UNSUPPORTED, NULL,
                        event->uses_counter ? "this CPU has no such event"
                                            : "not countable for one thread here");
}

void ms__probe_event(const struct pmu *pmu, struct event *event)
{
    event->from_usage = event->usage == USAGE_SWITCHES;
    if (event->from_usage || !event_counts(event))
        return;
    const struct event *alone = event;
    struct trial trial = try_group(pmu, &alone, 1);
    /* PMUs such as msr cannot tell modes apart, and refuse to be asked to. */
    if (trial.failure == EINVAL && !event->uses_counter && event_source(event) == SOURCE_PMU) {
        event->includes_kernel = true;
        trial = try_group(pmu, &alone, 1);
    }

    if (!trial.ran && event->usage != USAGE_NONE)
        event->from_usage = true;
    else if (trial.failure != 0)
        explain_failure(pmu, event, trial.failure);
    else if (!trial.ran)
        ms__outcome_set(&event->outcome, STATUS_UNSCHEDULED,
                        "another profiler or the NMI watchdog holds the counters",
                        "opens but never runs");
    else if (!trial.all_advanced)
        ms__outcome_set(&event->outcome, STATUS_UNSUPPORTED, NULL, "opens but stays at 0");
    event->stays_at_zero = trial.ran && !trial.all_advanced;
}

bool ms__probe_group(const struct pmu *pmu, const struct event *const *events, size_t count)
{
    return try_group(pmu, events, count).all_advanced;
}
