/* Feeds one input to a parser, and aborts if what comes back breaks the parser's promises. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct fuzz_target {
    const char *name;
    void (*feed)(const char *text, size_t length); /* the text is followed by a NUL */
    const char *sample;                            /* a valid input to start from */
};

enum { FUZZ_TARGETS = 4 };

extern const struct fuzz_target fuzz_targets[FUZZ_TARGETS];

/* libFuzzer's entry point. The variable FUZZ_TARGET names the parser. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length);
