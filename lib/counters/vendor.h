/* What differs between CPU vendors. */
#pragma once

#include "counters/pmu.h"

/* The raw code for operations issued, wrong-path ones included. False on cores we don't know. */
bool ms__vendor_issued_code(const struct pmu *pmu, uint64_t *code);

/* What an event counts on this vendor's CPUs where that is surprising, or "". */
const char *ms__vendor_meaning(const struct machine *machine, const char *canonical_name);
