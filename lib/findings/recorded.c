#include "findings/recorded.h"

#include "base/array.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define PREFIX "found:"
#define TLB_ENTRIES "tlb-entries" /* whatever the survey's program calls them */

double ms__tlb_entries(const ms_report *report)
{
    for (size_t i = 0; i < report->suite->description_count; i++)
        if (report->suite->descriptions[i].role == MS_ROLE_TLB_ENTRIES)
            return ms_recall(report, report->suite->descriptions[i].name).value;
    return ms_recall(report, TLB_ENTRIES).value;
}

static bool record(struct results *results, struct run *run, const char *name, double value,
                   const char *unit)
{
    struct phrase fact, text;
    FORMAT(fact.text, PREFIX "%s", name);
    FORMAT(text.text, "%.*g %s", value == floor(value) ? 16 : 5, value, unit);
    return isnan(value) || ms__results_add_fact(results, run, fact.text, ms__trim(text.text));
}

bool ms__record_findings(const ms_report *report, struct results *results, struct run *run)
{
    bool ok = record(results, run, TLB_ENTRIES, ms__tlb_entries(report), "entries");
    for (size_t i = 0; ok && i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        ok = record(results, run, finding->name, finding->estimate.value, finding->unit);
    }
    return ok;
}

bool ms__machine_report(ms_report *report, const ms_suite *suite, const struct run *run)
{
    if (!ms__report_build(report, suite, run))
        return false;
    if (ms__suite_find(suite, "chase"))
        return true;
    /* The latency curve alone places L1 and L2 only roughly, and their advertised sizes are true.
     */
    for (size_t level = 0; level < MIN(report->hierarchy.cache_count, 2); level++) {
        const struct finding *size =
            ms__finding(report, ms__level_finding(&report->hierarchy, level, "bytes").text);
        if (size && size->advertised >= size->estimate.low &&
            size->advertised <= 2 * size->estimate.high)
            ms_found(report, size->name, "bytes", (ms_estimate){size->advertised, NAN, NAN});
    }
    for (const struct row *fact = run->rows; fact < run->rows + run->count; fact++) {
        char *unit;
        double value = strtod(fact->note, &unit);
        if (fact->source == SOURCE_FACT &&
            strncasecmp(fact->metric.name, PREFIX, strlen(PREFIX)) == 0 && unit != fact->note)
            ms_found(report, fact->metric.name + strlen(PREFIX), unit + strspn(unit, " "),
                     (ms_estimate){value, NAN, NAN});
    }
    return !report->is_out_of_memory;
}
