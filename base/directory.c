/* Creating directories. */
#include "base/directory.h"

#include "base/problem.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int directory_create(const char *path)
{
    char *above = problem_require_memory(strdup(path));
    for (char *slash = above; *above && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(above, 0700);
        *slash = '/';
    }
    free(above);
    return mkdir(path, 0700) == 0 || errno == EEXIST ? 0 : errno;
}
