/* The small files of /proc and /sys. `directory` may be "" for the root. */
#pragma once

#include "base/lists.h"

#include <stdio.h>

FILE *ms__file_open(const char *directory, const char *name);

/* The first line, trimmed. On failure it is empty and the result is false. */
bool ms__file_line(const char *directory, const char *name, char *line, size_t capacity);

/* A file that holds one number or size. `number` is left alone on failure. */
bool ms__file_number(const char *directory, const char *name, uint64_t *number);

/* What follows `key` in a file of "key text" lines, trimmed. On failure it is empty. */
bool ms__file_text(const char *directory, const char *name, const char *key, char *text,
                   size_t capacity);

/* The number after `key` in a file of "key number" lines. `number` is left alone on failure. */
bool ms__file_field(const char *directory, const char *name, const char *key, uint64_t *number);

/* A file that holds a list of CPUs. On failure the list is empty. */
bool ms__file_ids(const char *directory, const char *name, struct ids *ids);
