/* What a row measures. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum unit {
    UNIT_COUNT, /* of an event, per operation */
    UNIT_NS,    /* per operation */
    UNIT_GB_S,
    UNIT_GFLOP_S,
    UNIT_RATIO, /* of two other metrics */
};

struct metric {
    const char *name;
    uint8_t unit; /* enum unit */
    bool higher_is_better;
};

/* The start of "misses-at-32K", and the end of "L2-conflict-misses". */
#define REUSE_METRIC "misses-at-"
#define CONFLICT_METRIC "-conflict-misses"

/* The size of cache that such a metric names, or 0 for any other. */
uint64_t ms__metric_cache_bytes(struct metric metric);

/* The metric that the result format spells this way. It borrows the name. */
struct metric ms__metric_named(const char *name);

static inline bool is_rate(struct metric metric)
{
    return metric.unit == UNIT_GB_S || metric.unit == UNIT_GFLOP_S;
}

/* Whether only a clock can give it. Anything else may have been counted or modelled. */
bool ms__metric_is_timed(struct metric metric);

/* In any letter case. */
bool ms__metric_is(struct metric metric, const char *name);

/* The same for any of the names between commas. */
bool ms__metric_is_among(struct metric metric, const char *names);
