/* What `ab` prints. */
#pragma once

#include "compare/trial.h"
#include "text/document.h"

/* For scripts: every point. */
void ms__write_trial_rows(struct document *document, const struct trial *trial);

/* The conclusion, then the points: if it is to be brief, in one table that leaves out dull ones. */
void ms__write_trial(struct document *document, const struct trial *trial, bool is_brief);
