/* What the code of a traced build calls at each access. memstair/traced.h sends it here. */
#pragma once

#include "model/model.h"

struct traced_build {
    bool is_traced; /* otherwise the rest is zero */
    struct process_start start;
    uint64_t newest_source_ns; /* when the last of its sources changed, of those that were found */
};

struct traced_build ms__traced_build(void);

/* Sends the calling thread's accesses to the model, until the second is called. */
void ms__hooks_start(struct ms_trace *model);

/* False if another thread ran traced code meanwhile. */
bool ms__hooks_stop(void);
