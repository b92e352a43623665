/* The natives of FileDescriptor, FileInputStream, FileOutputStream and RandomAccessFile. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"
#include "vm/threads/call.h"
#include "vm/threads/reentry.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where each class keeps its FileDescriptor. */
#define INPUT KNOWN_FIELD("java/io/FileInputStream", "fd")
#define OUTPUT KNOWN_FIELD("java/io/FileOutputStream", "fd")
#define RANDOM KNOWN_FIELD("java/io/RandomAccessFile", "fd")

enum {
    NEW_FILE_MODE = 0666,
    /* Every attempt hashes all that it offers, and a pipe takes little at a time. */
    OFFER_BYTES = 1 << 18,
};

/* The descriptor of the stream that is the receiver; negative with IOException pending. */
static int open_descriptor(union value *args, uint32_t field)
{
    int descriptor = io_descriptor(object_ref(args[0].ref, field));
    if (descriptor < 0)
        throw_new("java/io/IOException", "Stream Closed");
    return descriptor;
}

static union value throw_not_found(union value *path, int64_t failure)
{
    LOCAL_TEXT(text);
    const char *chars = io_error_text(failure, &text);
    jref reason = platform_string_new(chars, text.length);
    if (!reason)
        return NO_VALUE;
    jref exception =
        call_new("java/io/FileNotFoundException", "(Ljava/lang/String;Ljava/lang/String;)V", path->ref, reason);
    return exception_pending() ? NO_VALUE : throw_object(exception);
}

static union value open_stream(union value *args, uint32_t field, int flags)
{
    LOCAL_TEXT(path);
    if (!platform_string_bytes(args[1].ref, &path))
        return NO_VALUE;
    while (path.length > 1 && path.chars[path.length - 1] == '/')
        path.chars[--path.length] = 0;
    int descriptor = io_open(WORLD_CURRENT_DIRECTORY, text_chars(&path), flags, NEW_FILE_MODE, true);
    if (descriptor < 0)
        return throw_not_found(&args[1], descriptor);
    jref holder = object_ref(args[0].ref, field);
    io_set_descriptor(holder, descriptor);
    OBJECT_FIELD(bool, holder, KNOWN_FIELD("java/io/FileDescriptor", "append")) = flags & O_APPEND;
    return NO_VALUE;
}

/* Checks the array, offset and length in args[1] to args[3]. False if that threw, or if there is nothing to do. */
static bool has_range(union value *args)
{
    if (!args[1].ref)
        throw_null_pointer();
    else if (args[2].i < 0 || args[3].i < 0 || args[3].i > array_length(args[1].ref) - args[2].i)
        throw_plain("java/lang/IndexOutOfBoundsException");
    return !exception_pending() && args[3].i > 0;
}

/* Reads into the array in the root `array` or, if that is NULL, into `bytes`. Returns the count; 0 at the end, and with
 * an exception pending. Neither an interrupt nor a close ends the wait, as on HotSpot. */
static int32_t read_stream(int descriptor, union value *array, int32_t offset, int32_t length, char *bytes)
{
    io_hold(descriptor);
    int32_t done = 0;
    int64_t count;
    do {
        RESUMABLE_IF(done == 0);
        const void *output;
        count = io_fetch(descriptor, (size_t)(length - done), IO_CURRENT_POSITION, &output);
        if (count > 0) {
            memcpy((array ? array_elements(array->ref) : bytes) + offset + done, output, (size_t)count);
            done += (int32_t)count;
        }
    } while (count == -EINTR || (count == WORLD_TRANSFER_LIMIT && done < length));
    io_let_go(descriptor);
    if (count < 0 && !done)
        io_throw(count);
    return done;
}

/* Writes all of the array in the root `array` or, if that is NULL, of `bytes`. */
static union value write_stream(int descriptor, union value *array, int32_t offset, int32_t length, char *bytes)
{
    io_hold(descriptor);
    RESUMABLE;
    if (is_reentering() && current_thread->progress > 0 && current_thread->progress < length) {
        offset += length - (int32_t)current_thread->progress;
        length = (int32_t)current_thread->progress;
    }
    int64_t count = 0;
    while (length > 0 && (count >= 0 || count == -EINTR)) {
        current_thread->progress = length;
        const char *start = (array ? array_elements(array->ref) : bytes) + offset;
        count = io_offer(descriptor, start, length < OFFER_BYTES ? (size_t)length : OFFER_BYTES, IO_CURRENT_POSITION);
        if (count == -EAGAIN)
            count = io_await(descriptor, POLLOUT);
        if (count > 0) {
            offset += (int32_t)count;
            length -= (int32_t)count;
        }
    }
    io_let_go(descriptor);
    return length > 0 ? io_throw(count) : NO_VALUE;
}

static union value read_byte(union value *args, uint32_t field)
{
    int descriptor = open_descriptor(args, field);
    char byte;
    return int_value(descriptor >= 0 && read_stream(descriptor, NULL, 0, 1, &byte) ? (uint8_t)byte : -1);
}

static union value read_bytes(union value *args, uint32_t field)
{
    int descriptor = has_range(args) ? open_descriptor(args, field) : -1;
    if (descriptor < 0)
        return int_value(0);
    int32_t count = read_stream(descriptor, &args[1], args[2].i, args[3].i, NULL);
    return int_value(count ? count : -1);
}

static union value write_byte(union value *args, uint32_t field)
{
    int descriptor = open_descriptor(args, field);
    return descriptor < 0 ? NO_VALUE : write_stream(descriptor, NULL, 0, 1, &(char){(char)args[1].i});
}

static union value write_bytes(union value *args, uint32_t field)
{
    int descriptor = has_range(args) ? open_descriptor(args, field) : -1;
    return descriptor < 0 ? NO_VALUE : write_stream(descriptor, &args[1], args[2].i, args[3].i, NULL);
}

static union value stream_length(union value *args, uint32_t field)
{
    int descriptor = open_descriptor(args, field);
    return descriptor < 0 ? NO_VALUE : io_long_result(IO_ASK(size, descriptor));
}

static union value stream_position(union value *args, uint32_t field)
{
    int descriptor = open_descriptor(args, field);
    return descriptor < 0 ? NO_VALUE : io_long_result(WORLD_ASK(seek, descriptor, 0, SEEK_CUR));
}

/* Binds a method to one of the functions above. */
#define STREAM_NATIVE(name, signature, function, field) \
    NATIVE(name, signature)                             \
    {                                                   \
        return function(args, field);                   \
    }

STREAM_NATIVE(input_read, "java/io/FileInputStream.read0()I", read_byte, INPUT)
STREAM_NATIVE(input_read_bytes, "java/io/FileInputStream.readBytes([BII)I", read_bytes, INPUT)
STREAM_NATIVE(input_length, "java/io/FileInputStream.length0()J", stream_length, INPUT)
STREAM_NATIVE(input_position, "java/io/FileInputStream.position0()J", stream_position, INPUT)
STREAM_NATIVE(output_write, "java/io/FileOutputStream.write(IZ)V", write_byte, OUTPUT)
STREAM_NATIVE(output_write_bytes, "java/io/FileOutputStream.writeBytes([BIIZ)V", write_bytes, OUTPUT)
STREAM_NATIVE(random_read, "java/io/RandomAccessFile.read0()I", read_byte, RANDOM)
STREAM_NATIVE(random_read_bytes, "java/io/RandomAccessFile.readBytes([BII)I", read_bytes, RANDOM)
STREAM_NATIVE(random_write, "java/io/RandomAccessFile.write0(I)V", write_byte, RANDOM)
STREAM_NATIVE(random_write_bytes, "java/io/RandomAccessFile.writeBytes([BII)V", write_bytes, RANDOM)
STREAM_NATIVE(random_length, "java/io/RandomAccessFile.length()J", stream_length, RANDOM)
STREAM_NATIVE(random_position, "java/io/RandomAccessFile.getFilePointer()J", stream_position, RANDOM)

NATIVE(input_open, "java/io/FileInputStream.open0(Ljava/lang/String;)V")
{
    return open_stream(args, INPUT, O_RDONLY);
}

NATIVE(input_skip, "java/io/FileInputStream.skip0(J)J")
{
    int64_t start = stream_position(args, INPUT).j;
    if (exception_pending())
        return NO_VALUE;
    int64_t end = WORLD_ASK(seek, open_descriptor(args, INPUT), args[1].j, SEEK_CUR);
    return end < 0 ? io_throw(end) : long_value(end - start);
}

NATIVE(input_available, "java/io/FileInputStream.available0()I")
{
    int descriptor = open_descriptor(args, INPUT);
    if (descriptor < 0)
        return NO_VALUE;
    int64_t count = IO_ASK(available, descriptor);
    return count < 0 ? io_throw(count) : int_value(count < INT32_MAX ? (int32_t)count : INT32_MAX);
}

NATIVE_SINCE(later_jdks, input_is_regular, "java/io/FileInputStream.isRegularFile0(Ljava/io/FileDescriptor;)Z")
{
    int64_t mode = IO_ASK(file_mode, io_descriptor(args[1].ref));
    return bool_value(mode >= 0 && S_ISREG(mode));
}

NATIVE(output_open, "java/io/FileOutputStream.open0(Ljava/lang/String;Z)V")
{
    return open_stream(args, OUTPUT, O_WRONLY | O_CREAT | (args[2].i ? O_APPEND : O_TRUNC));
}

NATIVE(random_open, "java/io/RandomAccessFile.open0(Ljava/lang/String;I)V")
{
    enum { MODE_READ_WRITE = 2, MODE_SYNC = 4, MODE_DATA_SYNC = 8 };
    int mode = args[2].i, sync = mode & MODE_SYNC ? O_SYNC : mode & MODE_DATA_SYNC ? O_DSYNC : 0;
    return open_stream(args, RANDOM, mode & MODE_READ_WRITE ? O_RDWR | O_CREAT | sync : O_RDONLY);
}

NATIVE(random_seek, "java/io/RandomAccessFile.seek0(J)V")
{
    int descriptor = open_descriptor(args, RANDOM);
    return descriptor < 0 ? NO_VALUE : io_long_result(WORLD_ASK(seek, descriptor, args[1].j, SEEK_SET));
}

NATIVE(random_set_length, "java/io/RandomAccessFile.setLength(J)V")
{
    int64_t position = stream_position(args, RANDOM).j;
    if (exception_pending())
        return NO_VALUE;
    int descriptor = open_descriptor(args, RANDOM);
    int64_t result = io_truncate(descriptor, args[1].j);
    if (result == 0 && position > args[1].j)
        result = WORLD_ASK(seek, descriptor, 0, SEEK_END);
    return io_long_result(result);
}

NATIVE(descriptor_sync, "java/io/FileDescriptor.sync()V")
{
    if (IO_ASK(sync, io_descriptor(args[0].ref), true) < 0)
        return throw_new("java/io/SyncFailedException", "sync failed");
    return NO_VALUE;
}

/* Handles exist on Windows only. */
NATIVE(descriptor_handle, "java/io/FileDescriptor.getHandle(I)J")
{
    return long_value(-1);
}

NATIVE(descriptor_appends, "java/io/FileDescriptor.getAppend(I)Z")
{
    int64_t flags = WORLD_ASK(status_flags, args[0].i);
    return bool_value(flags >= 0 && (flags & O_APPEND));
}

static union value close_descriptor(int descriptor)
{
    return descriptor == -1 ? NO_VALUE : io_long_result(io_close(descriptor));
}

NATIVE(descriptor_close, "java/io/FileDescriptor.close0()V")
{
    int descriptor = io_descriptor(args[0].ref);
    io_set_descriptor(args[0].ref, -1);
    return close_descriptor(descriptor);
}

NATIVE(number_close, "java/io/FileCleanable.cleanupClose0(IJ)V")
{
    return close_descriptor(args[0].i);
}
NATIVE_ALIAS(number_close, "sun/nio/ch/FileDispatcherImpl.closeIntFD(I)V");
