/*
 * Reads, writes, copies or triads (a = b + s * c) with the widest vectors the CPU has.
 *
 * The curve steps down at each cache. Bytes are those the program reads plus those it writes, as
 * STREAM counts them. An ordinary store also reads its line first, which is not counted; the
 * non-temporal (-nt) stores skip that read and the caches.
 */
#include "vector.h"

struct variant {
    const char *name, *about;
    enum stream_loop loop;
    unsigned sources;
    bool in_survey;
};

static struct variant variants[] = {
    {"bandwidth-read", "vector loads", LOOP_READ, 1, true},
    {"bandwidth-write", "vector stores", LOOP_WRITE, 0, true},
    {"bandwidth-copy", "a = b, counting reads and writes", LOOP_COPY, 1, true},
    {"bandwidth-triad", "a = b + s * c", LOOP_TRIAD, 2, true},
#if HAS_NON_TEMPORAL_STORES
    {"bandwidth-write-nt", "write, with non-temporal stores", LOOP_WRITE_NT, 0, true},
    {"bandwidth-copy-nt", "copy, with non-temporal stores", LOOP_COPY_NT, 1, false},
    {"bandwidth-triad-nt", "triad, with non-temporal stores", LOOP_TRIAD_NT, 2, false},
#endif
};

static uint64_t steps_in(const struct variant *variant, uint64_t size)
{
    return size / STEP_BYTES / (variant->sources + (variant->loop != LOOP_READ));
}

/* Word i of the sources holds i: as an integer to be summed, otherwise as a real. */
static void extend_sources(const struct variant *variant, void *sources, size_t from_bytes,
                           size_t to_bytes)
{
    for (size_t i = from_bytes / sizeof(uint64_t); i < to_bytes / sizeof(uint64_t); i++)
        if (variant->loop == LOOP_READ)
            ((uint64_t *)sources)[i] = i;
        else
            ((double *)sources)[i] = (double)i;
}

static bool sum_is_right(const struct streams *streams, uint64_t steps_done)
{
    uint64_t stream_words = streams->stream_bytes / sizeof(uint64_t),
             part_words = streams->at / sizeof(uint64_t);
    uint64_t laps = steps_done / (streams->stream_bytes / CHUNK_BYTES);
    uint64_t part =
        STREAMS * sum_below(part_words) + sum_below(STREAMS) * stream_words * part_words;
    return streams->sum == laps * sum_below(STREAMS * stream_words) + part;
}

/* Checks up to 64K of each stream, backwards from where the walk stopped. */
static bool target_is_right(const struct variant *variant, const struct streams *streams,
                            uint64_t steps_done)
{
    size_t stream_words = streams->stream_bytes / sizeof(double), at = streams->at / sizeof(double);
    size_t words =
        (size_t)smaller(smaller(steps_done * CHUNK_BYTES, streams->stream_bytes), 65536) /
        sizeof(double);
    const double *target = (const void *)streams->target;
    for (; words > 0; words--) {
        at = (at == 0 ? stream_words : at) - 1;
        for (size_t i = at; i < STREAMS * stream_words; i += stream_words) {
            double first = (double)i, second = (double)(i + STREAMS * stream_words);
            double expected[] = {streams->scalar, first, first + streams->scalar * second};
            if (target[i] != expected[variant->sources])
                return false;
        }
    }
    return true;
}

static void bandwidth(ms_state *state, void *arg)
{
    const struct variant *variant = arg;
    const struct vector_path *path = choose_vector_path(state);
    uint64_t steps = steps_in(variant, ms_size(state)), array_bytes = steps * STEP_BYTES;
    uint64_t source_bytes = variant->sources * array_bytes,
             target_bytes = variant->loop == LOOP_READ ? 0 : array_bytes;
    ms_work(state, source_bytes + target_bytes, steps);
    char *memory = ms_alloc(state, source_bytes + target_bytes);
    if (!memory)
        return;
    uint64_t kept_bytes =
        variant->sources * steps_in(variant, ms_previous_size(state)) * STEP_BYTES;
    extend_sources(variant, memory, (size_t)kept_bytes, (size_t)source_bytes);

    struct streams streams = {.first = memory,
                              .second = memory + array_bytes,
                              .target = memory + source_bytes,
                              .stream_bytes = (size_t)array_bytes / STREAMS,
                              .scalar = 2 + (double)ms_random(state, 1000)};
    uint64_t done = 0;
    for (uint64_t slice; (slice = ms_next(state)) != 0; done += slice)
        path->stream(variant->loop, &streams, slice);
    if (!(variant->loop == LOOP_READ ? sum_is_right(&streams, done)
                                     : target_is_right(variant, &streams, done)))
        ms_fail(state, "the %s path gave a wrong answer", path->name);
}

void add_bandwidth_kernels(ms_suite *suite)
{
    for (struct variant *variant = variants;
         variant < variants + sizeof variants / sizeof *variants; variant++) {
        ms_kernel *kernel = ms_add(suite, variant->name, bandwidth, variant, 0);
        ms_set(kernel, MS_ABOUT, variant->about);
        ms_set(kernel, MS_PER, "byte");
        ms_set(kernel, MS_PAGES, "huge");
        ms_set(kernel, MS_SIZES, "4K..512M");
        ms_set(kernel, MS_SURVEY_SIZES, variant->in_survey ? "8K..512M/1" : "");
        if (variant->loop == LOOP_READ)
            ms_set(kernel, MS_SURVEY_THREADED_SIZES, "8K..256M/1");
    }
}
