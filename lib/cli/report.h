/* The one-screen report, which `run` and `plot` print too. */
#pragma once

#include "analysis/levels.h"
#include "base/text.h"

#include <stdio.h>

/* Whether the run has a latency curve, which is what a report is built round. */
bool ms__has_report(const struct run *run);

/* The run must be indexed. False if out of memory. */
bool ms__print_report(FILE *out, const struct run *run);

/* "32K", or "4M to 10M" where the typical sample saw clearly less than the best. */
struct word ms__capacity_text(const struct hierarchy *hierarchy, const struct level *level);
