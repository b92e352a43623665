/* A file is written without a name (O_TMPFILE), so the kernel discards it with the process. Where a file system cannot
 * do that, as NFS cannot, it has a temporary name, and a second process outlives this one to remove it. */
#include "base/whole_file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <signal.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

struct descriptor_path {
    char text[32];
};

static struct descriptor_path path_of(int descriptor)
{
    struct descriptor_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

static bool fail_with(int error)
{
    errno = error;
    return false;
}

/* What `name` means in the directory of `path`. */
static bool beside(const char *path, const char *name, char result[PATH_MAX])
{
    int kept = *name == '/' ? 0 : (int)(basename(path) - path);
    return snprintf(result, PATH_MAX, "%.*s%s", kept, path, name) < PATH_MAX || fail_with(ENAMETOOLONG);
}

/* The links in /proc stand for open files, whatever names those have. */
static bool is_in_proc(const char *path)
{
    char directory[PATH_MAX];
    struct statfs volume;
    return beside(path, ".", directory) && statfs(directory, &volume) == 0 && volume.f_type == PROC_SUPER_MAGIC;
}

/* Unlike realpath, it also follows a link to what does not exist yet. */
static bool follow_links(char path[PATH_MAX])
{
    for (int links = 0; links < MOST_LINKS; links++) {
        char content[PATH_MAX] = {0}, next[PATH_MAX];
        if (is_in_proc(path) || readlink(path, content, sizeof content - 1) < 0)
            return true;
        if (!beside(path, content, next))
            return false;
        memcpy(path, next, strlen(next) + 1);
    }
    return fail_with(ELOOP);
}

/* One of this process's own descriptors is shared, so that the bytes land where a shell's > or >> has put it. */
static int open_directly(const char *path, const struct stat *status)
{
    char *end;
    int number = (int)strtol(basename(path), &end, 10);
    struct stat own;
    if (!*end && is_in_proc(path) && fstat(number, &own) == 0 && own.st_dev == status->st_dev &&
        own.st_ino == status->st_ino)
        return fcntl(number, F_DUPFD_CLOEXEC, 0);
    return open(path, O_WRONLY | O_CLOEXEC | (S_ISREG(status->st_mode) ? O_APPEND : 0));
}

static bool choose_temporary(struct whole_file *file)
{
    uint64_t noise;
    randombytes_buf(&noise, sizeof noise);
    char name[32];
    snprintf(name, sizeof name, ".reprise-%016" PRIx64, noise);
    return beside(file->target, name, file->temporary);
}

static sigset_t block_signals(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

/* Nothing is written to the pipe: the read returns when the other process has ended. */
static _Noreturn void be_janitor(int pipe_end, const char *temporary)
{
    setsid();
    dup2(pipe_end, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    _exit(read(STDIN_FILENO, &(char){0}, 1) != 0 || unlink(temporary) < 0);
}

static bool start_janitor(struct whole_file *file)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;
    /* It keeps them blocked, so Ctrl-C does not end it. */
    sigset_t before = block_signals();
    pid_t janitor = fork();
    if (janitor == 0)
        be_janitor(ends[0], file->temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    close(ends[0]);
    if (janitor < 0) {
        close(ends[1]);
        return false;
    }
    file->janitor = janitor;
    file->janitor_pipe = ends[1];
    return true;
}

static int open_unnamed(const char *target)
{
    char directory[PATH_MAX];
    int descriptor = beside(target, ".", directory) ? open(directory, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0600) : -1;
    /* Without /proc it could never be given a name. */
    if (descriptor < 0 || access(path_of(descriptor).text, F_OK) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

bool whole_file_open(struct whole_file *file, const char *path, enum whole_file_mode mode)
{
    *file = (struct whole_file){.descriptor = -1, .mode = mode};
    /* The kernel follows the links first, since it may forbid that, as it does another user's in /tmp. */
    struct stat status;
    bool exists = (mode == WHOLE_FILE_NEW ? lstat : stat)(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return false;
    if (exists && mode == WHOLE_FILE_NEW)
        return fail_with(EEXIST);
    if (!beside("", path, file->target) || !follow_links(file->target))
        return false;
    if (exists && (!S_ISREG(status.st_mode) || is_in_proc(file->target))) {
        file->descriptor = open_directly(file->target, &status);
        *file->target = 0;
        return file->descriptor >= 0;
    }
    /* A rename would not mind that the older file is write-protected. */
    if (exists && access(file->target, W_OK) < 0)
        return false;
    file->descriptor = open_unnamed(file->target);
    if (file->descriptor < 0 && choose_temporary(file) && start_janitor(file))
        file->descriptor = open(file->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return file->descriptor >= 0 || whole_file_close(file, false);
}

static bool link_unnamed(const struct whole_file *file, const char *name)
{
    return linkat(AT_FDCWD, path_of(file->descriptor).text, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
}

static bool give_name(struct whole_file *file)
{
    if (!*file->temporary) {
        if (link_unnamed(file, file->target))
            return true;
        /* Only a rename replaces a file in one step, and that needs a name to start from. */
        if (errno != EEXIST || !choose_temporary(file) || !link_unnamed(file, file->temporary))
            return false;
    }
    if (file->mode == WHOLE_FILE_REPLACE)
        return rename(file->temporary, file->target) == 0;
    /* FAT has no links, and NFS no such rename. */
    return link(file->temporary, file->target) == 0 ||
           (errno == EPERM && renameat2(AT_FDCWD, file->temporary, AT_FDCWD, file->target, RENAME_NOREPLACE) == 0);
}

bool whole_file_close(struct whole_file *file, bool is_whole)
{
    bool is_direct = !*file->target, is_kept = is_whole && (is_direct || fsync(file->descriptor) == 0);
    sigset_t before = block_signals();
    is_kept = is_kept && (is_direct || give_name(file));
    int error = errno;
    if (file->descriptor >= 0)
        close(file->descriptor);
    if (*file->temporary)
        unlink(file->temporary);
    if (file->janitor) {
        /* Closing the pipe would not do while a child of this process has it too. */
        kill(file->janitor, SIGKILL);
        waitpid(file->janitor, NULL, 0);
        close(file->janitor_pipe);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = error;
    return is_kept;
}
