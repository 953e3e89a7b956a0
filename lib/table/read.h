/* Reads result files, as written or as people and spreadsheets have saved them since. */
#pragma once

#include "table/rows.h"

enum { MAX_FILE_BYTES = 256 << 20, MAX_RUNS = 20000 };

/*
 * Adds the runs in a file ("-" is standard input) to `results`, each one indexed. An error gives
 * the file, the line and the cause. `warning` is set, or emptied, on success.
 */
bool ms__results_read(struct results *results, const char *path, struct error *warning,
                      struct error *error);

/* The same for `length` bytes of text followed by a NUL. */
bool ms__results_parse(struct results *results, const char *path, const char *text, size_t length,
                       struct error *warning, struct error *error);
