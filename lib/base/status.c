#include "base/status.h"

#include <stddef.h>

const char *const ms__source_names[] = {"clock", "pmu", "os", "step", "model", "fact", NULL};
const char *const ms__status_names[] = {"ok",          "noisy",   "unsupported", "denied",
                                        "unscheduled", "skipped", NULL};
