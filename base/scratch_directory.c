/* Making and removing scratch directories. */
#include "base/scratch_directory.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *scratch_parent(void)
{
    const char *parent = getenv("TMPDIR");
    return parent && *parent ? parent : "/tmp";
}

bool scratch_create(struct scratch *scratch, struct problem *problem)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/reprise-work-XXXXXX", scratch_parent());
    return (mkdtemp(pattern) && realpath(pattern, scratch->path)) ||
           problem_set(problem, "cannot create %s: %s; TMPDIR chooses another place", pattern, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

void scratch_remove(const struct scratch *scratch)
{
    enum { OPEN_DIRECTORIES = 8 };
    nftw(scratch->path, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}
