/* The live world's operations on the file system's names and on what is kept about a file. */
#include "replay/worlds/live/parts.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    LISTING_BYTES = 32768,
    MOUNT_LINE_BYTES = 65536,
    ATTRIBUTE_BYTES = 65536, /* Linux's limit for a value and for a list */
};

struct relative_path {
    int directory;
    const char *path;
    bool is_descriptor; /* the descriptor itself is meant */
};

static int host_directory(const struct live_world *world, int64_t descriptor)
{
    return descriptor == WORLD_CURRENT_DIRECTORY ? AT_FDCWD : live_host_descriptor(world, descriptor);
}

static struct relative_path place_of(struct live_world *world, const struct world_call *call)
{
    struct relative_path place = {host_directory(world, call->arguments[0]), live_input_text(world, call, 0), false};
    place.is_descriptor = place.directory != AT_FDCWD && !*place.path;
    return place;
}

/* The AT_ flags in a call's second argument, completed for its place. */
static int place_flags(struct relative_path place, const struct world_call *call)
{
    return (int)call->arguments[1] | (place.is_descriptor ? AT_EMPTY_PATH : 0);
}

LIVE(open)
{
    struct relative_path place = place_of(world, call);
    int flags = (int)call->arguments[1];
    int host = (int)TEMP_FAILURE_RETRY(
        openat(place.directory, place.path, flags | O_CLOEXEC | O_NONBLOCK, (mode_t)call->arguments[2]));
    struct stat status;
    if (host < 0) {
        int failure = errno;
        bool lacks_reader =
            failure == ENXIO && fstatat(place.directory, place.path, &status, 0) == 0 && S_ISFIFO(status.st_mode);
        return lacks_reader ? -EAGAIN : -failure;
    }
    int64_t failure = live_result(fstat(host, &status));
    if (!failure && call->arguments[3] && S_ISDIR(status.st_mode))
        failure = -EISDIR;
    if (failure) {
        close(host);
        return failure;
    }
    int64_t descriptor = live_adopt(world, host);
    if (descriptor < 0)
        return descriptor;
    live_note_file(world, descriptor, &status);
    /* Until its first writer comes, reading a FIFO finds the end, whereas poll says that it is not ready. So the wait
     * that a blocking open would make falls to the first read. */
    bool read_only = (flags & O_ACCMODE) == O_RDONLY;
    world->descriptors[descriptor].poll_first = read_only && S_ISFIFO(status.st_mode);
    if (!read_only && S_ISREG(status.st_mode))
        live_output_identity(world, call, &status);
    return descriptor;
}

static struct world_file_time file_time(struct statx_timestamp time)
{
    return (struct world_file_time){time.tv_sec, time.tv_nsec};
}

LIVE(status)
{
    struct relative_path place = place_of(world, call);
    struct statx found;
    if (statx(place.directory, place.path, place_flags(place, call), STATX_BASIC_STATS | STATX_BTIME, &found) < 0)
        return -errno;
    struct world_file_status status = {
        .identity = {(int64_t)makedev(found.stx_dev_major, found.stx_dev_minor), (int64_t)found.stx_ino},
        .mode = found.stx_mode,
        .links = found.stx_nlink,
        .user = found.stx_uid,
        .group = found.stx_gid,
        .special_device = (int64_t)makedev(found.stx_rdev_major, found.stx_rdev_minor),
        .size = (int64_t)found.stx_size,
        .accessed = file_time(found.stx_atime),
        .modified = file_time(found.stx_mtime),
        .changed = file_time(found.stx_ctime),
        .born = file_time(found.stx_mask & STATX_BTIME ? found.stx_btime : found.stx_mtime),
    };
    live_output_append(world, call, &status, sizeof status);
    return 0;
}

LIVE(file_mode)
{
    struct relative_path place = place_of(world, call);
    struct stat status;
    return fstatat(place.directory, place.path, &status, place_flags(place, call)) < 0 ? -errno : (int)status.st_mode;
}

LIVE(access)
{
    struct relative_path place = place_of(world, call);
    return live_result(faccessat(place.directory, place.path, (int)call->arguments[1], 0));
}

LIVE(real_path)
{
    char resolved[PATH_MAX];
    if (!realpath(live_input_text(world, call, 0), resolved))
        return -errno;
    live_output_append(world, call, resolved, strlen(resolved));
    return 0;
}

LIVE(read_link)
{
    struct relative_path place = place_of(world, call);
    char target[PATH_MAX + 1];
    ssize_t length = readlinkat(place.directory, place.path, target, sizeof target);
    if (length < 0)
        return -errno;
    if ((size_t)length == sizeof target)
        return -ENAMETOOLONG;
    live_output_append(world, call, target, (size_t)length);
    return 0;
}

LIVE(list)
{
    static _Alignas(struct dirent64) char entries[LISTING_BYTES];
    while (!call->output.length) {
        ssize_t size = getdents64(live_host_descriptor(world, call->arguments[0]), entries, sizeof entries);
        /* A directory that was removed while open has no more entries. */
        if (size <= 0)
            return size < 0 && errno != ENOENT ? -errno : 0;
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                live_output_text(world, call, entry->d_name);
            at += entry->d_reclen;
        }
    }
    return 0;
}

LIVE(make_directory)
{
    struct relative_path place = place_of(world, call);
    return live_result(mkdirat(place.directory, place.path, (mode_t)call->arguments[1]));
}

LIVE(make_node)
{
    struct relative_path place = place_of(world, call);
    return live_result(mknodat(place.directory, place.path, (mode_t)call->arguments[1], (dev_t)call->arguments[2]));
}

LIVE(make_link)
{
    const char *target = live_input_text(world, call, 0), *name = live_input_text(world, call, 1);
    return live_result(call->arguments[0] ? symlink(target, name) : link(target, name));
}

LIVE(remove)
{
    struct relative_path place = place_of(world, call);
    return live_result(unlinkat(place.directory, place.path, (int)call->arguments[1]));
}

LIVE(rename)
{
    struct relative_path from = place_of(world, call);
    const char *to = live_input_text(world, call, 1);
    return live_result(renameat(from.directory, from.path, host_directory(world, call->arguments[1]), to));
}

LIVE(change_mode)
{
    struct relative_path place = place_of(world, call);
    mode_t mode = (mode_t)call->arguments[1];
    return live_result(place.is_descriptor ? fchmod(place.directory, mode)
                                           : fchmodat(place.directory, place.path, mode, 0));
}

LIVE(change_owner)
{
    struct relative_path place = place_of(world, call);
    return live_result(fchownat(place.directory, place.path, (uid_t)call->arguments[2], (gid_t)call->arguments[3],
                                place_flags(place, call)));
}

LIVE(change_times)
{
    struct relative_path place = place_of(world, call);
    const struct world_file_times *given = call->inputs[1].data;
    struct timespec times[2] = {{given->accessed.seconds, given->accessed.nanos},
                                {given->modified.seconds, given->modified.nanos}};
    return live_result(place.is_descriptor ? futimens(place.directory, times)
                                           : utimensat(place.directory, place.path, times, (int)call->arguments[1]));
}

LIVE(volume_status)
{
    struct statvfs found;
    if (TEMP_FAILURE_RETRY(statvfs(live_input_text(world, call, 0), &found)) < 0)
        return -errno;
    struct world_volume_status status = {(int64_t)found.f_frsize, (int64_t)found.f_blocks, (int64_t)found.f_bfree,
                                         (int64_t)found.f_bavail, (int64_t)found.f_namemax};
    live_output_append(world, call, &status, sizeof status);
    return 0;
}

LIVE(mounts)
{
    FILE *table = setmntent(live_input_text(world, call, 0), "r");
    if (!table)
        return -errno;
    static char line[MOUNT_LINE_BYTES];
    for (struct mntent mount; getmntent_r(table, &mount, line, sizeof line);) {
        live_output_text(world, call, mount.mnt_fsname);
        live_output_text(world, call, mount.mnt_dir);
        live_output_text(world, call, mount.mnt_type);
        live_output_text(world, call, mount.mnt_opts);
    }
    endmntent(table);
    return 0;
}

/* The value of the attribute `name` or, for NULL, the list of names. */
static int64_t read_attributes(struct live_world *world, struct world_call *call, const char *name)
{
    int host = live_host_descriptor(world, call->arguments[0]);
    size_t most = (uint64_t)call->arguments[1] < ATTRIBUTE_BYTES ? (size_t)call->arguments[1] : ATTRIBUTE_BYTES;
    char *bytes = live_output(world, call, most);
    ssize_t size = name ? fgetxattr(host, name, bytes, most) : flistxattr(host, bytes, most);
    call->output.length = most && size > 0 ? (size_t)size : 0;
    return live_result(size);
}

LIVE(attribute_get)
{
    return read_attributes(world, call, live_input_text(world, call, 0));
}

LIVE(attribute_list)
{
    return read_attributes(world, call, NULL);
}

LIVE(attribute_set)
{
    struct relative_path file = place_of(world, call);
    return live_result(fsetxattr(file.directory, file.path, call->inputs[1].data, call->inputs[1].length, 0));
}

LIVE(attribute_remove)
{
    struct relative_path file = place_of(world, call);
    return live_result(fremovexattr(file.directory, file.path));
}

LIVE(notifier_create)
{
    return live_adopt(world, inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
}

LIVE(notifier_add)
{
    int host = live_host_descriptor(world, call->arguments[0]);
    return live_result(inotify_add_watch(host, live_input_text(world, call, 0), (uint32_t)call->arguments[1]));
}

LIVE(notifier_remove)
{
    return live_result(inotify_rm_watch(live_host_descriptor(world, call->arguments[0]), (int)call->arguments[1]));
}
