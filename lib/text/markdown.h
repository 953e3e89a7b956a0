#pragma once

#include "text/table.h"

/* GitHub's flavour, for a pull request or an issue. */
extern const struct format ms__markdown;
