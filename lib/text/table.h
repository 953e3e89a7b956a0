/* A table of text, which is built once and written in any format. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdio.h>

enum { MAX_TABLE_COLUMNS = 32 };

/*
 * Set `layout`, one letter for each column, and zero the rest. 'l' aligns a column left and 'r'
 * right. 'n' is for notes, which become footnotes if the table is too wide. A row whose first
 * cell is empty or indented continues the row above.
 */
struct text_table {
    char layout[MAX_TABLE_COLUMNS + 1];
    enum { ONE_HEADING_ROW, TWO_HEADING_ROWS, NO_HEADING_ROW } heading;
    char **cells;
    size_t count, capacity;
    bool is_out_of_memory;
    bool has_begun, goes_on; /* for a long one that is written in parts */
};

/* Cells fill the table row by row. */
PRINTF_LIKE(2) void ms__add_cell(struct text_table *table, const char *format, ...);

/* For scripts: with seven digits, and empty for NaN. In a column laid out as 'r' it is no text. */
void ms__add_number(struct text_table *table, double value);

/* Adds a cell for each part of "one|two|three". */
void ms__add_cells(struct text_table *table, const char *parts);

bool ms__cell_is_number(const struct text_table *table, size_t index);

static inline size_t heading_rows(const struct text_table *table)
{
    return table->heading == NO_HEADING_ROW ? 0 : table->heading == TWO_HEADING_ROWS ? 2 : 1;
}

/* How tables and sentences are written. Each format has a file of its own in this folder. */
struct format {
    void (*write_table)(FILE *out, struct text_table *table);
    void (*write_heading)(FILE *out, const char *text, bool is_folded);
    void (*write_sentence)(FILE *out, const char *text);
    const char *gap, *end_of_part;
};

/* For CSV or JSON: writes the rows so far, and keeps only the headings. */
void ms__table_write_part(struct text_table *table, const struct format *format, FILE *out);

/* These two free the cells, and return false if memory ran out while they were added. */
bool ms__table_write(struct text_table *table, const struct format *format, FILE *out);
bool ms__table_discard(struct text_table *table);
