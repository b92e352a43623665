/* The natives that map files: those of FileChannelImpl, MappedMemoryUtils and the reader of the JDK's image. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/upcalls.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"
#include "vm/offheap/mapping.h"
#include "vm/threads/call.h"

#include <errno.h>
#include <fcntl.h>

/* Its result is the alignment that a mapping's offset needs. */
NATIVE(channel_map_alignment, "sun/nio/ch/FileChannelImpl.initIDs()J")
{
    return long_value(PAGE_BYTES);
}

/* From args[1] on: the mode, the offset, the length, and whether it is to be MAP_SYNC. */
static union value map_file(jref file_descriptor, const union value *args)
{
    /* MAP_SYNC promises that a store is durable with no further call, which a copy of the file cannot give. */
    if (args[6].i)
        return io_throw(-EOPNOTSUPP);
    int descriptor = io_descriptor(file_descriptor);
    int64_t address = mapping_create(descriptor, (enum mapping_mode)args[1].i, args[2].j, args[4].j);
    if (address == -ENOMEM)
        return throw_new("java/lang/OutOfMemoryError", "Map failed");
    return address < 0 ? io_throw(address) : long_value(address);
}

NATIVE(channel_map, "sun/nio/ch/FileChannelImpl.map0(IJJZ)J")
{
    return map_file(object_ref(args[0].ref, KNOWN_FIELD("sun/nio/ch/FileChannelImpl", "fd")), args);
}

NATIVE_SINCE(later_jdks, dispatcher_map, "sun/nio/ch/UnixFileDispatcherImpl.map0(Ljava/io/FileDescriptor;IJJZ)J")
{
    return map_file(args[0].ref, args);
}

NATIVE(channel_unmap, "sun/nio/ch/FileChannelImpl.unmap0(JJ)I")
{
    return int_value((int32_t)io_status(mapping_destroy(args[0].j), false));
}

NATIVE(mapped_is_loaded, "java/nio/MappedMemoryUtils.isLoaded0(JJJ)Z")
{
    return bool_value(mapping_is_loaded(args[0].j, args[2].j));
}

/* Both are advice to the host's page cache. To load a buffer, the library goes on to touch each page itself. */
NATIVE_ALIAS(native_do_nothing, "java/nio/MappedMemoryUtils.load0(JJ)V");
NATIVE_ALIAS(native_do_nothing, "java/nio/MappedMemoryUtils.unload0(JJ)V");

NATIVE(mapped_force, "java/nio/MappedMemoryUtils.force0(Ljava/io/FileDescriptor;JJ)V")
{
    int64_t result = mapping_sync(args[1].j, args[3].j);
    if (result == 0)
        return NO_VALUE;
    LOCAL_TEXT(reason);
    return throw_new("java/io/IOException", "%s (msync with parameter MS_SYNC failed)", io_error_text(result, &reason));
}

/* On null the library maps the file through a channel, and so reports what is wrong with it. */
NATIVE(image_map, "jdk/internal/jimage/NativeImageBuffer.getNativeMap(Ljava/lang/String;)Ljava/nio/ByteBuffer;")
{
    LOCAL_TEXT(text);
    const char *path = platform_string_bytes(args[0].ref, &text);
    int descriptor = path ? io_open(WORLD_CURRENT_DIRECTORY, path, O_RDONLY, 0, true) : -1;
    if (descriptor < 0)
        return ref_value(0);
    int64_t size = IO_ASK(size, descriptor);
    int64_t address = size <= INT32_MAX ? mapping_create(descriptor, MAPPING_READ_ONLY, 0, size) : -EFBIG;
    io_close(descriptor);
    return ref_value(address < 0 ? 0 : upcall_new_direct_buffer(address, size));
}
