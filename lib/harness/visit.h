/* Starts the team of a timed visit, and records what it found. */
#pragma once

#include "harness/team.h"

/* NULL if out of memory. The visit's shared block must be zeroed before any thread plays. */
struct team *ms__team_new(const struct visit *visit, unsigned samples);

/* Pins the calling thread, and calls the kernel as the member given. All must play at once. */
work_fn ms__member_play;

/* Once all have played, records what they found in the point and frees the team. */
bool ms__team_end(struct team *team, struct error *error);
