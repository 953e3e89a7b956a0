/* What `--reuse` shows: each kernel's working sets, and its conflict misses. */
#pragma once

#include "table/rows.h"
#include "text/document.h"

/* The run must be indexed. Writes nothing unless it has curves of reuse. */
void ms__write_reuse(struct document *document, const struct run *run);
