#include "model/hooks.h"

#include "base/array.h"
#include "base/clock.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>

/* Compiled code passes only an address, so it can reach nothing else. */
static struct traced_build build;
static _Atomic(struct ms_trace *) followed;
static atomic_bool saw_other_thread;
static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_followed_thread;

struct traced_build ms__traced_build(void)
{
    return build;
}

void ms__hooks_start(struct ms_trace *model)
{
    is_followed_thread = true;
    saw_other_thread = false;
    followed = model;
}

bool ms__hooks_stop(void)
{
    followed = NULL;
    is_followed_thread = false;
    return !saw_other_thread;
}

/* NULL outside a modelled loop. */
static inline struct ms_trace *own_model(void)
{
    struct ms_trace *model = atomic_load_explicit(&followed, memory_order_relaxed);
    if (!model || is_followed_thread)
        return model;
    atomic_store_explicit(&saw_other_thread, true, memory_order_relaxed);
    return NULL;
}

static inline void follow(const void *address, size_t bytes, enum access_kind kind)
{
    struct ms_trace *model = own_model();
    if (model && bytes > 0)
        model_access(model, (uintptr_t)address, bytes, kind);
}

/* One access for each line's worth, in turn from two blocks. The first may be NULL. */
static void follow_blocks(const char *loaded, const char *other, size_t bytes,
                          enum access_kind of_other)
{
    struct ms_trace *model = own_model();
    for (size_t done = 0, piece; model && done < bytes; done += piece) {
        piece = MIN(bytes - done, (size_t)1 << model->line_shift);
        if (loaded)
            model_access(model, (uintptr_t)loaded + done, piece, LOADS);
        model_access(model, (uintptr_t)other + done, piece, of_other);
    }
}

/* Only compiled code calls these, so no header declares them. */
#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

void ms_trace_file(const char *source)
{
    struct stat status;
    if (!build.is_traced)
        build = (struct traced_build){.is_traced = true, .start = ms__process_start()};
    if (stat(source, &status) == 0)
        build.newest_source_ns = MAX(build.newest_source_ns, timespec_ns(status.st_mtim));
}

/* An access of up to 8 bytes comes here only if it is aligned, and so lies in one line. */
void ms_trace_load(const void *address)
{
    follow(address, 1, LOADS);
}

void ms_trace_store(const void *address)
{
    follow(address, 1, STORES);
}

void ms_trace_load_16(const void *address)
{
    follow(address, 16, LOADS);
}

void ms_trace_store_16(const void *address)
{
    follow(address, 16, STORES);
}

void ms_trace_load_n(const void *address, size_t bytes)
{
    follow_blocks(NULL, address, bytes, LOADS);
}

void ms_trace_store_n(const void *address, size_t bytes)
{
    follow_blocks(NULL, address, bytes, STORES);
}

void *ms_trace_memmove(void *to, const void *from, size_t bytes)
{
    follow_blocks(from, to, bytes, STORES);
    return memmove(to, from, bytes);
}

void *ms_trace_memset(void *to, int value, size_t bytes)
{
    follow_blocks(NULL, to, bytes, STORES);
    return memset(to, value, bytes);
}

int ms_trace_memcmp(const char *left, const char *right, size_t bytes)
{
    size_t equal = 0;
    while (own_model() && equal + 1 < bytes && left[equal] == right[equal])
        equal++;
    follow_blocks(left, right, MIN(equal + 1, bytes), LOADS);
    return memcmp(left, right, bytes);
}

void ms_trace_nothing(void)
{
}

#pragma GCC visibility pop
