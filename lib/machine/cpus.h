/* Which CPUs a thread may use, and in what order to fill them. */
#pragma once

#include "base/lists.h"

#include <sys/types.h>

/* The calling thread's affinity mask, ascending. */
bool ms__cpus_allowed(struct ids *cpus, struct error *error);

/* Reads the list of --cpu. */
bool ms__cpus_parse(const char *list, struct ids *cpus, struct error *error);

/* Confines the calling thread to `count` CPUs. */
bool ms__cpus_pin(const uint16_t *cpus, size_t count, struct error *error);

/* Lets a thread of this process use all the CPUs, if it is confined to just `pinned`. 0 is the
 * caller. */
void ms__cpus_widen(pid_t thread, uint16_t pinned, const struct ids *cpus);

/*
 * Adds a CPU that the user has named to those `allowed`, if Linux lets this process use it. taskset
 * and isolcpus only set where a program starts. That may move the calling thread.
 */
bool ms__cpus_claim(struct ids *allowed, uint16_t cpu, struct error *error);

/* The CPU with the biggest core, and the earliest in the list if several are as big. */
uint16_t ms__cpus_biggest(const char *root, const struct ids *cpus);

/* Names a CPU's core, by the first of its SMT siblings. */
uint16_t ms__cpu_core(const char *root, uint16_t cpu);

/*
 * Moves `first` to the front, then one CPU of every other core, then their SMT siblings. Cores of
 * the same kind as `first` come before the others.
 */
void ms__cpus_cores_first(const char *root, struct ids *cpus, uint16_t first);
