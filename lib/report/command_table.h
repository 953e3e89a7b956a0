/* The figures of a shell line, for people. */
#pragma once

#include "table/rows.h"
#include "text/document.h"

/* Such as "wall time". */
const char *ms__command_metric_title(const struct row *row);

/* Adds a value of the row's metric, with its unit. */
void ms__add_command_figure(struct text_table *table, const struct row *row, double value);

/* For a run that has a SHELL_LINE_FACT. */
void ms__write_command(struct document *document, const struct run *run);
