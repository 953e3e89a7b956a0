/* Reads the figure that each probe's curve holds. NaN means the run does not show it. */
#pragma once

#include "table/rows.h"

/* One core cycle, from the chain of dependent adds. It is an estimate, not the `cycles` event. */
double ms__find_cycle_ns(const struct run *run);

double ms__find_line_bytes(const struct run *run);
double ms__find_l1_ways(const struct run *run);
double ms__find_misses_in_flight(const struct run *run);

/* The distance between two threads' counters from which they stop slowing each other. */
double ms__find_false_sharing_end(const struct run *run);

/* How much memory each of two TLB levels covers. It needs `chase` too, to cancel the caches. */
void ms__find_tlb_reach(const struct run *run, double reach_bytes[2]);
