/*
 * Writing and copying by x86's string instructions, which `memset` and `memcpy` use for long
 * arrays. A core may then take whole lines without first reading what they held.
 */
#pragma once

#include "support/vector.h"

bool has_string_loop(enum stream_loop loop);

/* Does the same as a walk of one stream. */
void stream_by_strings(enum stream_loop loop, struct streams *streams, uint64_t steps);

void *copy_by_string(void *to, const void *from, size_t bytes);
