/* What a kernel has built for a point, which is kept from one visit to the next. */
#pragma once

#include "harness/harness.h"

/* Of the memory that was free at first. It is for the points still to come, which may be larger. */
#define SHARE_LEFT_BY_FIXTURES 0.75

/* Call it after a visit. Releases the point's new fixtures if less than that is free. */
void ms__fixtures_trim(const struct harness *harness, struct point *point);

void ms__fixtures_release(struct point *point);
