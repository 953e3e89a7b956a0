/* Gives `ab` its samples from any shell command, with one start for each. */
#pragma once

#include "compare/neighbours.h"
#include "compare/program.h"

/* The fact of a run that is of a shell line. It gives the line. */
#define SHELL_LINE_FACT "shell-line"

/* Set the first group, to NULL where an option was not given, and zero the rest. */
struct commands {
    const char *prepare;    /* a line to run untimed before each start */
    const char *pages;      /* for both sides, or for each in turn */
    const char *beside;     /* a kernel for the second side's neighbours */
    struct request request; /* with the events, the CPUs, and the neighbours' size */

    struct ids allowed;
    struct ids cpus; /* to pin the commands to; none leaves them free */
    struct pmu pmu;
    struct plan *plan;
    struct neighbours neighbours;
    uint64_t beside_ns, neighbours_cpu_ns; /* totals over the starts that had neighbours */
    FILE *no_input;
};

/* Takes two lines, or one and NULL, and names the sides. Close it even after a failure. */
bool ms__commands_open(struct commands *commands, struct program sides[SIDES], struct error *error);

/* Starts the side's line once, and adds that as a run. Only a first look has facts. */
bool ms__command_measure(struct program side, const struct child_request *request,
                         bool is_first_look, struct results *results, struct error *error);

/* Whether huge pages or neighbours took hold. The text is empty if neither was asked for. */
struct remark {
    char text[256];
    bool is_warning; /* they did not */
};
struct remark ms__commands_remark(const struct commands *commands, const struct run runs[SIDES]);

void ms__commands_close(struct commands *commands);
