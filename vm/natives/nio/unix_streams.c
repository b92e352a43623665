/* The C library's streams that java.nio.file holds on to: open directories, and the table of mounts.
 *
 * Java gets a stream's number, from 1, in place of a pointer. */
#include "vm/archive.h"
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/natives/nio/unix_exception.h"
#include "vm/objects/object.h"
#include "vm/offheap/offheap.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#define UNIX "sun/nio/fs/UnixNativeDispatcher."
#define LINUX "sun/nio/fs/LinuxNativeDispatcher."

enum { MOUNT_TEXTS = 4 };

struct stream {
    bool open;
    int descriptor;    /* -1 for the mounts */
    struct text texts; /* what the world gave last */
    size_t position;
};

static VECTOR(struct stream) streams MACHINE_STATE;

static int64_t stream_open(int descriptor)
{
    uint32_t index = 0;
    while (index < streams.count && streams.items[index].open)
        index++;
    if (index == streams.count)
        vector_push(&streams, (struct stream){0});
    streams.items[index] = (struct stream){.open = true, .descriptor = descriptor};
    return (int64_t)index + 1;
}

/* Valid until Java runs. NULL with UnixException pending. */
static struct stream *stream_of(int64_t number)
{
    if (number >= 1 && number <= streams.count && streams.items[number - 1].open)
        return &streams.items[number - 1];
    unix_result(-EBADF);
    return NULL;
}

/* NULL when all have been taken. */
static const char *next_text(struct stream *stream)
{
    if (stream->position == stream->texts.length)
        return NULL;
    const char *text = stream->texts.chars + stream->position;
    stream->position += strlen(text) + 1;
    return text;
}

NATIVE(stream_close, UNIX "closedir(J)V")
{
    struct stream *stream = stream_of(args[0].j);
    if (!stream)
        return NO_VALUE;
    stream->open = false;
    text_free(&stream->texts);
    stream->position = 0;
    return unix_result(stream->descriptor < 0 ? 0 : io_close(stream->descriptor));
}
NATIVE_ALIAS(stream_close, LINUX "endmntent(J)V");

NATIVE(directory_open, UNIX "opendir0(J)J")
{
    const char *path = offheap_text(args[0].j);
    int descriptor = path ? io_open(WORLD_CURRENT_DIRECTORY, path, O_RDONLY | O_DIRECTORY, 0, false) : -EFAULT;
    return descriptor < 0 ? unix_result(descriptor) : long_value(stream_open(descriptor));
}

NATIVE(directory_adopt, UNIX "fdopendir(I)J")
{
    int64_t mode = IO_ASK(file_mode, args[0].i);
    if (mode < 0 || !S_ISDIR(mode))
        return unix_result(mode < 0 ? mode : -ENOTDIR);
    return long_value(stream_open(args[0].i));
}

NATIVE(directory_read, UNIX "readdir(J)[B")
{
    struct stream *stream = stream_of(args[0].j);
    if (!stream)
        return NO_VALUE;
    if (stream->position == stream->texts.length) {
        struct world_call call = {.operation = WORLD_list, .arguments = {stream->descriptor}};
        if (world_perform(&call) < 0)
            return unix_result(call.result);
        stream->position = stream->texts.length = 0;
        world_take_texts(&call, &stream->texts);
    }
    const char *name = next_text(stream);
    return ref_value(name ? array_new_bytes(name, strlen(name)) : 0);
}

NATIVE_ALIAS(native_do_nothing, LINUX "init()V");

NATIVE(mounts_open, LINUX "setmntent0(JJ)J")
{
    const char *path = offheap_text(args[0].j);
    if (!path)
        return NO_VALUE;
    struct world_call call = IO_PATH_CALL(mounts, path, 0);
    if (world_perform(&call) < 0)
        return unix_result(call.result);
    int64_t number = stream_open(-1);
    world_take_texts(&call, &stream_of(number)->texts);
    return long_value(number);
}

/* The library measures the lines to size a buffer, and then rewinds. */
NATIVE(mounts_line_length, UNIX "getlinelen(J)I")
{
    struct stream *stream = stream_of(args[0].j);
    if (!stream)
        return NO_VALUE;
    size_t start = stream->position;
    for (int index = 0; index < MOUNT_TEXTS; index++)
        if (!next_text(stream))
            return int_value(-1);
    return int_value((int32_t)(stream->position - start));
}

NATIVE(mounts_rewind, UNIX "rewind(J)V")
{
    struct stream *stream = stream_of(args[0].j);
    if (stream)
        stream->position = 0;
    return NO_VALUE;
}

NATIVE(mounts_read, LINUX "getmntent0(JLsun/nio/fs/UnixMountEntry;JI)I")
{
    static const char *const fields[MOUNT_TEXTS] = {"name", "dir", "fstype", "opts"};
    for (int index = 0; index < MOUNT_TEXTS; index++) {
        struct stream *stream = stream_of(args[0].j);
        const char *text = stream ? next_text(stream) : NULL;
        jref bytes = text ? array_new_bytes(text, strlen(text)) : 0;
        if (!bytes)
            return int_value(-1);
        object_set_ref(args[2].ref, known_field_offset("sun/nio/fs/UnixMountEntry", fields[index]), bytes);
    }
    return int_value(0);
}

ARCHIVE_PART(directory_streams)
{
    ARCHIVE_EACH(archive, stream, &streams)
    {
        ARCHIVE_NUMBER(archive, stream->open);
        ARCHIVE_NUMBER(archive, stream->descriptor);
        const uint8_t *texts = (const uint8_t *)stream->texts.chars;
        uint32_t length = (uint32_t)stream->texts.length;
        archive_block(archive, &texts, &length);
        if (archive_is_reading(archive) && texts) {
            text_append(&stream->texts, (const char *)texts, length);
            meta_free((uint8_t *)texts);
        }
        ARCHIVE_BELOW(archive, stream->position, length + 1UL);
    }
}
