#include "base/output.h"

#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, struct error *error)
{
    return FAIL(error, "cannot write '%s': %s", path, strerror(errno));
}

static bool is_special(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

bool ms__output_check(const char *path, struct error *error)
{
    /* Opening and closing a named pipe would end its reader. */
    if (is_special(path))
        return access(path, W_OK) == 0 || cannot_write(path, error);
    struct output output;
    if (!ms__output_open(&output, path, error))
        return false;
    ms__output_discard(&output);
    return true;
}

static FILE *open_beside(struct output *output)
{
    struct stat old;
    bool exists = stat(output->name, &old) == 0;
    if (!exists && (errno != ENOENT || !*output->name))
        return NULL;
    errno = EISDIR;
    if (exists && (S_ISDIR(old.st_mode) || access(output->name, W_OK) != 0))
        return NULL;
    /* A symbolic link stays, and the file behind it is replaced. */
    if (!realpath(output->name, output->target))
        FORMAT(output->target, "%s", output->name);
    const char *slash = strrchr(output->target, '/');
    FORMAT(output->temporary, "%.*s.memstair-%d-%08lx",
           slash ? (int)(slash + 1 - output->target) : 0, output->target, (int)getpid(),
           (unsigned long)(now_ns() & 0xffffffff));
    FILE *file = fopen(output->temporary, "wxe");
    if (file && exists)
        fchmod(fileno(file), old.st_mode & 0777);
    return file;
}

bool ms__output_open(struct output *output, const char *path, struct error *error)
{
    *output = (struct output){.name = path};
    output->file = is_special(path) ? fopen(path, "we") : open_beside(output);
    return output->file || cannot_write(path, error);
}

bool ms__output_commit(struct output *output, struct error *error)
{
    bool replaces = *output->temporary;
    bool ok =
        (fflush(output->file) == 0 && !ferror(output->file)) || cannot_write(output->name, error);
    if (fclose(output->file) != 0 ||
        (ok && replaces && rename(output->temporary, output->target) != 0))
        ok = ok && cannot_write(output->name, error);
    if (!ok && replaces)
        unlink(output->temporary);
    return ok;
}

void ms__output_discard(struct output *output)
{
    fclose(output->file);
    if (*output->temporary)
        unlink(output->temporary);
}
