/* Counts that are known beforehand, and whether a counter agrees with them. */
#pragma once

#include "table/rows.h"

enum reach { FIXED_SIZE, BEYOND_L1, BEYOND_CACHES };

struct expectation {
    const char *event, *kernel;
    enum reach reach;
    double per_op;      /* 0 means as many as the nanoseconds that passed */
    double least, most; /* as multiples of that */
};

/* Ends with a NULL event. */
extern const struct expectation ms__expectations[];

/* `l1_bytes` may be 0 for unknown. */
uint64_t ms__expectation_size(const struct expectation *expectation, uint64_t l1_bytes,
                              uint64_t last_cache_bytes);

enum check_verdict { CHECK_OK, CHECK_MISMATCH, CHECK_NOT_MADE, CHECK_VERDICTS };

struct check {
    enum check_verdict verdict;
    double expected, counted;
    char remark[160];
};

struct check ms__check_count(const struct expectation *expectation, double counted, double ns);
struct check ms__check_not_made(const struct expectation *expectation, const char *reason);

/* For a run of the expectation's kernel at one size. */
struct check ms__check_run(const struct expectation *expectation, const struct run *run);
