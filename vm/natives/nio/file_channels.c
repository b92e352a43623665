/* The natives of sun.nio.ch for files and pipes, and those that every channel uses. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/reentry.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define DISPATCHER "sun/nio/ch/FileDispatcherImpl."
#define UNIX_DISPATCHER "sun/nio/ch/UnixFileDispatcherImpl."
#define FD "Ljava/io/FileDescriptor;"

/* The descriptor in the first argument of a static method. */
static int subject(const union value *args)
{
    return io_descriptor(args[0].ref);
}

static union value int_status(int64_t result, bool reading)
{
    return int_value((int32_t)io_status(result, reading));
}

NATIVE_ALIAS(native_do_nothing, DISPATCHER "init()V");
NATIVE_ALIAS(native_true, DISPATCHER "canTransferToFromOverlappedMap0()Z");

NATIVE(dispatcher_read, DISPATCHER "read0(" FD "JI)I")
{
    RESUMABLE;
    return int_status(io_read(subject(args), args[1].j, (uint32_t)args[3].i, IO_CURRENT_POSITION), true);
}

NATIVE(dispatcher_read_at, DISPATCHER "pread0(" FD "JIJ)I")
{
    return int_status(io_read(subject(args), args[1].j, (uint32_t)args[3].i, args[4].j), true);
}

NATIVE(dispatcher_read_vector, DISPATCHER "readv0(" FD "JI)J")
{
    return long_value(io_status(io_read_vector(subject(args), args[1].j, args[3].i), true));
}

NATIVE(dispatcher_write, DISPATCHER "write0(" FD "JI)I")
{
    RESUMABLE;
    return int_status(io_write(subject(args), args[1].j, (uint32_t)args[3].i, IO_CURRENT_POSITION), false);
}

NATIVE(dispatcher_write_at, DISPATCHER "pwrite0(" FD "JIJ)I")
{
    return int_status(io_write(subject(args), args[1].j, (uint32_t)args[3].i, args[4].j), false);
}

NATIVE(dispatcher_write_vector, DISPATCHER "writev0(" FD "JI)J")
{
    return long_value(io_status(io_write_vector(subject(args), args[1].j, args[3].i), false));
}

NATIVE(dispatcher_force, DISPATCHER "force0(" FD "Z)I")
{
    return int_status(IO_ASK(sync, subject(args), args[1].i), false);
}

/* A negative offset asks for the position. */
NATIVE(dispatcher_seek, DISPATCHER "seek0(" FD "J)J")
{
    int64_t offset = args[1].j;
    return io_long_result(WORLD_ASK(seek, subject(args), offset < 0 ? 0 : offset, offset < 0 ? SEEK_CUR : SEEK_SET));
}

NATIVE(dispatcher_truncate, DISPATCHER "truncate0(" FD "J)I")
{
    return int_status(io_truncate(subject(args), args[1].j), false);
}

NATIVE(dispatcher_size, DISPATCHER "size0(" FD ")J")
{
    return io_long_result(IO_ASK(size, subject(args)));
}

NATIVE(dispatcher_lock, DISPATCHER "lock0(" FD "ZJJZ)I")
{
    enum { NO_LOCK = -1, LOCKED = 0, LOCK_INTERRUPTED = 2 };
    int64_t result = io_lock(subject(args), args[6].i ? F_RDLCK : F_WRLCK, args[2].j, args[4].j, args[1].i);
    if (result == -EAGAIN || result == -EINTR)
        return int_value(result == -EAGAIN ? NO_LOCK : LOCK_INTERRUPTED);
    return result < 0 ? io_throw(result) : int_value(LOCKED);
}

NATIVE(dispatcher_unlock, DISPATCHER "release0(" FD "JJ)V")
{
    return io_long_result(io_lock(subject(args), F_UNLCK, args[1].j, args[3].j, false));
}

NATIVE(dispatcher_close, DISPATCHER "close0(" FD ")V")
{
    return subject(args) == -1 ? NO_VALUE : io_long_result(io_close(subject(args)));
}

NATIVE(dispatcher_pre_close, DISPATCHER "preClose0(" FD ")V")
{
    return io_long_result(io_pre_close(subject(args)));
}

NATIVE(dispatcher_duplicate, DISPATCHER "dup0(" FD FD ")V")
{
    int target = io_descriptor(args[1].ref);
    io_set_blocking(target, io_is_blocking(subject(args)));
    return io_long_result(io_duplicate_onto(subject(args), target));
}

NATIVE(dispatcher_set_direct, DISPATCHER "setDirect0(" FD ")I")
{
    return int_status(WORLD_ASK(set_direct, subject(args), true), false);
}

NATIVE_SINCE(later_jdks, dispatcher_available, UNIX_DISPATCHER "available0(" FD ")I")
{
    int64_t count = IO_ASK(available, subject(args));
    return int_value(count < 0 ? 0 : count < INT32_MAX ? (int32_t)count : INT32_MAX);
}

NATIVE_SINCE(later_jdks, dispatcher_is_special, UNIX_DISPATCHER "isOther0(" FD ")Z")
{
    int64_t mode = IO_ASK(file_mode, subject(args));
    return mode < 0 ? io_throw(mode) : bool_value(!S_ISREG(mode) && !S_ISDIR(mode) && !S_ISLNK(mode));
}

/* `args`: the source, a position in it, a count, the target. */
static union value transfer(const union value *args)
{
    int64_t result = io_transfer(subject(args), io_descriptor(args[5].ref), args[1].j, args[3].j);
    return long_value(result == -EINVAL ? IO_UNSUPPORTED_CASE : io_status(result, false));
}

NATIVE(channel_transfer, "sun/nio/ch/FileChannelImpl.transferTo0(" FD "JJ" FD ")J")
{
    return transfer(args + 1);
}

NATIVE_SINCE(later_jdks, dispatcher_transfer_to, DISPATCHER "transferTo0(" FD "JJ" FD "Z)J")
{
    return transfer(args);
}

/* The answer on a Linux without copy_file_range, after which the library reads and writes. */
NATIVE_SINCE(later_jdks, dispatcher_transfer_from, DISPATCHER "transferFrom0(" FD FD "JJZ)J")
{
    return long_value(IO_UNSUPPORTED);
}

NATIVE(channel_transfer_limit, "sun/nio/ch/FileChannelImpl.maxDirectTransferSize0()I")
{
    return int_value(INT32_MAX & -PAGE_BYTES); /* Linux's limit for one sendfile */
}

/* All zero with an exception pending. */
static struct world_file_identity identity_of(jref file_descriptor)
{
    struct world_file_status status = {0};
    struct world_call call = IO_PATH_CALL(status, "", io_descriptor(file_descriptor));
    if (io_perform(&call) < 0)
        io_throw(call.result);
    else
        world_take_answer(&call, &status, sizeof status);
    return status.identity;
}

NATIVE(file_key_init, "sun/nio/ch/FileKey.init(" FD ")V")
{
    struct world_file_identity identity = identity_of(args[1].ref);
    OBJECT_FIELD(int64_t, args[0].ref, KNOWN_FIELD("sun/nio/ch/FileKey", "st_dev")) = identity.device;
    OBJECT_FIELD(int64_t, args[0].ref, KNOWN_FIELD("sun/nio/ch/FileKey", "st_ino")) = identity.inode;
    return NO_VALUE;
}

NATIVE_SINCE(later_jdks, file_key_parts, "sun/nio/ch/FileKey.init(" FD "[J)V")
{
    struct world_file_identity identity = identity_of(args[0].ref);
    int64_t *parts = array_elements(args[1].ref);
    parts[0] = identity.device;
    parts[1] = identity.inode;
    return NO_VALUE;
}

/* As on HotSpot. */
NATIVE(util_random_bytes, "sun/nio/ch/IOUtil.randomBytes([B)Z")
{
    return throw_plain("java/lang/UnsupportedOperationException");
}

NATIVE(util_make_pipe, "sun/nio/ch/IOUtil.makePipe(Z)J")
{
    int32_t ends[2];
    int64_t result = io_pipe(ends);
    if (result < 0)
        return io_throw(result);
    io_set_blocking(ends[0], args[0].i);
    io_set_blocking(ends[1], args[0].i);
    return long_value((int64_t)((uint64_t)ends[0] << 32 | (uint32_t)ends[1]));
}

NATIVE(util_write_byte, "sun/nio/ch/IOUtil.write1(IB)I")
{
    return int_status(io_offer(args[0].i, &(char){(char)args[1].i}, 1, IO_CURRENT_POSITION), false);
}

NATIVE(util_drain, "sun/nio/ch/IOUtil.drain(I)Z")
{
    enum { BATCH_BYTES = 64 };
    bool any = false;
    int64_t count;
    do {
        const void *bytes;
        count = io_fetch(args[0].i, BATCH_BYTES, IO_CURRENT_POSITION, &bytes);
        any |= count > 0;
    } while (count == BATCH_BYTES);
    return count < 0 && count != -EAGAIN ? io_throw(count) : bool_value(any);
}

NATIVE(util_drain_byte, "sun/nio/ch/IOUtil.drain1(I)I")
{
    const void *bytes;
    int64_t count = io_fetch(args[0].i, 1, IO_CURRENT_POSITION, &bytes);
    return int_status(count == -EAGAIN ? 0 : count, false);
}

NATIVE(util_configure_blocking, "sun/nio/ch/IOUtil.configureBlocking(" FD "Z)V")
{
    if (subject(args) < 0)
        return io_throw(-EBADF);
    io_set_blocking(subject(args), args[1].i);
    return NO_VALUE;
}

NATIVE(util_descriptor, "sun/nio/ch/IOUtil.fdVal(" FD ")I")
{
    return int_value(subject(args));
}

NATIVE(util_set_descriptor, "sun/nio/ch/IOUtil.setfdVal(" FD "I)V")
{
    if (!args[0].ref)
        return throw_null_pointer();
    io_set_descriptor(args[0].ref, args[1].i);
    return NO_VALUE;
}

NATIVE(util_descriptor_limit, "sun/nio/ch/IOUtil.fdLimit()I")
{
    return int_status(WORLD_ASK(host_figure, WORLD_FIGURE_DESCRIPTOR_LIMIT), false);
}

NATIVE(util_vector_limit, "sun/nio/ch/IOUtil.iovMax()I")
{
    return int_value(IO_VECTOR_LIMIT);
}

NATIVE_SINCE(later_jdks, util_vector_byte_limit, "sun/nio/ch/IOUtil.writevMax()J")
{
    return long_value(INT32_MAX);
}

NATIVE_ALIAS(native_do_nothing, "sun/nio/ch/NativeThread.init()V");
/* False makes the library pre-close a descriptor first, so that a thread that is not yet waiting cannot miss it. */
NATIVE_ALIAS(native_do_nothing, "sun/nio/ch/NativeThread.supportPendingSignals0()Z");

NATIVE(native_thread_current, "sun/nio/ch/NativeThread.current()J")
{
    return long_value(thread_platform(current_thread)->id);
}

NATIVE(native_thread_signal, "sun/nio/ch/NativeThread.signal(J)V")
{
    struct thread *thread = thread_by_id((uint32_t)args[0].j);
    if (thread)
        thread_signal(thread_on_top(thread));
    return NO_VALUE;
}
