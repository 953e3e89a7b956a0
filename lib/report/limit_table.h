/* What bounds each kernel that has declared its work. */
#pragma once

#include "findings/collect.h"
#include "text/document.h"

/* A line for each stretch of sizes that has the same bound. */
void ms__write_limits(struct document *document, const ms_report *machine, const struct run *run);

/* A row for each point, after the headings if the table is empty. */
void ms__add_limit_rows(struct text_table *table, const ms_report *machine, const struct run *run);
