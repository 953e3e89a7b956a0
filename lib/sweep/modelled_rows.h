/* What the model's figures are called in a result file. */
#pragma once

#include "harness/point.h"

struct named_figure {
    char metric[48];
    double value; /* NaN for a last cache whose size is not known */
};

enum { MAX_NAMED_FIGURES = ACCESS_KINDS * (MODEL_LEVELS + 2) + MAX_REUSE_SIZES + CONFLICT_LEVELS };

extern const struct outcome ms__unknown_last_cache;

/* Returns how many there are. */
size_t ms__name_figures(const struct geometry *geometry, const struct model_figures *figures,
                        struct named_figure named[MAX_NAMED_FIGURES]);

/* Says what was modelled. Counts are comparable if this is the same up to its first semicolon. */
struct phrase ms__model_note(const struct geometry *geometry, const struct modelled *modelled);
