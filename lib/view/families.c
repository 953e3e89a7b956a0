#include "view/families.h"

#include "base/array.h"

#include <string.h>
#include <strings.h>

static const struct family families[] = {
    {"chase", "ns", "latency", "Load latency", "footprint (bytes)", "ns per load", AXIS_MEMORY,
     "memory",
     "Each tread is a cache, and the last is memory. Slopes within a tread are TLB misses."},
    {"bandwidth-read bandwidth-write bandwidth-copy bandwidth-triad bandwidth-write-nt "
     "bandwidth-copy-nt bandwidth-triad-nt",
     "GB/s", "bandwidth", "Bandwidth", "footprint per thread (bytes)", "GB/s", AXIS_MEMORY, NULL,
     "Bytes read plus bytes written, summed over threads. Where more threads add nothing, a shared "
     "cache or memory is saturated."},
    {"read-linear read-random write-linear write-random", "ns", "linear-vs-random",
     "Linear against random access", "array (bytes)", "ns per element", AXIS_MEMORY, "memory",
     "Prefetching keeps linear access flat. Random access climbs at each cache; its index doubles "
     "its footprint."},
    {"matmul matmul-ikj matmul-jki matmul-tiled", "ns", "matmul", "Matrix multiply", "matrix order",
     "ns per multiply-add", AXIS_COUNT, "matmul",
     "Spikes at powers of two are set conflicts, from walking down a column."},
    {"line-size", "ns", "line-size", "Cache line size", "distance between two loads (bytes)",
     "ns per load", AXIS_LINE, NULL,
     "The time steps up when the two loads no longer share a line."},
    {"associativity", "ns", "associativity", "L1 associativity", "lines in one set", "ns per load",
     AXIS_LINEAR, NULL, "The last low point is the number of ways."},
    {"tlb-reach", "ns", "tlb-reach", "TLB reach", "memory spanned, one line a page (bytes)",
     "ns per load", AXIS_BYTES, NULL,
     "It steps up where each TLB runs out, and once more where the lines outgrow L1."},
    {"parallel-misses", "ns", "parallel-misses", "Misses in flight", "independent chains",
     "ns per load", AXIS_COUNT, NULL,
     "The time halves with each doubling, until the core can hold no more misses."},
    {"busy-loop", "instructions issued", "busy-loop-count", "Busy loop: instructions", "iterations",
     "per iteration", AXIS_BYTES, NULL,
     "Two instructions retire in each iteration, and three more in each lap of the loop."},
    {"busy-loop", "ns", "busy-loop", "Busy loop: time", "iterations", "ns per iteration",
     AXIS_BYTES, NULL, "A bump shows the length at which the loop's exit stops being predicted."},
    {"sync", "overhead-ns/ns", "sync", "Share of time lost to synchronisation",
     "work between syncs (iterations)", "overhead / total", AXIS_BYTES, NULL,
     "The overhead of a sync hardly changes, so its share falls as the work grows."},
    {"sync", "ns work-ns overhead-ns disturbed-work-ns", "sync-time", "Time per sync",
     "work between syncs (iterations)", "ns per sync", AXIS_BYTES, NULL,
     "The total is the work plus the overhead."},
    {"false-sharing", "ns", "false-sharing", "False sharing",
     "distance between the threads' counters (bytes)", "ns per update", AXIS_LINE, NULL,
     "The cost drops once each counter has a line of its own."},
    {"ping-pong", "ns", "ping-pong", "Core-to-core latency", "partner CPU", "ns per round trip",
     AXIS_LINEAR, NULL, "Partners that share a core or a cache answer sooner."},
    {"add-chain", "ns", "add-chain", "Dependent adds", "adds", "ns per add", AXIS_BYTES, NULL,
     "One add takes one cycle, so this estimates the clock."},
};

static bool has_word(const char *words, const char *word)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == strlen(word) && strncasecmp(words, word, length) == 0)
            return true;
    }
    return false;
}

const struct family *ms__family_of(const char *kernel, const char *metric)
{
    for (const struct family *family = families; family < families + COUNT_OF(families); family++)
        if (has_word(family->kernels, kernel) && (!metric || has_word(family->metrics, metric)))
            return family;
    return NULL;
}

int ms__family_rank(const struct family *family)
{
    return family ? (int)(family - families) + 1 : 0;
}
