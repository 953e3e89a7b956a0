/* Faulting pages in takes longer than measuring them, most of all in a VM, so idle CPUs share it.
 */
#pragma once

#include "harness/harness.h"

/* Brings in the large arenas of a footprint that is about to be visited, where others can help. */
void ms__prefault(struct harness *harness, struct footprint footprint);
