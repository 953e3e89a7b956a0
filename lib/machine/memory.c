#include "machine/memory.h"

#include "base/array.h"
#include "base/text.h"
#include "machine/files.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

struct cgroup_files {
    const char *mount, *limit, *usage, *reclaimable;
};

static const struct cgroup_files cgroup_v1 = {"sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                              "memory.usage_in_bytes", "total_inactive_file"};
static const struct cgroup_files cgroup_v2 = {"sys/fs/cgroup", "memory.max", "memory.current",
                                              "inactive_file"};

static void tighten(struct memory_limit *limit, uint64_t bytes, const char *cause)
{
    if (bytes < limit->bytes)
        *limit = (struct memory_limit){bytes, cause};
}

/* Walks up to the mount point, which in a container is the container's own cgroup. */
static void tighten_by_cgroup(struct memory_limit *limit, const char *root,
                              const struct cgroup_files *files, char *path)
{
    for (;;) {
        char directory[PATH_MAX];
        uint64_t most, used = 0, reclaimable = 0;
        FORMAT(directory, "%s/%s%s", root, files->mount, path);
        if (ms__file_number(directory, files->limit, &most)) {
            ms__file_number(directory, files->usage, &used);
            ms__file_field(directory, "memory.stat", files->reclaimable, &reclaimable);
            used -= MIN(used, reclaimable);
            tighten(limit, most - MIN(most, used), "the cgroup's memory limit");
        }
        char *slash = strrchr(path, '/');
        if (!slash)
            return;
        *slash = '\0';
    }
}

static void tighten_by_cgroups(struct memory_limit *limit, const char *root)
{
    FILE *file = ms__file_open(root, "proc/self/cgroup");
    if (!file)
        return;
    char line[PATH_MAX]; /* "ID:CONTROLLERS:PATH"; version 2 names no controllers */
    while (fgets(line, sizeof line, file)) {
        char *path = line;
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (path && (!*controllers || strstr(controllers, "memory")))
            tighten_by_cgroup(limit, root, *controllers ? &cgroup_v1 : &cgroup_v2, ms__trim(path));
    }
    fclose(file);
}

struct memory_limit ms__memory_available(const char *root)
{
    struct memory_limit limit = {SIZE_MAX / 2, "the address space"};
    uint64_t free_kib;
    if (ms__file_field(root, "proc/meminfo", "MemAvailable:", &free_kib))
        tighten(&limit, free_kib * 1024, "free memory");
    tighten_by_cgroups(&limit, root);
    struct rlimit rlimit;
    if (getrlimit(RLIMIT_AS, &rlimit) == 0)
        tighten(&limit, rlimit.rlim_cur, "ulimit -v");
    if (getrlimit(RLIMIT_DATA, &rlimit) == 0)
        tighten(&limit, rlimit.rlim_cur, "ulimit -d");
    return limit;
}

uint64_t ms__huge_page_bytes(void)
{
    uint64_t bytes = 2 << 20;
    ms__file_number("", "sys/kernel/mm/transparent_hugepage/hpage_pmd_size", &bytes);
    return bytes;
}

uint64_t ms__huge_bytes_at(const void *address)
{
    static const char key[] = "AnonHugePages:";
    FILE *file = ms__file_open("", "proc/self/smaps");
    if (!file)
        return 0;
    char line[PATH_MAX];
    uint64_t bytes = 0;
    bool inside = false;
    while (fgets(line, sizeof line, file)) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16);
        if (*rest == '-') {
            inside =
                start <= (uintptr_t)address && (uintptr_t)address < strtoull(rest + 1, NULL, 16);
        } else if (inside && strncmp(line, key, strlen(key)) == 0) {
            bytes = strtoull(line + strlen(key), NULL, 10) * 1024;
            break;
        }
    }
    fclose(file);
    return bytes;
}
