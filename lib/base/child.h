/* Starts another program without a shell, and collects what it prints. */
#pragma once

#include "base/error.h"
#include "base/words.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/resource.h>

struct child_command {
    const char *const *arguments; /* they end with NULL */
    bool is_file;                 /* the working folder comes before the PATH */
    FILE *input;                  /* or NULL for this program's own */
    enum { OUTPUT_KEPT, OUTPUT_DISCARDED, OUTPUT_AMONG_MESSAGES } output;
    void (*prepare)(const void *context); /* runs in the child before the program; may be NULL */
    const void *context;
    double limit_seconds;
    const atomic_int *stop; /* becomes non-zero to end it; may be NULL */
};

struct child_output {
    char *text; /* free() it, even after a failure */
    size_t length;
    int status;               /* the exit status, or -1 if it had none */
    int start_failure;        /* an errno, or 0 */
    struct phrase last_words; /* ": " and the last line of its standard error, or "" */
    struct phrase last_lines; /* as many as fit, between bars */
    uint64_t wall_ns;
    struct rusage usage; /* with that of the children that it waited for */
};

/*
 * False unless the program exits with 0 in time; the error then says what it did instead, as in
 * "crashed (Segmentation fault)". Whatever it has started ends with it.
 */
bool ms__child_run(const struct child_command *command, struct child_output *output,
                   struct error *error);
