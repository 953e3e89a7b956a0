/* A run as tables for a terminal, one for each kernel and thread count. */
#pragma once

#include "table/rows.h"

#include <stdio.h>

/* The run must be in the order it was measured. False if out of memory. */
bool ms__print_sweeps(FILE *out, const struct run *run);
