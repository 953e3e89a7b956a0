/* Codes follow tools/perf/pmu-events in Linux 6.12; meanings follow the kernel's PMU drivers. */
#include "counters/vendor.h"

#include "base/array.h"
#include "base/text.h"
#include "machine/files.h"

#include <string.h>

enum vendor { OTHER, INTEL, AMD, ARM };

static enum vendor vendor_of(const struct machine *machine)
{
    if (strcmp(machine->vendor, "GenuineIntel") == 0)
        return INTEL;
    if (strcmp(machine->vendor, "AuthenticAMD") == 0)
        return AMD;
    return strncmp(machine->vendor, "0x", 2) == 0 ? ARM : OTHER;
}

static bool is_among(const struct machine *machine, const char *models)
{
    return machine->product > 0 && machine->product <= 0xff &&
           strchr(models, (int)machine->product);
}

/* UOPS_ISSUED.ANY. Each byte of a list is a model number in family 6. */
static uint64_t intel_issued_code(const struct pmu *pmu)
{
    static const char nehalem_to_rocket_lake[] =
        "\x1a\x1e\x1f\x25\x2a\x2c\x2d\x2e\x2f\x3a\x3c\x3d\x3e\x3f\x45\x46"
        "\x47\x4e\x4f\x55\x56\x5e\x6a\x6c\x7d\x7e\x8c\x8d\x8e\x9e\xa5\xa6\xa7";
    static const char since_sapphire_rapids[] = "\x8f\xad\xae\xcf";
    static const char atoms[] = "\x5c\x5f\x7a\x86\x96\x9c\xaf\xb6\xbe";
    static const char hybrids[] = "\x97\x9a\xaa\xac\xb7\xba\xbf";
    const struct machine *machine = &pmu->machine;
    if (machine->family != 6)
        return 0;
    if (is_among(machine, nehalem_to_rocket_lake))
        return 0x010e;
    if (is_among(machine, atoms) ||
        (is_among(machine, hybrids) && strcmp(pmu->name, "cpu_atom") == 0))
        return 0x000e;
    return is_among(machine, since_sapphire_rapids) || is_among(machine, hybrids) ? 0x01ae : 0;
}

static uint64_t amd_issued_code(const struct machine *machine)
{
    unsigned long series = machine->product >> 4;
    bool is_zen3 =
        machine->family == 0x19 && (series == 0 || series == 2 || series == 4 || series == 5);
    if (machine->family == 0x17)
        return 0x03aa; /* uops_dispatched: from the decoder and from the op cache */
    if (is_zen3)
        return 0x08ab; /* de_dis_cops_from_decoder.disp_op_type.any_integer_dispatch */
    return machine->family == 0x19 || machine->family == 0x1a ? 0x07aa : 0; /* de_src_op_disp.all */
}

/* INST_SPEC is architectural, and the driver lists it only where the core has it. */
static uint64_t arm_issued_code(const struct pmu *pmu)
{
    char name[160], line[64];
    FORMAT(name, PMU_DEVICES "/%s/events/inst_spec", pmu->name);
    return ms__file_line(pmu->root, name, line, sizeof line) ? 0x1b : 0;
}

bool ms__vendor_issued_code(const struct pmu *pmu, uint64_t *code)
{
    enum vendor vendor = vendor_of(&pmu->machine);
    *code = vendor == INTEL ? intel_issued_code(pmu)
            : vendor == AMD ? amd_issued_code(&pmu->machine)
            : vendor == ARM ? arm_issued_code(pmu)
                            : 0;
    return *code != 0;
}

const char *ms__vendor_meaning(const struct machine *machine, const char *canonical_name)
{
    static const struct {
        enum vendor vendor;
        const char *event, *meaning;
    } meanings[] = {
        {AMD, "cache-references", "on Zen, requests to L2, not to the last level"},
        {AMD, "cache-misses", "on Zen, misses in L2, not in the last level"},
        {AMD, "L1-dcache-loads", "on Zen, all L1D accesses, stores too"},
        {AMD, "L1-dcache-load-misses", "on Zen, includes stores and prefetches"},
        {AMD, "dTLB-loads", "on Zen, misses in the first-level TLB"},
        {AMD, "iTLB-loads", "on Zen, first-level misses that hit the second level"},
        {AMD, "issued", "macro-ops dispatched, on Zen 3 only integer ones; a fused pair is one"},
        {INTEL, "cache-references", "requests to the last level only"},
        {INTEL, "cache-misses", "misses in the last level, L1 and L2 prefetches included"},
        {INTEL, "L1-dcache-load-misses",
         "lines filled, prefetches too, from Haswell to Tiger Lake; demand reads of L2 on Golden "
         "Cove"},
        {INTEL, "issued", "micro-ops issued; a fused pair is one"},
        {ARM, "cache-references", "accesses to L1D, not to the last level"},
        {ARM, "cache-misses", "refills of L1D, not of the last level"},
        {ARM, "L1-dcache-loads", "on most cores all L1D accesses, stores too"},
        {ARM, "L1-dcache-load-misses", "on most cores all L1D refills, for stores too"},
        {ARM, "dTLB-load-misses", "refills of the first-level TLB, for stores too, not page walks"},
        {ARM, "LLC-load-misses", "on Neoverse, which cache is last depends on the firmware"},
        {ARM, "issued", "operations speculatively executed"},
    };
    for (size_t i = 0; i < COUNT_OF(meanings); i++)
        if (meanings[i].vendor == vendor_of(machine) &&
            strcmp(meanings[i].event, canonical_name) == 0)
            return meanings[i].meaning;
    return "";
}
