/* Preloaded, makes every path that has "/nfs" in it seem to be on NFS, which has no unnamed files. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <string.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <unistd.h>

int statfs(const char *file, struct statfs *buf)
{
    int result = (int)syscall(SYS_statfs, file, buf);
    if (result == 0 && strstr(file, "/nfs"))
        buf->f_type = NFS_SUPER_MAGIC;
    return result;
}

int open(const char *file, int oflag, ...)
{
    if ((oflag & O_TMPFILE) == O_TMPFILE && strstr(file, "/nfs")) {
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list rest;
    va_start(rest, oflag);
    mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    return openat(AT_FDCWD, file, oflag, mode);
}
