/* Errors travel up as text; only the command line prints them. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

struct error {
    char text[512];
};

PRINTF_LIKE(2) void ms__error_set(struct error *error, const char *format, ...);

/* `return FAIL(...)` sets the message and returns false. A macro, so analysers see the false. */
#define FAIL(error, ...) (ms__error_set(error, __VA_ARGS__), false)
#define FAIL_NO_MEMORY(error) FAIL(error, "out of memory")
