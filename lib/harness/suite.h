/* The kernels and options that a program has declared. */
#pragma once

#include "base/error.h"
#include "memstair.h"

enum { MAX_KERNELS = 256, MAX_OPTIONS = 32, PROPERTIES = MS_SURVEY_THREADED_SIZES + 1 };

struct ms_kernel {
    ms_suite *suite;
    const char *name;
    ms_kernel_fn *function;
    void *arg;
    unsigned flags;
    const char *properties[PROPERTIES];
};

struct kernel_option {
    const char *name, *value, *help;
};

struct ms_suite {
    struct error mistake; /* the first one made in declaring it; empty if none */
    size_t kernel_count, option_count;
    struct ms_kernel kernels[MAX_KERNELS];
    struct kernel_option options[MAX_OPTIONS];
};

/* By name in any case, or NULL. */
const ms_kernel *ms__suite_find(const ms_suite *suite, const char *name);

/* The property as set, or its default. Never NULL. */
const char *ms__kernel_property(const ms_kernel *kernel, enum ms_property property);
