#include "harness/arena.h"

#include "base/array.h"
#include "base/text.h"
#include "machine/memory.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

size_t ms__page_bytes(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static size_t whole_pages(const struct arena *arena, size_t bytes)
{
    size_t page_bytes = arena->wants_huge ? (size_t)ms__huge_page_bytes() : ms__page_bytes();
    return roundup(bytes, page_bytes);
}

/* The slack that alignment leaves also keeps the kernel from merging two threads' mappings. */
static bool map(struct arena *arena, struct error *error)
{
    size_t huge_bytes = (size_t)ms__huge_page_bytes();
    size_t usable = roundup(arena->capacity, huge_bytes);
    void *mapping = mmap(NULL, usable + huge_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return FAIL(error, "cannot map %s of memory: %s", ms__size_text((double)usable).text,
                    strerror(errno));
    arena->mapping = mapping;
    arena->mapping_bytes = usable + huge_bytes;
    arena->base = (char *)mapping + (-(uintptr_t)mapping & (huge_bytes - 1));

    /* This is only a request. What was obtained is read back below. */
    madvise(arena->base, usable, arena->wants_huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return true;
}

static void prefault(char *start, size_t bytes)
{
    /* One call is a third faster than a fault per page, but needs Linux 5.14. */
    if (madvise(start, bytes, MADV_POPULATE_WRITE) == 0)
        return;
    for (size_t offset = 0, page_bytes = ms__page_bytes(); offset < bytes; offset += page_bytes)
        ((volatile char *)start)[offset] = 0;
}

bool ms__arena_fit(struct arena *arena, size_t bytes, struct error *error)
{
    if (bytes <= arena->resident)
        return true;
    if (!arena->mapping && !map(arena, error))
        return false;
    bytes = whole_pages(arena, bytes);
    prefault(arena->base + arena->resident, bytes - arena->resident);
    arena->resident = bytes;
    uint64_t huge_bytes = arena->wants_huge ? ms__huge_bytes_at(arena->base) : 0;
    arena->pages = huge_bytes == 0 ? "small" : huge_bytes >= bytes ? "huge" : "mixed";
    return true;
}

void ms__arena_trim(struct arena *arena, size_t bytes)
{
    if (bytes == 0)
        ms__arena_release(arena);
    bytes = whole_pages(arena, bytes);
    if (bytes >= arena->resident)
        return;
    madvise(arena->base + bytes, arena->resident - bytes, MADV_DONTNEED);
    arena->resident = bytes;
}

void ms__arena_release(struct arena *arena)
{
    if (arena->mapping)
        munmap(arena->mapping, arena->mapping_bytes);
    *arena = (struct arena){.capacity = arena->capacity, .wants_huge = arena->wants_huge};
}
