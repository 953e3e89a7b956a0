/* Starts the run that a job's rows go in, with the facts about it. */
#pragma once

#include "cli/cli.h"
#include "harness/job.h"

/* `label` may be NULL. Returns the run with its facts and rows, or NULL if out of memory. */
struct run *ms__record_job(struct results *results, struct job *job, const char *label,
                           const char *command);

/* The command line, quoted for a shell. Call it before the options are parsed, and free it. */
char *ms__command_text(const struct cli *cli);
