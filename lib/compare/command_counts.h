/* What is counted over a shell line and its children, and the rows that one start gives. */
#pragma once

#include "base/child.h"
#include "counters/meter.h"
#include "table/rows.h"

/*
 * Plans one group of events for commands that run on `cpus`. Call it pinned to the first of those,
 * whose PMU this is. Free the plan.
 */
struct plan *ms__command_plan(struct pmu *pmu, const char *events, const struct ids *cpus,
                              struct error *error);

/* Adds them to the last run. False if memory runs out. */
bool ms__add_command_rows(struct results *results, const struct plan *plan,
                          const struct child_output *output, struct delta delta);
