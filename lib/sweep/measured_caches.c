#include "sweep/measured_caches.h"

#include "findings/recorded.h"

#include <strings.h>

enum { LEAST_TLB_ENTRIES = 64, MOST_TLB_ENTRIES = 1 << 20 };

static uint64_t whole(double value)
{
    return value >= 1 && value <= (double)MAX_SIZE ? (uint64_t)value : 0;
}

static uint64_t of_level(const ms_report *report, size_t level, const char *what)
{
    return whole(ms_recall(report, ms__level_finding(&report->hierarchy, level, what).text).value);
}

/* The latency curve alone only bounds L1 and L2. An advertised size within those bounds is the true
 * one. */
static uint64_t capacity_of(const ms_report *report, size_t level)
{
    const struct finding *size =
        ms__finding(report, ms__level_finding(&report->hierarchy, level, "bytes").text);
    bool is_confirmed = level < PRIVATE_LEVELS && size && size->advertised >= size->estimate.low &&
                        size->advertised <= size->estimate.high;
    return is_confirmed ? whole(size->advertised) : of_level(report, level, "bytes");
}

static uint64_t advertised(const struct run *run, const char *name)
{
    uint64_t number;
    return ms__size_parse(ms__run_fact(run, name), &number) ? number : 0;
}

static struct geometry advertised_geometry(const struct run *run)
{
    struct machine machine = {
        .hypervisor = strcasecmp(ms__run_fact(run, "hypervisor"), "yes") == 0 ? "yes" : ""};
    for (int level = 0; level < CACHE_LEVELS; level++)
        machine.caches[level].bytes = ms__run_advertised_bytes(run, level + 1);
    machine.caches[0].line_bytes = advertised(run, "line-bytes");
    machine.caches[0].ways = advertised(run, "l1d-ways");
    machine.caches[1].ways = advertised(run, "l2-ways");
    return ms__geometry_of(&machine);
}

static void use_findings(struct geometry *geometry, const ms_report *report)
{
    const struct hierarchy *hierarchy = &report->hierarchy;
    /* A curve that stops short of memory may have missed a level, and would misnumber the rest. */
    for (size_t level = 0; hierarchy->reaches_memory && level < hierarchy->cache_count; level++)
        ms__geometry_resize(geometry, level, capacity_of(report, level),
                            of_level(report, level, "ways"));
    uint64_t entries = whole(ms__tlb_entries(report));
    if (entries >= LEAST_TLB_ENTRIES && entries <= MOST_TLB_ENTRIES) {
        /* The TLB's ways are not measured. Most have 8 or 12. */
        geometry->tlb_ways = entries % 3 == 0 ? 12 : 8;
        geometry->tlb_entries = entries - entries % geometry->tlb_ways;
    }
}

bool ms__model_measured_caches(struct job *job, struct error *error)
{
    struct results results = {0};
    ms_report report = {0};
    bool ok = ms__job_report(job, &results, &report);
    if (ok)
        use_findings(&job->harness.geometry, &report);
    ms__report_free(&report);
    ms__results_free(&results);
    return ok || FAIL_NO_MEMORY(error);
}

struct geometry ms__surveyed_geometry(const ms_report *machine)
{
    struct geometry geometry = advertised_geometry(machine->run);
    use_findings(&geometry, machine);
    return geometry;
}
