#include "cli/facts.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifdef __clang__
#define COMPILER "clang", __clang_major__, __clang_minor__
#else
#define COMPILER "gcc", __GNUC__, __GNUC_MINOR__
#endif

static void quote(FILE *out, const char *word)
{
    bool is_plain = *word != '\0';
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("-_.,/:=+", *at);
    if (is_plain || !ms__is_utf8(word)) {
        fputs(is_plain ? word : "?", out);
        return;
    }
    fputc('\'', out);
    for (; *word; word++)
        if (*word == '\'')
            fputs("'\\''", out);
        else
            fputc(iscntrl((unsigned char)*word) ? '?' : *word, out);
    fputc('\'', out);
}

char *ms__command_text(const struct cli *cli)
{
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    quote(out, cli->program);
    for (int i = 0; i < cli->argc; i++) {
        fputc(' ', out);
        quote(out, cli->argv[i]);
    }
    fclose(out);
    return text;
}

static bool add_fact(struct results *results, struct run *run, const char *name, const char *value)
{
    struct row row = ms__row_blank();
    row.source = SOURCE_FACT;
    row.metric = name;
    row.note = value;
    return ms__results_add_row(results, run, row);
}

struct run *ms__record_job(struct results *results, struct job *job, const char *label,
                           const char *command)
{
    struct timespec now;
    struct tm utc;
    char id[64], date[32], default_label[64], compiler[32], number[32];
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &utc);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", &utc);
    strftime(id, sizeof id, "r%Y%m%dT%H%M%S", &utc);
    APPEND(id, "-%08lx%02x", (unsigned long)now.tv_nsec, (unsigned)getpid() & 0xff);
    ms__machine_label(&job->pmu.machine, default_label, sizeof default_label);
    FORMAT(compiler, "%s %d.%d", COMPILER);
    FORMAT(number, "%u", job->request.seed);

    char cpus[6 * MAX_THREADS] = "";
    for (size_t i = 0; i < job->most_threads && i < job->cpus.count; i++)
        APPEND(cpus, "%s%d", i > 0 ? " " : "", job->cpus.values[i]);

    struct run *run = ms__results_add_run(results, id, label ? label : default_label);
    if (!run)
        return NULL;
    bool ok =
        add_fact(results, run, "format", FORMAT_VERSION) && add_fact(results, run, "rows", "") &&
        add_fact(results, run, "tool", "memstair " MEMSTAIR_VERSION) &&
        add_fact(results, run, "command", command) && add_fact(results, run, "date", date) &&
        add_fact(results, run, "compiler", compiler) && add_fact(results, run, "seed", number) &&
        add_fact(results, run, "pmu", *job->pmu.name ? job->pmu.name : "none") &&
        add_fact(results, run, "interrupted", job->is_complete ? "no" : "yes") &&
        add_fact(results, run, "thread-cpus", cpus);
    struct fact facts[MAX_MACHINE_FACTS];
    for (size_t i = 0, count = ms__machine_facts(&job->pmu.machine, facts); ok && i < count; i++)
        ok = add_fact(results, run, facts[i].name, facts[i].value);
    if (!ok || !ms__job_rows(job, results, run))
        return NULL;
    /* The count stands near the top, where it survives a truncation and can expose it. */
    FORMAT(number, "%zu", run->count);
    run->rows[1].note = ms__pool_keep(&results->text, number);
    return run->rows[1].note ? run : NULL;
}
