#include "cli/report.h"

#include "analysis/levels.h"
#include "analysis/probes.h"
#include "base/array.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/findings.h"
#include "table/write.h"
#include "view/grid.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char *const bandwidth_kernels[] = {"bandwidth-read", "bandwidth-write",
                                                "bandwidth-copy"};

bool ms__has_report(const struct run *run)
{
    for (size_t i = 0; i < run->count; i++)
        if (strcasecmp(run->rows[i].kernel, "chase") == 0 && row_has_figures(&run->rows[i]))
            return true;
    return false;
}

/* The median of the best rates over the sizes where the level is flat; for memory, its upper part.
 */
static double level_bandwidth(const struct run *run, const char *kernel,
                              const struct hierarchy *hierarchy, size_t index)
{
    const struct level *level = ms__level_at(hierarchy, index);
    bool is_memory = level == &hierarchy->memory;
    double first = is_memory ? level->last_bytes / 4 : level->first_bytes,
           last = is_memory ? INFINITY : level->last_bytes;
    struct curve curve = ms__curve_find(run, kernel, "GB/s");
    double rates[64];
    size_t count = 0;
    for (size_t i = 0; i < curve.count && count < COUNT_OF(rates); i++) {
        double size = (double)curve.rows[i].size;
        if (size >= fmax(first, level->first_bytes) && size <= last && curve.rows[i].threads == 1)
            rates[count++] = ms__row_best(&curve.rows[i]);
    }
    return count > 0 ? ms__median(rates, count) : NAN;
}

static double advertised_bytes(const struct run *run, const struct hierarchy *hierarchy,
                               size_t index)
{
    uint64_t bytes =
        index < hierarchy->cache_count ? ms__run_advertised_bytes(run, (int)index + 1) : 0;
    return bytes > 0 ? (double)bytes : NAN;
}

struct word ms__capacity_text(const struct hierarchy *hierarchy, const struct level *level)
{
    struct word word = {""};
    if (level == &hierarchy->memory)
        return word;
    if (isnan(level->bytes))
        FORMAT(word.text, "not reached");
    else if (level->typical_bytes < 0.8 * level->bytes)
        FORMAT(word.text, "%s to %s", ms__size_text(level->typical_bytes).text,
               ms__size_text(level->bytes).text);
    else
        word = ms__size_text(level->bytes);
    return word;
}

static bool print_levels(FILE *out, const struct run *run, const struct hierarchy *hierarchy)
{
    double cycle_ns = ms__find_cycle_ns(run);
    struct grid grid = {.layout = "lrrrrrrr"};
    ms__grid_cells(
        &grid, "level|measured|advertised|latency ns|cycles (est.)|read GB/s|write GB/s|copy GB/s");
    const struct level *level;
    for (size_t i = 0; (level = ms__level_at(hierarchy, i)) != NULL; i++) {
        double advertised = advertised_bytes(run, hierarchy, i);
        ms__grid_cell(&grid, "%s", ms__level_name(hierarchy, i));
        ms__grid_cell(&grid, "%s", ms__capacity_text(hierarchy, level).text);
        ms__grid_cell(&grid, "%s",
                      level == &hierarchy->memory ? ""
                      : isnan(advertised)         ? "unknown"
                                                  : ms__size_text(advertised).text);
        ms__grid_cell(&grid, "%s", ms__number_text(level->ns).text);
        ms__grid_cell(&grid, "%s", ms__number_text(level->ns / cycle_ns).text);
        for (size_t k = 0; k < COUNT_OF(bandwidth_kernels); k++)
            ms__grid_cell(
                &grid, "%s",
                ms__number_text(level_bandwidth(run, bandwidth_kernels[k], hierarchy, i)).text);
    }
    bool ok = ms__grid_print(&grid, out);
    fputs("These are from the best samples, which show the hardware with the least interference.\n",
          out);
    return ok;
}

static void print_caveats(FILE *out, const struct run *run, const struct hierarchy *hierarchy,
                          struct curve latency)
{
    const struct row *last = &latency.rows[latency.count - 1];
    if (hierarchy->starts_too_high)
        fprintf(out, "The curve is not flat until past any L1, so its caches cannot be numbered; "
                     "sweep from 4K.\n");
    else if (!ms__level_at(hierarchy, 0))
        fprintf(out, "No level shows: the curve is nowhere flat for a doubling of size.\n");
    if (!hierarchy->reaches_memory)
        fprintf(out,
                "The sweep never reached memory, or a prefetcher hid it: the curve ends at %s ns "
                "at %s.\n",
                ms__number_text(ms__row_best(last)).text, ms__size_text((double)last->size).text);
    bool is_virtual = strcmp(ms__run_fact(run, "hypervisor"), "yes") == 0;
    for (size_t i = 2; i < MAX_CACHE_LEVELS && !hierarchy->starts_too_high; i++) {
        double advertised = (double)ms__run_advertised_bytes(run, (int)i + 1);
        if (i >= hierarchy->cache_count && advertised > 0 && hierarchy->reaches_memory)
            fprintf(out, "The advertised L%zu of %s does not show as a level.\n", i + 1,
                    ms__size_text(advertised).text);
        else if (i < hierarchy->cache_count && hierarchy->caches[i].bytes <= advertised / 2)
            fprintf(out, "%s gets only part of its L%zu; %s.\n",
                    is_virtual ? "This VM" : "This CPU", i + 1,
                    is_virtual ? "its neighbours share the rest"
                               : "other cores or guests may hold the rest");
    }
    if (strcmp(ms__run_fact(run, "interrupted"), "yes") == 0)
        fprintf(out, "The run was interrupted, so it has fewer points and samples than usual.\n");
}

static void print_heading(FILE *out, const struct run *run, struct curve latency)
{
    const char *cpu = ms__run_fact(run, "cpu"),
               *pages = latency.count > 0 ? latency.rows->pages : "";
    char text[1024], details[512] = "";
    if (*ms__run_fact(run, "cpu-model"))
        APPEND(details, ", %s", ms__run_fact(run, "cpu-model"));
    if (*cpu)
        APPEND(details, ", CPU %s", cpu);
    if (*pages)
        APPEND(details, ", latency on %s pages", pages);
    FORMAT(text, "%s%s%s", run->name, *details ? ":" : "", *details ? details + 1 : "");
    ms__print_text(out, text);
    fputs("\n\n", out);
}

bool ms__print_report(FILE *out, const struct run *run)
{
    struct curve latency = ms__curve_find(run, "chase", "ns");
    struct hierarchy hierarchy = ms__find_levels(latency);
    print_heading(out, run, latency);
    bool ok = !ms__level_at(&hierarchy, 0) || print_levels(out, run, &hierarchy);
    if (latency.count > 0)
        print_caveats(out, run, &hierarchy, latency);
    else
        fputs("There is no chase curve here, so no cache levels.\n", out);
    return ms__print_findings(out, run) && ok;
}

static void write_levels(const struct cli *cli, const struct run *run)
{
    struct hierarchy hierarchy = ms__find_levels(ms__curve_find(run, "chase", "ns"));
    const struct level *level;
    for (size_t i = 0; (level = ms__level_at(&hierarchy, i)) != NULL; i++) {
        ms__csv_text(stdout, run->name);
        ms__csv_next_text(stdout, ms__level_name(&hierarchy, i));
        ms__csv_next_number(stdout, level->bytes);
        ms__csv_next_number(stdout, level->ns);
        ms__csv_next_number(stdout, level->typical_bytes);
        ms__csv_next_number(stdout, advertised_bytes(run, &hierarchy, i));
        ms__csv_next_number(stdout, level->ns / ms__find_cycle_ns(run));
        for (size_t k = 0; k < COUNT_OF(bandwidth_kernels); k++)
            ms__csv_next_number(stdout, level_bandwidth(run, bandwidth_kernels[k], &hierarchy, i));
        ms__csv_next_text(stdout, run->id);
        putchar('\n');
    }
    if (!hierarchy.reaches_memory)
        ms__say(cli, KEEP_GOING, "%s: %s", run->name,
                ms__has_report(run) ? "the sweep never reached memory"
                                    : "there is no chase curve, so no cache levels");
}

static bool print_all(const struct cli *cli, const struct results *results, bool is_csv)
{
    bool ok = true;
    if (is_csv)
        puts("machine,level,bytes,ns,typical_bytes,advertised_bytes,estimated_cycles,read_gb_s,"
             "write_gb_s,copy_gb_s,run");
    for (size_t i = 0; i < results->count; i++) {
        fputs(i > 0 && !is_csv ? "\n" : "", stdout);
        if (is_csv)
            write_levels(cli, &results->runs[i]);
        else
            ok &= ms__print_report(stdout, &results->runs[i]);
    }
    return ok;
}

int ms__command_report(struct cli *cli)
{
    const char *format = NULL;
    const struct option_spec specs[] = {FORMAT_OPTION(&format)};
    bool is_csv;
    int code = ms__parse_table_options(cli, specs, COUNT_OF(specs), &format, &is_csv);
    if (code != KEEP_GOING)
        return code;
    struct results results = {0};
    code = ms__load_operands(cli, &results);
    if (code == KEEP_GOING)
        code = ms__done_unless_out_of_memory(cli, print_all(cli, &results, is_csv));
    ms__results_free(&results);
    return code;
}
