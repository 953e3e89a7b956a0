/* What a kernel has built for a point, which is kept from one visit to the next. */
#pragma once

#include "harness/harness.h"

/* Call it after a visit. Releases the point's fixtures if together all have taken too much. */
void ms__fixtures_trim(const struct harness *harness, struct point *point);

void ms__fixtures_release(struct point *point);
