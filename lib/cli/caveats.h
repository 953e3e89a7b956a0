/* Warns of what makes runs less comparable. Each cause is told once, with the first run to have it.
 */
#pragma once

#include "cli/cli.h"

void ms__warn_of_caveats(const struct cli *cli, const struct results *results);
