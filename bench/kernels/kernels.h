/* The built-in kernels, one file for each family. They use only the public header. */
#pragma once

#include <memstair.h>

#include <stdbool.h>

void add_access_kernels(ms_suite *suite);
void add_chase_kernel(ms_suite *suite);
void add_bandwidth_kernels(ms_suite *suite);
void add_matmul_kernels(ms_suite *suite);
void add_geometry_kernels(ms_suite *suite);
void add_miss_findings(ms_suite *suite);
void add_probe_kernels(ms_suite *suite);
void add_tlb_kernel(ms_suite *suite);
void add_strided_kernel(ms_suite *suite);
void add_code_kernel(ms_suite *suite);
void add_l1i_kernel(ms_suite *suite);
void add_branch_kernel(ms_suite *suite);
void add_calibration_kernels(ms_suite *suite);
void add_sync_kernel(ms_suite *suite);
void add_contention_kernels(ms_suite *suite);
void add_ping_pong_kernel(ms_suite *suite);
void add_group_findings(ms_suite *suite);
void add_loaded_kernel(ms_suite *suite);

/* Shuffles choose this many random places before touching any, so that the misses overlap. */
enum { BATCH = 64 };

/* Prefetchers follow stores less eagerly than loads, so set-up that fills memory asks ahead. */
static inline void prepare_to_fill(const void *at)
{
    __builtin_prefetch((const void *)((uintptr_t)at + 2048), 1);
}

static inline uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* 0 + 1 + ... + (count - 1), modulo 2^64. */
static inline uint64_t sum_below(uint64_t count)
{
    return count % 2 == 0 ? count / 2 * (count - 1) : (count - 1) / 2 * count;
}
