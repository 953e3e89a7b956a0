/* The lower half of the report: one line for each thing that the run's other kernels show. */
#pragma once

#include "table/rows.h"

#include <stdio.h>

/* False if out of memory. */
bool ms__print_findings(FILE *out, const struct run *run);
