/* What a machine says of one of its CPUs, read below a root directory ("" for this machine). */
#pragma once

#include "base/error.h"
#include "machine/caches.h"

#include <stddef.h>
#include <stdint.h>

/* Here and in `struct machine`, 0 and "" mean unknown. */
struct cache {
    uint64_t bytes, ways, line_bytes;
};

struct machine {
    int cpu;
    bool cpu_is_offline;
    size_t online_cpus;
    char model[128];
    char vendor[32];                   /* x86's vendor string, or Arm's implementer code */
    unsigned long family, product;     /* x86's family and model, or 0 and Arm's part number */
    struct cache caches[CACHE_LEVELS]; /* data or unified, L1 first */
    uint64_t l1i_bytes, page_bytes;
    char arch[72], os[144], governor[32], huge_pages[32], store_bypass[48];
    const char *hypervisor; /* "yes", "no" or "" */
    char other_cores[64];   /* the first CPU of each other kind of core, as "0 4", or "none" */
    bool has_bigger_cores;
};

/* A `cpu` of -1 picks the first one online. Fails if there is no such CPU or no such tree. */
bool ms__machine_read(const char *root, int cpu, struct machine *machine, struct error *error);

/* The same without a look at the other CPUs, which is slow where there are hundreds. */
bool ms__machine_read_one(const char *root, int cpu, struct machine *machine, struct error *error);

/* The advertised figures, or typical ones where the machine gives none. For sizing work only. */
uint64_t ms__machine_line_bytes(const struct machine *machine);
uint64_t ms__machine_last_cache_bytes(const struct machine *machine);

/* A short name made from the CPU model. */
void ms__machine_label(const struct machine *machine, char *label, size_t capacity);

/* The vendor, family and model, as in "AuthenticAMD-25-1"; or "". */
void ms__machine_cpu_id(const struct machine *machine, char *id, size_t capacity);
