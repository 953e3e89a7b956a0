/* Sums up each curve of time or of a rate in a line: where it starts, where it ends, and its
 * steepest step. */
#pragma once

#include "findings/collect.h"
#include "text/document.h"

/*
 * A report with a latency curve is about the machine, so there only the kernels that the program
 * does not know are summed up.
 */
void ms__write_curves(struct document *document, const ms_report *report);
