/* Tells whether a file that the program has opened is its standard output or error under another name.
 *
 * Being the same file is not enough. Both streams are often one terminal or pipe, and a program whose output is
 * /dev/null, or a log, may also open that by its own name. So the name is followed, link by link. */
#include "replay/worlds/live/parts.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <linux/major.h>
#include <stdio.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <termios.h>
#include <unistd.h>

enum { MOST_LINKS = 40, NO_DESCRIPTOR_NAMED = -1 };

static bool is_stream(const struct live_world *world, int stream, const struct stat *opened)
{
    /* The host's standard error outlives the program's, so what is opened through it is still printed. */
    const struct live_descriptor *own = &world->descriptors[stream];
    struct stat status;
    return (stream == STDERR_FILENO || (own->host == stream && !own->replaced)) && fstat(stream, &status) == 0 &&
           status.st_dev == opened->st_dev && status.st_ino == opened->st_ino;
}

static bool is_link_in_proc(int directory, const char *path)
{
    int link = openat(directory, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct statfs volume;
    bool found = link >= 0 && fstatfs(link, &volume) == 0 && volume.f_type == PROC_SUPER_MAGIC;
    if (link >= 0)
        close(link);
    return found;
}

/* If a path leads through /proc/PID/fd/N, this returns N for 1 and 2, and 0 for any other. */
static int descriptor_named(int directory, const char *name)
{
    char path[2 * PATH_MAX], target[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s", name);
    for (int links = 0; links < MOST_LINKS; links++) {
        ssize_t length = readlinkat(directory, path, target, sizeof target);
        if (length <= 0)
            break;
        char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
        if (is_link_in_proc(directory, path))
            return strcmp(last, "1") == 0 ? STDOUT_FILENO : strcmp(last, "2") == 0 ? STDERR_FILENO : 0;
        char *rest = *target == '/' ? path : last;
        (void)snprintf(rest, sizeof path - (size_t)(rest - path), "%.*s", (int)length, target);
    }
    return NO_DESCRIPTOR_NAMED;
}

LIVE(standard_stream)
{
    int host = live_host_descriptor(world, call->arguments[1]);
    struct stat opened;
    if (fstat(host, &opened) < 0)
        return 0;
    /* /dev/tty. What it gets must stay out of an output that was redirected. */
    if (S_ISCHR(opened.st_mode) && opened.st_rdev == makedev(TTYAUX_MAJOR, 0))
        return tcgetsid(STDOUT_FILENO) == getsid(0) ? STDOUT_FILENO : STDERR_FILENO;
    bool is_output = is_stream(world, STDOUT_FILENO, &opened), is_error = is_stream(world, STDERR_FILENO, &opened);
    if (!is_output && !is_error)
        return 0;
    int64_t place = call->arguments[0];
    int directory = place == WORLD_CURRENT_DIRECTORY ? AT_FDCWD : live_host_descriptor(world, place);
    int named = descriptor_named(directory, live_input_text(world, call, 0));
    if ((named == NO_DESCRIPTOR_NAMED && !isatty(host)) ||
        (named == STDOUT_FILENO && world->descriptors[named].replaced))
        return 0;
    return is_error && (named == STDERR_FILENO || !is_output) ? STDERR_FILENO : STDOUT_FILENO;
}
