/* What `compare` and `ab` share: the gate's option, its closing line and its exit code. */
#pragma once

#include "cli/cli.h"
#include "compare/gate.h"
#include "text/document.h"

/* NULL text gives NaN. Says what is wrong and returns false. */
bool ms__option_percent(const struct cli *cli, const char *text, double *percent);

/* Tells each cause once, with the first run to have it. */
void ms__warn_of_differences(const struct cli *cli, const struct results *results);

/* Markdown is pasted without the messages, so there the closing line also opens the document. */
void ms__open_with_gate(struct document *document, const struct gate *gate, const char *place,
                        const char *remedy);

/* Prints the closing line, and returns the exit code that agrees with it. */
int ms__close_gate(const struct cli *cli, const struct gate *gate, const char *place,
                   const char *remedy);
