/* Compares one point of a run with the same point of a baseline. */
#pragma once

#include "table/rows.h"

enum verdict { VERDICT_SAME, VERDICT_HIGHER, VERDICT_LOWER, VERDICT_UNSURE };

extern const char *const ms__verdict_names[];

/* This run over the baseline. The bounds are NaN where a side gives no spread. */
struct comparison {
    double ratio, low, high;
    enum verdict verdict;
};

struct comparison ms__compare_rows(const struct row *baseline, const struct row *row);

/* Higher or lower only if the whole interval is more than 5% from 1. */
enum verdict ms__judge_ratio(double ratio, double low, double high);

/* Steps through the points that two runs share. Set the runs and zero the rest. */
struct pairs {
    const struct run *baseline, *run;
    const struct row *baseline_row, *row;
    struct curve baseline_curve, curve;
    size_t next;
};

bool ms__pairs_next(struct pairs *pairs);
