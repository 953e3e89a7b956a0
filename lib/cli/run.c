#include "base/array.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/facts.h"
#include "cli/measure.h"
#include "cli/report.h"
#include "table/wide.h"
#include "table/write.h"
#include "view/sweep_table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum format { FORMAT_TABLE, FORMAT_CSV, FORMAT_WIDE, FORMAT_UNSET };
enum { MAX_LABEL_BYTES = 200 };

struct settings {
    struct request request;
    char sizes[JOINED_BYTES], events[JOINED_BYTES];
    const char *label, *path;
    int format;
};

static bool check_label(const struct cli *cli, const char *label)
{
    bool ok =
        label[strspn(label, " ")] != '\0' && strlen(label) <= MAX_LABEL_BYTES && ms__is_utf8(label);
    for (; *label; label++)
        ok &= !iscntrl((unsigned char)*label);
    if (!ok)
        ms__say(cli, EXIT_USAGE, "--label: give one line of UTF-8 text, of 1 to %d bytes",
                MAX_LABEL_BYTES);
    return ok;
}

static bool choose_kernels(const struct cli *cli, struct request *request)
{
    for (size_t i = 0; i < cli->operand_count; i++) {
        const ms_kernel *kernel = ms__suite_find(cli->suite, cli->operands[i]);
        if (!kernel) {
            ms__say(cli, EXIT_USAGE, "unknown kernel '%s'; '%s list' shows them", cli->operands[i],
                    cli->program);
            return false;
        }
        size_t at = 0;
        while (at < request->kernel_count && request->kernels[at] != kernel)
            at++;
        request->kernels[at] = kernel;
        request->kernel_count += at == request->kernel_count;
    }
    return true;
}

static int parse_with_suite_options(struct cli *cli, const struct option_spec *own, size_t count)
{
    struct option_spec specs[2 * MAX_OPTIONS];
    memcpy(specs, own, count * sizeof *own);
    for (struct kernel_option *option = cli->suite->options;
         option < cli->suite->options + cli->suite->option_count; option++) {
        for (size_t i = 0; i < count; i++)
            if (strcmp(specs[i].name, option->name) == 0)
                return ms__say(cli, EXIT_FAILED, "ms_add_option: there is already a --%s",
                               option->name);
        specs[count++] =
            (struct option_spec){option->name, 0, "VALUE", option->help, &option->value, NULL};
    }
    return ms__parse_options(cli, specs, count);
}

static bool is_standard_output(const char *path)
{
    struct stat named, out;
    return strcmp(path, "-") == 0 || (stat(path, &named) == 0 && fstat(STDOUT_FILENO, &out) == 0 &&
                                      named.st_dev == out.st_dev && named.st_ino == out.st_ino);
}

static int parse(struct cli *cli, struct settings *settings)
{
    static const char *const formats[] = {"table", "csv", "wide", NULL};
    struct request *request = &settings->request;
    const char *samples_text = NULL, *seed_text = NULL, *model = NULL, *step = NULL, *format = NULL,
               *verbose = NULL;
    const struct option_spec specs[] = {
        {"sizes", 0, "LIST", "16K,1M or 4K..512M; A..B/1 takes powers of two, A..B+S steps by S",
         &request->sizes, settings->sizes},
        {"events", 'e', "LIST",
         "perf's names, ratios a/b, or the sets default, cache, tlb, branch, all", &request->events,
         settings->events},
        {"samples", 0, "N", "samples per point (default 12)", &samples_text, NULL},
        {"cpu", 0, "LIST", "where to pin, as in 2 or 0,4-7 (default: the first allowed)",
         &request->cpus, NULL},
        {"threads", 0, "LIST", "thread counts to sweep, as in 1,2,4; sizes are per thread",
         &request->threads, NULL},
        {"pages", 0, "KIND", "small or huge; each row records what it got", &request->pages, NULL},
        {"seed", 0, "N", "for the shuffles (default 1)", &seed_text, NULL},
        {"label", 0, "NAME", "the machine's name (default: from the CPU model)", &settings->label,
         NULL},
        {"model", 0, NULL, "add modelled cache and TLB counts", &model, NULL},
        {"model-caches", 0, "LIST", "model these caches, L1 first, as in 48K:12,1M:16",
         &request->model_caches, NULL},
        {"step", 0, NULL, "add exact instruction counts by single-stepping", &step, NULL},
        {"output", 'o', "FILE", "write the results as CSV", &settings->path, NULL},
        {"format", 0, "FORMAT", "table, csv or wide (default: table on a terminal, else csv)",
         &format, NULL},
        {"verbose", 'v', NULL, "show each sample's deltas on standard error", &verbose, NULL},
    };
    int code = parse_with_suite_options(cli, specs, COUNT_OF(specs));
    if (code != KEEP_GOING)
        return code;
    uint64_t samples = request->samples, seed = request->seed;
    if (!ms__option_number(cli, "samples", samples_text, 1, MAX_SAMPLES, &samples) ||
        !ms__option_number(cli, "seed", seed_text, 0, UINT32_MAX, &seed) ||
        !ms__option_choice(cli, "format", format, formats, &settings->format) ||
        (settings->label && !check_label(cli, settings->label)) || !choose_kernels(cli, request))
        return EXIT_USAGE;
    request->samples = (unsigned)samples;
    request->seed = (uint32_t)seed;
    request->model = model || request->model_caches;
    request->step = step != NULL;
    request->sample_log = verbose ? stderr : NULL;
    if (settings->path && is_standard_output(settings->path)) {
        settings->path = NULL;
        settings->format = format ? settings->format : FORMAT_CSV;
    }
    return KEEP_GOING;
}

static int save(const struct cli *cli, const char *path, const struct run *run)
{
    struct output output;
    struct error error;
    if (!ms__output_open(&output, path, &error))
        return ms__say(cli, EXIT_FAILED, "%s", error.text);
    ms__write_long(output.file, run);
    return ms__output_commit(&output, &error) ? EXIT_DONE
                                              : ms__say(cli, EXIT_FAILED, "%s", error.text);
}

/* On a terminal a survey's hundreds of points give way to its report, unless a table is asked for.
 */
static bool show(const struct settings *settings, struct run *run)
{
    bool is_survey = settings->request.kernel_count == 0, ok = true;
    int format = settings->format != FORMAT_UNSET ? settings->format
                 : isatty(STDOUT_FILENO)          ? FORMAT_TABLE
                                                  : FORMAT_CSV;
    bool shows_sweeps = format == FORMAT_TABLE &&
                        (!is_survey || settings->format == FORMAT_TABLE || !ms__has_report(run));
    if (format == FORMAT_CSV)
        ms__write_long(stdout, run);
    else if (format == FORMAT_WIDE)
        ok = ms__write_wide(stdout, run);
    else if (shows_sweeps)
        ok = ms__print_sweeps(stdout, run);
    if (!is_survey || !ms__has_report(run) || fflush(stdout) != 0)
        return ok;
    FILE *out = format == FORMAT_TABLE ? stdout : stderr;
    fputc('\n', out);
    ms__run_index(run);
    return ms__print_report(out, run) && ok;
}

static int deliver(const struct cli *cli, const struct settings *settings, struct run *run,
                   int code)
{
    bool has_figures = false;
    for (size_t i = 0; i < run->count; i++)
        has_figures |= row_has_figures(&run->rows[i]);
    if (!has_figures)
        return ms__say(cli, code == EXIT_DONE ? EXIT_FAILED : code,
                       "nothing was measured, so nothing is written");
    if (code != EXIT_DONE)
        ms__say(cli, code, "stopped early; keeping what was measured");
    if (settings->path && save(cli, settings->path, run) != EXIT_DONE)
        code = EXIT_FAILED;
    return show(settings, run) ? code : ms__say(cli, EXIT_FAILED, "out of memory");
}

static int run_job(const struct cli *cli, const struct settings *settings, const char *command)
{
    struct error error;
    if (settings->path && !ms__output_check(settings->path, &error))
        return ms__say(cli, EXIT_FAILED, "%s", error.text);
    struct job *job = ms__job_new(&settings->request, &error);
    if (!job)
        return ms__say(cli, EXIT_USAGE, "%s", error.text);
    ms__explain_events(cli, job);
    int code = ms__measure(cli, job);
    /* What a failed run measured is worth keeping, but not at the cost of an earlier file. */
    if (code != EXIT_FAILED || (settings->path && access(settings->path, F_OK) != 0)) {
        struct results results = {0};
        struct run *run = ms__record_job(&results, job, settings->label, command);
        code = run ? deliver(cli, settings, run, code) : ms__say(cli, EXIT_FAILED, "out of memory");
        ms__results_free(&results);
    }
    ms__job_free(job);
    return code;
}

int ms__command_run(struct cli *cli)
{
    struct settings settings = {.request = ms__default_request(cli), .format = FORMAT_UNSET};
    char *command = ms__command_text(cli);
    int code = command ? parse(cli, &settings) : ms__say(cli, EXIT_FAILED, "out of memory");
    if (code == KEEP_GOING)
        code = run_job(cli, &settings, command);
    free(command);
    return code;
}
