/*
 * Finds the code that the model can follow. For a kernel with no annotations that is in the
 * program's twin, a traced build of the same source that lies beside it.
 *
 * The twin is started afresh for each point, so that its heap is the same whatever ran before. Its
 * standard input is a file that holds the question, and it puts the answer there.
 */
#pragma once

#include "harness/harness.h"

/* The twin's first argument. The values of the suite's options follow it. */
#define TWIN_COMMAND "--as-twin"

bool ms__visit_modelled(const struct visit *visit, struct error *error);

/* The twin's side. `method` has the defaults. */
bool ms__twin_answer(ms_suite *suite, char *const *option_values, struct method method,
                     struct error *error);
