/* Finds the pages of one colour among many, and padding of other colours to go with them. */
#pragma once

#include "page_eviction.h"

/*
 * Sifts the kept pages down to those that it takes to evict a refused one. They are its
 * colour, one for each way. Returns how many there are, or 0 if the result does not hold up.
 */
size_t find_rivals(struct search *search, uint16_t page);

/* Makes the trial: the rivals given, then padding from the start or the end of the rest. */
struct pages *padded(struct search *search, const uint16_t *rivals, size_t count, bool from_end);

/*
 * The rest may be too short to overflow the cache in front, and may hide a rival that was dropped
 * by mistake. So this ends it with padding of which no page can take the place of a rival.
 */
bool add_true_padding(struct search *search, uint16_t page, const uint16_t *rivals, size_t count);
