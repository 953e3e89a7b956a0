/* What people choose a machine by: latency at equal sizes, and bandwidth from memory. */
#pragma once

#include "findings/collect.h"
#include "text/document.h"

/* `reports` has one for each run, and each has reached memory. */
void ms__write_choice(struct document *document, const struct results *results,
                      const ms_report *reports);
