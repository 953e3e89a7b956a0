/* The performance monitoring unit of one CPU, and the system calls that reach it. */
#pragma once

#include "machine/machine.h"

#include <linux/perf_event.h>
#include <sys/types.h>

/* Tests put a simulated PMU here. Each call fails with -1 and errno, as the real ones do. */
struct perf_calls {
    int (*open)(void *context, struct perf_event_attr *attr, int cpu, int leader_fd);
    int (*ioctl)(void *context, int fd, unsigned request);
    ssize_t (*read)(void *context, int fd, void *buffer, size_t bytes);
    void (*close)(void *context, int fd);
    uint64_t (*minor_faults)(void *context); /* the calling thread's, as getrusage() has them */
    void *context;
};

extern const struct perf_calls ms__linux_calls;

struct pmu {
    const struct perf_calls *calls;
    const char *root;
    struct machine machine;
    char name[64]; /* the core PMU in sysfs; "" if there is none */
    uint32_t type;
    bool is_hybrid;    /* other CPUs have another PMU */
    int other_cpus[8]; /* the first CPU of each such PMU */
    size_t other_count;
    /* Older Arm kernels cannot be told a generic event's PMU, but find it from the event's CPU. */
    bool binds_to_cpu;
    /* Its groups count the programs that this thread goes on to start, and not the thread itself.
     */
    bool counts_children;
};

#define PMU_DEVICES "sys/bus/event_source/devices"

/* Finds the PMU of `machine->cpu`. With no `calls`, it only reads sysfs and can open nothing. */
void ms__pmu_find(struct pmu *pmu, const struct perf_calls *calls, const char *root,
                  const struct machine *machine);

/* The PMU of another CPU of the same machine. */
void ms__pmu_of_cpu(struct pmu *other, const struct pmu *pmu, int cpu);
