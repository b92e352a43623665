/* Descriptors as the machine sees them, and transfers that park a thread where the host would block. */
#include "vm/natives/io/io.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"
#include "vm/offheap/mapping.h"
#include "vm/offheap/offheap.h"
#include "vm/revision.h"
#include "vm/threads/call.h"
#include "vm/threads/reentry.h"
#include "vm/world/digest.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    REMEMBERED_ERRORS = 134,
    /* Neither a lock nor a FIFO's reader can be watched for, so a thread asks again, ever more rarely. */
    FIRST_RETRY_NANOS = 1000000,
    LAST_RETRY_NANOS = 64000000,
};

struct descriptor {
    bool non_blocking, close_put_off;
    bool writes_file; /* `file`, which may be mapped */
    uint8_t stream;   /* 1 or 2 if it was opened by a name for that standard stream, such as /dev/stdout */
    uint32_t holders;
    struct world_file_identity file;
};

static VECTOR(struct descriptor) descriptors MACHINE_STATE;
static struct descriptor no_descriptor MACHINE_STATE;

/* Valid until the next call, or until this thread waits. A number that cannot be a descriptor has no lasting state. */
static struct descriptor *state_of(int descriptor)
{
    if (descriptor < 0 || descriptor >= WORLD_DESCRIPTOR_LIMIT) {
        no_descriptor = (struct descriptor){0};
        return &no_descriptor;
    }
    while (descriptors.count <= (uint32_t)descriptor)
        vector_push(&descriptors, (struct descriptor){0});
    return &descriptors.items[descriptor];
}

int io_descriptor(jref file_descriptor)
{
    /* It may have been closed since the call began. */
    if (is_reentering())
        return current_thread->descriptor;
    return file_descriptor ? OBJECT_FIELD(int32_t, file_descriptor, KNOWN_FIELD("java/io/FileDescriptor", "fd")) : -1;
}

void io_set_descriptor(jref file_descriptor, int descriptor)
{
    OBJECT_FIELD(int32_t, file_descriptor, KNOWN_FIELD("java/io/FileDescriptor", "fd")) = descriptor;
}

/* Failures. */

static const char *remembered[REMEMBERED_ERRORS] MACHINE_STATE;

const char *io_error_text(int64_t failure, struct text *text)
{
    uint64_t number = -(uint64_t)failure;
    const char *message = number < REMEMBERED_ERRORS ? remembered[number] : NULL;
    if (!message) {
        struct world_call call = {.operation = WORLD_error_text, .arguments = {(int64_t)number}};
        world_perform(&call);
        message = meta_copy(call.output.data, call.output.length);
    }
    text_append(text, message, strlen(message));
    if (number < REMEMBERED_ERRORS)
        remembered[number] = message;
    else
        meta_free((char *)message);
    return text_chars(text);
}

union value io_throw_as(const char *class_name, int64_t failure)
{
    if (exception_pending())
        return NO_VALUE;
    LOCAL_TEXT(text);
    const char *chars = io_error_text(failure, &text);
    jref message = platform_string_new(chars, text.length);
    jref exception = message ? call_new(class_name, "(Ljava/lang/String;)V", message) : 0;
    return exception_pending() ? NO_VALUE : throw_object(exception);
}

union value io_throw(int64_t failure)
{
    return io_throw_as("java/io/IOException", failure);
}

union value io_long_result(int64_t result)
{
    return result < 0 ? io_throw(result) : long_value(result);
}

int64_t io_status(int64_t result, bool reading)
{
    if (result >= 0)
        return result == 0 && reading ? IO_EOF : result;
    if (result == -EAGAIN)
        return IO_UNAVAILABLE;
    if (result == -EINTR)
        return IO_INTERRUPTED;
    io_throw(result);
    return IO_THROWN;
}

int64_t io_perform(struct world_call *call)
{
    /* That was the answer which made it wait. */
    if (is_reentering())
        return call->result = -EAGAIN;
    offheap_flush_mappings();
    return world_perform(call);
}

/* Opening and closing. */

bool io_is_blocking(int descriptor)
{
    return !state_of(descriptor)->non_blocking;
}

void io_set_blocking(int descriptor, bool blocking)
{
    state_of(descriptor)->non_blocking = !blocking;
}

int64_t io_close(int descriptor)
{
    struct descriptor *state = state_of(descriptor);
    if (state->holders) {
        state->close_put_off = true;
        return 0;
    }
    *state = (struct descriptor){0};
    if (descriptor >= 0)
        thread_wake_descriptor(descriptor);
    return IO_ASK(close, descriptor);
}

int64_t io_pre_close(int descriptor)
{
    state_of(descriptor)->writes_file = false;
    state_of(descriptor)->stream = 0;
    if (descriptor >= 0)
        thread_wake_descriptor(descriptor);
    return IO_ASK(pre_close, descriptor);
}

void io_hold(int descriptor)
{
    state_of(descriptor)->holders += !is_reentering();
}

void io_let_go(int descriptor)
{
    struct descriptor *state = state_of(descriptor);
    if (state->holders && --state->holders == 0 && state->close_put_off)
        io_close(descriptor);
}

/* False if another thread cut the wait short. */
static bool wait_to_retry(int64_t *nanos)
{
    *nanos = *nanos == 0 ? FIRST_RETRY_NANOS : *nanos < LAST_RETRY_NANOS ? *nanos * 2 : *nanos;
    return thread_wait_descriptor(NO_DESCRIPTOR, 0, *nanos) == WAKE_TIMED_OUT;
}

int io_open(int directory, const char *path, int flags, int mode, bool refuse_directory)
{
    struct world_call call;
    for (int64_t nanos = 0;; wait_to_retry(&nanos)) {
        call = IO_PATH_CALL(open, path, directory, flags, mode, refuse_directory);
        if (io_perform(&call) != -EAGAIN)
            break;
    }
    int descriptor = world_take_descriptor(call.result);
    if (descriptor >= 0 && call.output.length) {
        struct descriptor *state = state_of(descriptor);
        world_take_answer(&call, &state->file, sizeof state->file);
        state->writes_file = true;
        if (flags & O_TRUNC)
            mapping_file_changed(state->file, 0, INT64_MAX);
    }
    if (descriptor >= 0 && (flags & O_ACCMODE) != O_RDONLY && revision_has(CHANGE_named_streams))
        state_of(descriptor)->stream =
            (uint8_t)world_perform_quietly(&IO_PATH_CALL(standard_stream, path, directory, descriptor));
    return descriptor;
}

/* The standard stream that what is written to a descriptor goes to, or 0. */
static uint8_t stream_of(int descriptor)
{
    if (!revision_has(CHANGE_named_streams))
        return 0;
    return descriptor == STDOUT_FILENO || descriptor == STDERR_FILENO ? (uint8_t)descriptor
                                                                      : state_of(descriptor)->stream;
}

int64_t io_duplicate(int descriptor)
{
    int copy = world_take_descriptor(WORLD_ASK(duplicate, descriptor));
    uint8_t stream = stream_of(descriptor);
    state_of(copy)->stream = stream;
    return copy;
}

int64_t io_duplicate_onto(int descriptor, int target)
{
    int64_t result = WORLD_ASK(duplicate_onto, descriptor, target);
    uint8_t stream = stream_of(descriptor);
    if (result >= 0)
        state_of(target)->stream = stream;
    return result;
}

int64_t io_pipe(int32_t ends[2])
{
    struct world_call call = {.operation = WORLD_pipe};
    if (world_perform(&call) < 0)
        return call.result;
    world_take_answer(&call, ends, 2 * sizeof *ends);
    return 0;
}

int64_t io_lock(int descriptor, int type, int64_t start, int64_t length, bool wait)
{
    if (wait && revision_has(CHANGE_waiting_locks))
        type |= WORLD_LOCK_WAITS;
    RESUMABLE;
    /* It waits on no descriptor, so the thread does not have it. */
    descriptor = is_reentering() ? (int)current_thread->progress : descriptor;
    current_thread->progress = descriptor;
    for (int64_t nanos = 0;;) {
        int64_t result = IO_ASK(lock, descriptor, type, start, length == INT64_MAX ? 0 : length);
        if (result != -EAGAIN || !wait)
            return result;
        if (!wait_to_retry(&nanos))
            return -EINTR;
    }
}

/* Transfers. */

int64_t io_await(int descriptor, int events)
{
    if (!io_is_blocking(descriptor) && !is_reentering())
        return -EAGAIN;
    return thread_wait_descriptor(descriptor, events, NO_TIMEOUT) == WAKE_READY ? 0 : -EINTR;
}

/* Keeps mappings of the descriptor's file in step after `count` bytes were written to it. */
static void note_written(int descriptor, int64_t position, int64_t count)
{
    const struct descriptor *state = state_of(descriptor);
    if (count <= 0 || !state->writes_file || !mapping_exists_of(state->file))
        return;
    int64_t end;
    if (position == IO_CURRENT_POSITION)
        end = WORLD_ASK(seek, descriptor, 0, SEEK_CUR);
    else if (__builtin_add_overflow(position, count, &end))
        end = INT64_MAX;
    if (end >= count)
        mapping_file_changed(state->file, end - count, end);
}

int64_t io_truncate(int descriptor, int64_t size)
{
    int64_t result = IO_ASK(truncate, descriptor, size);
    /* From the start, since a piece that lay past the old end can now be had in full. */
    if (result == 0 && state_of(descriptor)->writes_file)
        mapping_file_changed(state_of(descriptor)->file, 0, INT64_MAX);
    return result;
}

static int64_t advanced(int64_t position, size_t count)
{
    return position == IO_CURRENT_POSITION ? position : (int64_t)((uint64_t)position + count);
}

int64_t io_fetch(int descriptor, size_t most, int64_t position, const void **bytes)
{
    if (most > WORLD_TRANSFER_LIMIT)
        most = WORLD_TRANSFER_LIMIT;
    for (;;) {
        struct world_call call = {.operation = WORLD_read, .arguments = {descriptor, (int64_t)most}};
        if (position != IO_CURRENT_POSITION) {
            call.operation = WORLD_read_at;
            call.arguments[2] = position;
        }
        if (io_perform(&call) >= 0 && ((size_t)call.result != call.output.length || call.output.length > most))
            world_refuse_answer(&call);
        *bytes = call.output.data;
        int64_t result = call.result;
        if (result != -EAGAIN || (result = io_await(descriptor, POLLIN)) != 0)
            return result;
    }
}

int64_t io_offer(int descriptor, const void *bytes, size_t length, int64_t position)
{
    struct world_call call = {
        .operation = WORLD_write, .arguments = {descriptor, 0, stream_of(descriptor)}, .inputs = {{bytes, length}}};
    if (position != IO_CURRENT_POSITION) {
        call.operation = WORLD_write_at;
        call.arguments[1] = position;
    }
    if (io_perform(&call) > (int64_t)length)
        world_refuse_answer(&call);
    note_written(descriptor, position, call.result);
    return call.result;
}

int64_t io_read(int descriptor, int64_t address, size_t length, int64_t position)
{
    size_t done = 0;
    int64_t count;
    do {
        RESUMABLE_ONLY_IF(done == 0);
        const void *bytes;
        count = io_fetch(descriptor, length - done, advanced(position, done), &bytes);
        if (count < 0)
            return done ? (int64_t)done : count;
        if (!offheap_store(address + (int64_t)done, bytes, (size_t)count))
            return -EFAULT;
        done += (size_t)count;
    } while (count == WORLD_TRANSFER_LIMIT && done < length); /* only a file has that much at once */
    return (int64_t)done;
}

/* Every attempt hashes all that it offers, so after a partial write the offers are kept near a socket buffer's size. */
static size_t next_offer(size_t done, size_t length)
{
    enum { LATER_OFFER_BYTES = 1 << 18 };
    size_t limit = done ? LATER_OFFER_BYTES : WORLD_TRANSFER_LIMIT;
    return length - done < limit ? length - done : limit;
}

static int64_t write_all(int descriptor, const char *bytes, size_t length, int64_t position)
{
    size_t done = is_reentering() ? (size_t)current_thread->progress % (length + 1) : 0;
    for (;;) {
        current_thread->progress = (int64_t)done;
        size_t offered = next_offer(done, length);
        int64_t count = io_offer(descriptor, bytes + done, offered, advanced(position, done));
        if (count == -EAGAIN && (count = io_await(descriptor, POLLOUT)) == 0)
            continue;
        if (count <= 0)
            return done ? (int64_t)done : count;
        done += (size_t)count;
        if (done == length || ((size_t)count < offered && !io_is_blocking(descriptor)))
            return (int64_t)done;
    }
}

int64_t io_write(int descriptor, int64_t address, size_t length, int64_t position)
{
    const char *bytes = offheap_access(address, length, false);
    /* Finding any other memory again would ask the world. */
    RESUMABLE_ONLY_IF(offheap_is_private(address, length));
    return bytes ? write_all(descriptor, bytes, length, position) : -EFAULT;
}

int64_t io_transfer(int source, int target, int64_t position, int64_t count)
{
    /* What goes to a standard stream has to pass through the machine, so that a replay can print it. */
    if ((target >= STDIN_FILENO && target <= STDERR_FILENO) || stream_of(target))
        return -EINVAL;
    int64_t done = 0;
    while (done < count) {
        int64_t moved = IO_ASK(transfer, source, target, advanced(position, (size_t)done), count - done);
        if (moved == -EAGAIN && (moved = io_await(target, POLLOUT)) == 0)
            continue;
        if (moved <= 0)
            return done ? done : moved;
        if (moved > count - done)
            machine_fail("the world transferred more than it was asked to");
        note_written(target, IO_CURRENT_POSITION, moved);
        done += moved;
    }
    return done;
}

struct segment {
    int64_t address;
    uint64_t length;
};

/* Copies the segments, which Java could change while this thread waits. Returns their total length, or a failure. */
static int64_t take_segments(int64_t vector, int32_t count, struct text *copy)
{
    if (count < 0 || count > IO_VECTOR_LIMIT)
        return -EINVAL;
    const char *bytes = offheap_access(vector, (size_t)count * sizeof(struct segment), false);
    if (!bytes)
        return -EFAULT;
    text_append(copy, bytes, (size_t)count * sizeof(struct segment));
    int64_t total = 0;
    for (int32_t index = 0; index < count; index++) {
        uint64_t length = ((const struct segment *)copy->chars)[index].length;
        if (length > INT32_MAX)
            return -EINVAL;
        total += (int64_t)length;
    }
    return total;
}

/* Takes up to `most` bytes off the front of the segments, which must not all be used up. */
static struct segment next_part(struct segment **cursor, size_t most)
{
    while ((*cursor)->length == 0)
        (*cursor)++;
    struct segment part = {(*cursor)->address, (*cursor)->length < most ? (*cursor)->length : most};
    (*cursor)->address += (int64_t)part.length;
    (*cursor)->length -= part.length;
    return part;
}

static bool scatter(struct segment **cursor, const void *output, size_t length)
{
    char *bytes = meta_copy(output, length); /* a store to a mapped file may ask the world again */
    bool stored = true;
    for (size_t done = 0; stored && done < length;) {
        struct segment part = next_part(cursor, length - done);
        stored = offheap_store(part.address, bytes + done, part.length);
        done += part.length;
    }
    meta_free(bytes);
    return stored;
}

static bool gather(struct segment **cursor, char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        struct segment part = next_part(cursor, length - done);
        /* Two segments may be the same mapped bytes, and a replay must know which of the reads found them changed. */
        if (revision_has(CHANGE_followed_mappings))
            digest_add(done);
        const void *source = offheap_access(part.address, part.length, false);
        if (!source)
            return false;
        memcpy(bytes + done, source, part.length);
        done += part.length;
    }
    return true;
}

int64_t io_read_vector(int descriptor, int64_t vector, int32_t count)
{
    LOCAL_TEXT(segments);
    int64_t total = take_segments(vector, count, &segments), done = 0;
    struct segment *cursor = (struct segment *)segments.chars;
    for (int64_t got = WORLD_TRANSFER_LIMIT; got == WORLD_TRANSFER_LIMIT && done < total; done += got) {
        RESUMABLE_IF(done == 0 && offheap_is_private(vector, segments.length));
        const void *bytes;
        got = io_fetch(descriptor, (size_t)(total - done), IO_CURRENT_POSITION, &bytes);
        if (got <= 0)
            return done ? done : got;
        if (!scatter(&cursor, bytes, (size_t)got))
            return -EFAULT;
    }
    return total < 0 ? total : done;
}

int64_t io_write_vector(int descriptor, int64_t vector, int32_t count)
{
    LOCAL_TEXT(segments);
    int64_t total = take_segments(vector, count, &segments), done = 0;
    struct segment *cursor = (struct segment *)segments.chars;
    while (done < total) {
        /* One write for all segments, as a datagram needs; from an aligned buffer, as O_DIRECT does. */
        size_t length = next_offer(0, (size_t)(total - done));
        char *block = meta_allocate(length + PAGE_BYTES), *bytes = (char *)align_up((uintptr_t)block, PAGE_BYTES);
        int64_t written =
            gather(&cursor, bytes, length) ? write_all(descriptor, bytes, length, IO_CURRENT_POSITION) : -EFAULT;
        meta_free(block);
        if (written < (int64_t)length)
            return written >= 0 ? done + written : done ? done : written;
        done += written;
    }
    return total;
}

ARCHIVE_PART(descriptors)
{
    ARCHIVE_EACH(archive, state, &descriptors)
    {
        ARCHIVE_NUMBER(archive, state->non_blocking);
        ARCHIVE_NUMBER(archive, state->close_put_off);
        ARCHIVE_NUMBER(archive, state->writes_file);
        ARCHIVE_BELOW(archive, state->stream, STDERR_FILENO + 1);
        ARCHIVE_NUMBER(archive, state->holders);
        ARCHIVE_NUMBER(archive, state->file.device);
        ARCHIVE_NUMBER(archive, state->file.inode);
    }
    for (size_t number = 0; number < REMEMBERED_ERRORS; number++)
        archive_text(archive, &remembered[number]);
}
