#pragma once

#include "text/table.h"

/* It has only tables: an array with an object for each row, whose keys are the headings. */
extern const struct format ms__json;
