/* Preloaded, makes every path that has "/nfs" in it seem to be on NFS, which has no unnamed files. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

int statfs(const char *path, struct statfs *volume)
{
    int result = (int)syscall(SYS_statfs, path, volume);
    if (result == 0 && strstr(path, "/nfs"))
        volume->f_type = NFS_SUPER_MAGIC;
    return result;
}

int open(const char *path, int flags, ...)
{
    if ((flags & O_TMPFILE) == O_TMPFILE && strstr(path, "/nfs")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list rest;
    va_start(rest, flags);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    return openat(AT_FDCWD, path, flags, mode);
}
