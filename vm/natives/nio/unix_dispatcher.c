/* The natives behind java.nio.file: UnixNativeDispatcher but for its streams, and the copying of files.
 *
 * The library passes a path as the address of its bytes, and expects UnixException with the errno. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/natives/nio/unix_exception.h"
#include "vm/objects/object.h"
#include "vm/offheap/offheap.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define UNIX "sun/nio/fs/UnixNativeDispatcher."
#define ATTRIBUTES "Lsun/nio/fs/UnixFileAttributes;"

enum { HERE = WORLD_CURRENT_DIRECTORY, MICROS = 1000000, NANOS = 1000000000 };

/* In place of a path's address: the descriptor itself, or no second input. */
enum { NO_PATH = -1 };

/* Performs a call whose first inputs are the texts at Java's addresses. */
static int64_t perform_on(struct world_call *call, int64_t first, int64_t second)
{
    const int64_t addresses[] = {first, second};
    for (size_t index = 0; index < COUNT_OF(addresses); index++) {
        if (addresses[index] == NO_PATH)
            continue;
        const char *text = offheap_text(addresses[index]);
        if (!text)
            return call->result = -EFAULT;
        call->inputs[index] = io_text_bytes(text);
    }
    return io_perform(call);
}

/* Repeats a transfer that another thread cut short. */
#define UNINTERRUPTED(transfer)    \
    ({                             \
        int64_t outcome;           \
        do                         \
            outcome = (transfer);  \
        while (outcome == -EINTR); \
        outcome;                   \
    })

#define CALL(name, ...) ((struct world_call){.operation = WORLD_##name, .arguments = {__VA_ARGS__}})

/* A native that is one operation on up to two paths. */
#define UNIX_NATIVE(function, method, first, second, call)    \
    NATIVE(function, UNIX method)                             \
    {                                                         \
        return unix_result(perform_on(&call, first, second)); \
    }

UNIX_NATIVE(unix_link, "link0(JJ)V", args[0].j, args[2].j, CALL(make_link, false))
UNIX_NATIVE(unix_symlink, "symlink0(JJ)V", args[0].j, args[2].j, CALL(make_link, true))
UNIX_NATIVE(unix_unlink, "unlink0(J)V", args[0].j, NO_PATH, CALL(remove, HERE))
UNIX_NATIVE(unix_unlinkat, "unlinkat0(IJI)V", args[1].j, NO_PATH, CALL(remove, args[0].i, args[3].i))
UNIX_NATIVE(unix_rmdir, "rmdir0(J)V", args[0].j, NO_PATH, CALL(remove, HERE, AT_REMOVEDIR))
UNIX_NATIVE(unix_mknod, "mknod0(JIJ)V", args[0].j, NO_PATH, CALL(make_node, HERE, args[2].i, args[3].j))
UNIX_NATIVE(unix_mkdir, "mkdir0(JI)V", args[0].j, NO_PATH, CALL(make_directory, HERE, args[2].i))
UNIX_NATIVE(unix_rename, "rename0(JJ)V", args[0].j, args[2].j, CALL(rename, HERE, HERE))
UNIX_NATIVE(unix_renameat, "renameat0(IJIJ)V", args[1].j, args[4].j, CALL(rename, args[0].i, args[3].i))
UNIX_NATIVE(unix_access, "access0(JI)V", args[0].j, NO_PATH, CALL(access, HERE, args[2].i))
UNIX_NATIVE(unix_chmod, "chmod0(JI)V", args[0].j, NO_PATH, CALL(change_mode, HERE, args[2].i))
UNIX_NATIVE(unix_fchmod, "fchmod(II)V", NO_PATH, NO_PATH, CALL(change_mode, args[0].i, args[1].i))
UNIX_NATIVE(unix_chown, "chown0(JII)V", args[0].j, NO_PATH, CALL(change_owner, HERE, 0, args[2].i, args[3].i))
UNIX_NATIVE(unix_lchown, "lchown0(JII)V", args[0].j, NO_PATH,
            CALL(change_owner, HERE, AT_SYMLINK_NOFOLLOW, args[2].i, args[3].i))
UNIX_NATIVE(unix_fchown, "fchown(III)V", NO_PATH, NO_PATH, CALL(change_owner, args[0].i, 0, args[1].i, args[2].i))
UNIX_NATIVE(unix_fremovexattr, "fremovexattr0(IJ)V", args[1].j, NO_PATH, CALL(attribute_remove, args[0].i))

/* Linux cannot change the mode of a link itself, so the library never asks for that. */
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, UNIX "fchmodatNoFollowSupported0()Z");

NATIVE_SINCE(later_jdks, unix_fchmodat, UNIX "fchmodat0(IJII)V")
{
    return unix_result(args[4].i ? -ENOTSUP : perform_on(&CALL(change_mode, args[0].i, args[3].i), args[1].j, NO_PATH));
}

static bool attributes_have(const struct symbol *field)
{
    const struct class *attributes = KNOWN_CLASS("sun/nio/fs/UnixFileAttributes");
    return attributes && class_declared_field(attributes, field);
}

/* Before 17.0.11 the library has no field for a birth time's nanoseconds, and on Linux knows no birth time at all. */
static bool library_has_birth_times(void)
{
    return !revision_has(CHANGE_early_updates_of_17) || attributes_have(SYMBOL("st_birthtime_nsec"));
}

NATIVE(unix_capabilities, UNIX "init()I")
{
    /* JDKs number these differently: openat, extended attributes, and three ways to set times. Linux has them all. */
    enum { SYSTEM_CALLS = 0x3e, BIRTH_TIME = 1 << 16 };
    return int_value(SYSTEM_CALLS | (library_has_birth_times() ? BIRTH_TIME : 0));
}

/* Descriptors. */

static union value open_at(int directory, int64_t address, int flags, int mode)
{
    const char *path = offheap_text(address);
    return path ? unix_result(io_open(directory, path, flags, mode, false)) : NO_VALUE;
}

NATIVE(unix_open, UNIX "open0(JII)I")
{
    return open_at(HERE, args[0].j, args[2].i, args[3].i);
}

NATIVE(unix_openat, UNIX "openat0(IJII)I")
{
    return open_at(args[0].i, args[1].j, args[3].i, args[4].i);
}

NATIVE(unix_dup, UNIX "dup(I)I")
{
    return unix_result(io_duplicate(args[0].i));
}

NATIVE(unix_close, UNIX "close0(I)V")
{
    return unix_result(io_close(args[0].i));
}

NATIVE(unix_read, UNIX "read(IJI)I")
{
    return unix_result(UNINTERRUPTED(io_read(args[0].i, args[1].j, (uint32_t)args[3].i, IO_CURRENT_POSITION)));
}

NATIVE(unix_write, UNIX "write(IJI)I")
{
    return unix_result(UNINTERRUPTED(io_write(args[0].i, args[1].j, (uint32_t)args[3].i, IO_CURRENT_POSITION)));
}

/* Answers that are bytes. */

static union value output_bytes(struct world_call *call, int64_t path)
{
    if (perform_on(call, path, NO_PATH) < 0)
        return unix_result(call->result);
    LOCAL_TEXT(copy);
    text_append(&copy, call->output.data, call->output.length);
    return ref_value(array_new_bytes(text_chars(&copy), copy.length));
}

NATIVE(unix_getcwd, UNIX "getcwd()[B")
{
    return output_bytes(&IO_PATH_CALL(real_path, ".", 0), NO_PATH);
}

NATIVE(unix_realpath, UNIX "realpath0(J)[B")
{
    return output_bytes(&CALL(real_path, 0), args[0].j);
}

NATIVE(unix_readlink, UNIX "readlink0(J)[B")
{
    return output_bytes(&CALL(read_link, HERE), args[0].j);
}

NATIVE(unix_getpwuid, UNIX "getpwuid(I)[B")
{
    return output_bytes(&CALL(account_name, false, (uint32_t)args[0].i), NO_PATH);
}

NATIVE(unix_getgrgid, UNIX "getgrgid(I)[B")
{
    return output_bytes(&CALL(account_name, true, (uint32_t)args[0].i), NO_PATH);
}

NATIVE(unix_strerror, UNIX "strerror(I)[B")
{
    LOCAL_TEXT(text);
    const char *message = io_error_text(-(int64_t)args[0].i, &text);
    return ref_value(array_new_bytes(message, text.length));
}

static union value account_number(bool of_group, int64_t name)
{
    int64_t number = perform_on(&CALL(account_number, of_group), name, NO_PATH);
    return number == -ENOENT ? int_value(-1) : unix_result(number);
}

NATIVE(unix_getpwnam, UNIX "getpwnam0(J)I")
{
    return account_number(false, args[0].j);
}

NATIVE(unix_getgrnam, UNIX "getgrnam0(J)I")
{
    return account_number(true, args[0].j);
}

/* Status. */

/* Returns 0, or an error's negative number. */
static int64_t read_status(int directory, int64_t path, int flags, const union value *attributes)
{
    struct world_call call = CALL(status, directory, flags);
    if (perform_on(&call, path, NO_PATH) < 0)
        return call.result;
    struct world_file_status status;
    world_take_answer(&call, &status, sizeof status);
#define SET(type, field, value) \
    OBJECT_FIELD(type, attributes->ref, KNOWN_FIELD("sun/nio/fs/UnixFileAttributes", field)) = (type)(value)
    SET(int32_t, "st_mode", status.mode);
    SET(int64_t, "st_ino", status.identity.inode);
    SET(int64_t, "st_dev", status.identity.device);
    SET(int64_t, "st_rdev", status.special_device);
    SET(int32_t, "st_nlink", status.links);
    SET(int32_t, "st_uid", status.user);
    SET(int32_t, "st_gid", status.group);
    SET(int64_t, "st_size", status.size);
    SET(int64_t, "st_atime_sec", status.accessed.seconds);
    SET(int64_t, "st_atime_nsec", status.accessed.nanos);
    SET(int64_t, "st_mtime_sec", status.modified.seconds);
    SET(int64_t, "st_mtime_nsec", status.modified.nanos);
    SET(int64_t, "st_ctime_sec", status.changed.seconds);
    SET(int64_t, "st_ctime_nsec", status.changed.nanos);
    if (library_has_birth_times()) {
        SET(int64_t, "st_birthtime_sec", status.born.seconds);
        SET(int64_t, "st_birthtime_nsec", status.born.nanos);
    }
    if (revision_has(CHANGE_later_jdks) && attributes_have(SYMBOL("birthtime_available")))
        SET(bool, "birthtime_available", true); /* where there is none, both stand in the time of the last write */
#undef SET
    return 0;
}

static union value fill_attributes(int directory, int64_t path, int flags, const union value *attributes)
{
    return unix_result(read_status(directory, path, flags, attributes));
}

/* These two return an error's number in place of throwing. */
NATIVE_SINCE(later_jdks, unix_try_stat, UNIX "stat0(J" ATTRIBUTES ")I")
{
    return int_value((int32_t)-read_status(HERE, args[0].j, 0, &args[2]));
}

NATIVE_SINCE(later_jdks, unix_try_access, UNIX "access0(JI)I")
{
    return int_value((int32_t)-perform_on(&CALL(access, HERE, args[2].i), args[0].j, NO_PATH));
}

NATIVE(unix_stat, UNIX "stat0(J" ATTRIBUTES ")V")
{
    return fill_attributes(HERE, args[0].j, 0, &args[2]);
}

NATIVE(unix_lstat, UNIX "lstat0(J" ATTRIBUTES ")V")
{
    return fill_attributes(HERE, args[0].j, AT_SYMLINK_NOFOLLOW, &args[2]);
}

NATIVE(unix_fstat, UNIX "fstat(I" ATTRIBUTES ")V")
{
    return fill_attributes(args[0].i, NO_PATH, 0, &args[1]);
}

NATIVE(unix_fstatat, UNIX "fstatat0(IJI" ATTRIBUTES ")V")
{
    return fill_attributes(args[0].i, args[1].j, args[3].i, &args[4]);
}

NATIVE(unix_mode, UNIX "stat1(J)I")
{
    int64_t mode = perform_on(&CALL(file_mode, HERE), args[0].j, NO_PATH);
    return int_value(mode < 0 ? 0 : (int32_t)mode);
}

NATIVE(unix_exists, UNIX "exists0(J)Z")
{
    return bool_value(perform_on(&CALL(access, HERE, F_OK), args[0].j, NO_PATH) == 0);
}

NATIVE(unix_statvfs, UNIX "statvfs0(JLsun/nio/fs/UnixFileStoreAttributes;)V")
{
    struct world_call call = CALL(volume_status, 0);
    if (perform_on(&call, args[0].j, NO_PATH) < 0)
        return unix_result(call.result);
    struct world_volume_status volume;
    world_take_answer(&call, &volume, sizeof volume);
#define STORE_FIELD(field) OBJECT_FIELD(int64_t, args[2].ref, KNOWN_FIELD("sun/nio/fs/UnixFileStoreAttributes", field))
    STORE_FIELD("f_frsize") = volume.block_size;
    STORE_FIELD("f_blocks") = volume.blocks;
    STORE_FIELD("f_bfree") = volume.free_blocks;
    STORE_FIELD("f_bavail") = volume.usable_blocks;
#undef STORE_FIELD
    return NO_VALUE;
}

/* Times. One before 1970 with a fraction is refused with EINVAL, as on HotSpot; the library then sets 0. */

static struct world_file_time file_time(int64_t time, int64_t per_second)
{
    return (struct world_file_time){time / per_second, time % per_second * (NANOS / per_second)};
}

/* `times` is two longs. */
static union value change_times(int directory, int64_t path, int flags, const union value *times, int64_t per_second)
{
    struct world_file_times both = {file_time(times[0].j, per_second), file_time(times[2].j, per_second)};
    struct world_call call = CALL(change_times, directory, flags);
    call.inputs[1] = (struct world_bytes){&both, sizeof both};
    return unix_result(perform_on(&call, path, NO_PATH));
}

NATIVE(unix_utimes, UNIX "utimes0(JJJ)V")
{
    return change_times(HERE, args[0].j, 0, &args[2], MICROS);
}

NATIVE(unix_lutimes, UNIX "lutimes0(JJJ)V")
{
    return change_times(HERE, args[0].j, AT_SYMLINK_NOFOLLOW, &args[2], MICROS);
}

NATIVE(unix_futimes, UNIX "futimes(IJJ)V")
{
    return change_times(args[0].i, NO_PATH, 0, &args[1], MICROS);
}

NATIVE(unix_futimens, UNIX "futimens(IJJ)V")
{
    return change_times(args[0].i, NO_PATH, 0, &args[1], NANOS);
}

NATIVE_SINCE(later_jdks, unix_utimensat, UNIX "utimensat0(IJJJI)V")
{
    return change_times(args[0].i, args[1].j, args[7].i, &args[3], NANOS);
}

/* Extended attributes. */

/* The call's second argument is the room at `address`. */
static union value read_attributes(struct world_call *call, int64_t name, int64_t address)
{
    size_t room = (size_t)call->arguments[1];
    if (perform_on(call, name, NO_PATH) >= 0)
        offheap_store(address, call->output.data, call->output.length < room ? call->output.length : room);
    return unix_result(call->result);
}

NATIVE(unix_fgetxattr, UNIX "fgetxattr0(IJJI)I")
{
    return read_attributes(&CALL(attribute_get, args[0].i, (uint32_t)args[5].i), args[1].j, args[3].j);
}

NATIVE(unix_flistxattr, UNIX "flistxattr(IJI)I")
{
    return read_attributes(&CALL(attribute_list, args[0].i, (uint32_t)args[3].i), NO_PATH, args[1].j);
}

NATIVE(unix_fsetxattr, UNIX "fsetxattr0(IJJI)V")
{
    struct world_call call = CALL(attribute_set, args[0].i);
    call.inputs[1] = (struct world_bytes){offheap_access(args[3].j, (uint32_t)args[5].i, false), (uint32_t)args[5].i};
    return call.inputs[1].data ? unix_result(perform_on(&call, args[1].j, NO_PATH)) : NO_VALUE;
}

/* Copying. */

/* For files that sendfile refuses. Returns how much it copied, which is 0 at the end, or a failure. */
static int64_t copy_through_machine(int source, int target)
{
    enum { BUFFER_BYTES = 65536 };
    int64_t buffer = offheap_allocate(BUFFER_BYTES);
    if (!buffer)
        return -ENOMEM;
    int64_t count = UNINTERRUPTED(io_read(source, buffer, BUFFER_BYTES, IO_CURRENT_POSITION));
    for (int64_t done = 0; done < count;) {
        int64_t written = UNINTERRUPTED(io_write(target, buffer + done, (size_t)(count - done), IO_CURRENT_POSITION));
        if (written < 0)
            count = written;
        else
            done += written;
    }
    offheap_free(buffer);
    return count;
}

static union value copy_file(int target, int source, int64_t cancel_flag)
{
    enum { CANCELLABLE_STEP = 1 << 20 };
    for (bool direct = true;;) {
        int64_t count =
            direct ? io_transfer(source, target, IO_CURRENT_POSITION, cancel_flag ? CANCELLABLE_STEP : INT64_MAX)
                   : copy_through_machine(source, target);
        if (count == -EINVAL && direct)
            direct = false;
        else if (count <= 0 && count != -EINTR)
            return unix_result(count);
        if (cancel_flag) {
            /* Another thread sets the flag, and it can run only while this one waits. */
            thread_wait_descriptor(NO_DESCRIPTOR, 0, 0);
            const int32_t *cancelled = offheap_access(cancel_flag, sizeof *cancelled, false);
            if (!cancelled || *cancelled)
                return unix_result(-ECANCELED);
        }
    }
}

NATIVE(unix_copy, "sun/nio/fs/UnixCopyFile.transfer(IIJ)V")
{
    return copy_file(args[0].i, args[1].i, args[2].j);
}
NATIVE_ALIAS_SINCE(later_jdks, unix_copy, "sun/nio/fs/LinuxNativeDispatcher.directCopy0(IIJ)I");

/* The buffer that the library offers is not needed. */
NATIVE_SINCE(later_jdks, unix_copy_buffered, "sun/nio/fs/UnixFileSystem.bufferedCopy0(IIJIJ)V")
{
    return copy_file(args[0].i, args[1].i, args[5].j);
}

/* Advice to the host's page cache. */
NATIVE_ALIAS_SINCE(later_jdks, native_do_nothing, "sun/nio/fs/LinuxNativeDispatcher.posix_fadvise(IJJI)I");
