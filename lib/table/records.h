/* Splits CSV text into records and fields, as RFC 4180 has them, with any separator. */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { MAX_FIELDS = 1024, MAX_RECORD_BYTES = 1 << 20 };

/* A place in NUL-terminated text. Copy it to look ahead. */
struct cursor {
    const char *at;
    unsigned line;
};

struct record {
    size_t count;
    size_t filled;            /* fields that are not empty */
    bool ends_line;           /* false if the text stopped first */
    char *fields[MAX_FIELDS]; /* unquoted and trimmed; they point into `text` */
    char text[MAX_RECORD_BYTES];
};

/* Reads one record and moves past it. A line may end in LF, CRLF or CR. */
bool ms__record_read(struct cursor *cursor, char separator, struct record *record,
                     struct error *error);

/* Moves to the start of the next line, whatever this one holds. */
void ms__cursor_skip_line(struct cursor *cursor);
