/* Tables that set machines side by side: their facts, cache levels and findings. */
#pragma once

#include "findings/collect.h"
#include "text/document.h"

/* With more runs than this, their spread and the outliers stand in for a column each. */
enum { MOST_SIDE_BY_SIDE = 5 };

static inline bool is_fleet(const struct results *results)
{
    return results->count > MOST_SIDE_BY_SIDE;
}

void ms__write_differences(struct document *document, const struct results *results);

/* `reports` has one for each run. */
void ms__write_hierarchies(struct document *document, const struct results *results,
                           const ms_report *reports);
void ms__write_finding_table(struct document *document, const struct results *results,
                             const ms_report *reports);
