/* The natives behind java.io.File. Most of them report a failure as false or 0, without its reason. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HERE = WORLD_CURRENT_DIRECTORY, LONGEST_PATH = 4096, USUAL_LONGEST_NAME = 255 };

/* NULL with an exception pending. */
static const char *path_of(jref file, struct text *text)
{
    return platform_string_bytes(file ? object_ref(file, KNOWN_FIELD("java/io/File", "path")) : 0, text);
}

/* Declares `path` for the File in args[1], or returns from the native. */
#define TAKE_PATH()                                      \
    LOCAL_TEXT(path_text);                               \
    const char *path = path_of(args[1].ref, &path_text); \
    if (!path)                                           \
    return NO_VALUE

/* All zero if there is no such file. */
static struct world_file_status status_of(const char *path)
{
    struct world_file_status status = {0};
    struct world_call call = IO_PATH_CALL(status, path, HERE);
    if (io_perform(&call) == 0)
        world_take_answer(&call, &status, sizeof status);
    return status;
}

static bool take_volume(const char *path, struct world_volume_status *volume)
{
    struct world_call call = IO_PATH_CALL(volume_status, path, 0);
    if (io_perform(&call) < 0)
        return false;
    world_take_answer(&call, volume, sizeof *volume);
    return true;
}

/* Appends the names of `rest` to a path that has no links, leaving out each "." and obeying each "..". A ".." at the
 * root stays, as on HotSpot. */
static void append_names(struct text *path, const char *rest)
{
    while (*(rest += strspn(rest, "/"))) {
        size_t length = strcspn(rest, "/");
        const char *slash = path->length ? memrchr(path->chars, '/', path->length) : NULL;
        if (length == 2 && memcmp(rest, "..", 2) == 0 && slash && slash[1] && strcmp(slash, "/..") != 0) {
            path->length = slash == path->chars ? 1 : (size_t)(slash - path->chars);
            path->chars[path->length] = 0;
        } else if (length != 1 || *rest != '.') {
            if (!slash || slash[1])
                text_append(path, "/", 1);
            text_append(path, rest, length);
        }
        rest += length;
    }
}

/* The path is absolute. The longest start of it that exists is resolved by the host, and the rest by its spelling. */
NATIVE(file_canonicalize, "java/io/UnixFileSystem.canonicalize0(Ljava/lang/String;)Ljava/lang/String;")
{
    LOCAL_TEXT(given);
    LOCAL_TEXT(canonical);
    const char *path = platform_string_bytes(args[1].ref, &given);
    if (!path)
        return NO_VALUE;
    if (given.length > LONGEST_PATH)
        return io_throw(-ENAMETOOLONG);
    size_t resolved = given.length;
    while (resolved > 0) {
        struct world_call call = {.operation = WORLD_real_path, .inputs = {{path, resolved}}};
        int64_t result = world_perform(&call);
        if (result == 0) {
            text_append(&canonical, call.output.data, call.output.length);
            break;
        }
        if (resolved < given.length && result != -ENOENT && result != -ENOTDIR && result != -EACCES)
            return io_throw(result);
        const char *slash = memrchr(path, '/', resolved);
        resolved = slash ? (size_t)(slash - path) : 0;
    }
    if (resolved == 0 && *path == '/')
        text_append(&canonical, "/", 1);
    if (resolved < given.length && canonical.length + given.length - resolved >= LONGEST_PATH)
        return io_throw(-ENAMETOOLONG);
    append_names(&canonical, path + resolved);
    return ref_value(platform_string_new(text_chars(&canonical), canonical.length));
}

NATIVE(file_attributes, "java/io/UnixFileSystem.getBooleanAttributes0(Ljava/io/File;)I")
{
    enum { EXISTS = 1, REGULAR = 2, DIRECTORY = 4 };
    TAKE_PATH();
    int64_t mode = IO_ASK_PATH(file_mode, path, HERE);
    return int_value(mode < 0 ? 0 : EXISTS | (S_ISREG(mode) ? REGULAR : 0) | (S_ISDIR(mode) ? DIRECTORY : 0));
}

/* FileSystem's ACCESS_ constants equal R_OK, W_OK and X_OK, which in turn equal the permission bits for others. */
NATIVE(file_check_access, "java/io/UnixFileSystem.checkAccess(Ljava/io/File;I)Z")
{
    TAKE_PATH();
    return bool_value(IO_ASK_PATH(access, path, HERE, args[2].i) == 0);
}

static union value change_permission(const char *path, int access, bool enable, bool owner_only)
{
    int64_t bits = (int64_t)access * (owner_only ? 0100 : 0111), mode = IO_ASK_PATH(file_mode, path, HERE);
    return bool_value(mode >= 0 && IO_ASK_PATH(change_mode, path, HERE, enable ? mode | bits : mode & ~bits) == 0);
}

NATIVE(file_set_permission, "java/io/UnixFileSystem.setPermission(Ljava/io/File;IZZ)Z")
{
    TAKE_PATH();
    return change_permission(path, args[2].i, args[3].i, args[4].i);
}

NATIVE(file_set_read_only, "java/io/UnixFileSystem.setReadOnly(Ljava/io/File;)Z")
{
    TAKE_PATH();
    return change_permission(path, W_OK, false, false);
}

NATIVE(file_modified_time, "java/io/UnixFileSystem.getLastModifiedTime(Ljava/io/File;)J")
{
    TAKE_PATH();
    struct world_file_time time = status_of(path).modified;
    return long_value((int64_t)((uint64_t)time.seconds * 1000 + (uint64_t)time.nanos / 1000000));
}

NATIVE(file_set_modified_time, "java/io/UnixFileSystem.setLastModifiedTime(Ljava/io/File;J)Z")
{
    TAKE_PATH();
    struct world_file_times times = {{0, UTIME_OMIT}, {args[2].j / 1000, args[2].j % 1000 * 1000000}};
    struct world_call call = IO_PATH_CALL(change_times, path, HERE);
    call.inputs[1] = (struct world_bytes){&times, sizeof times};
    return bool_value(io_perform(&call) == 0);
}

NATIVE(file_length, "java/io/UnixFileSystem.getLength(Ljava/io/File;)J")
{
    TAKE_PATH();
    return long_value(status_of(path).size);
}

NATIVE(file_create, "java/io/UnixFileSystem.createFileExclusively(Ljava/lang/String;)Z")
{
    LOCAL_TEXT(text);
    const char *path = platform_string_bytes(args[1].ref, &text);
    if (!path || strcmp(path, "/") == 0)
        return bool_value(false);
    int64_t result = io_open(HERE, path, O_RDWR | O_CREAT | O_EXCL, 0666, true);
    if (result >= 0)
        result = io_close((int)result);
    return result < 0 && result != -EEXIST ? io_throw(result) : bool_value(result == 0);
}

NATIVE(file_delete, "java/io/UnixFileSystem.delete0(Ljava/io/File;)Z")
{
    TAKE_PATH();
    int64_t result = IO_ASK_PATH(remove, path, HERE);
    return bool_value((result == -EISDIR ? IO_ASK_PATH(remove, path, HERE, AT_REMOVEDIR) : result) == 0);
}

NATIVE(file_list, "java/io/UnixFileSystem.list(Ljava/io/File;)[Ljava/lang/String;")
{
    TAKE_PATH();
    int directory = io_open(HERE, path, O_RDONLY | O_DIRECTORY, 0, false);
    if (directory < 0)
        return ref_value(0);
    LOCAL_TEXT(names);
    size_t count = 0;
    for (size_t added = 1; added; count += added) {
        struct world_call call = {.operation = WORLD_list, .arguments = {directory}};
        added = world_perform(&call) < 0 ? 0 : world_take_texts(&call, &names);
    }
    io_close(directory);

    jref array = array_new_of(KNOWN_CLASS("java/lang/String"), (int32_t)count);
    ROOTED(array);
    const char *name = text_chars(&names);
    for (size_t index = 0; array && index < count; index++, name += strlen(name) + 1) {
        jref string = platform_string_new(name, strlen(name));
        if (!string)
            return NO_VALUE;
        array_set_ref(array, (int32_t)index, string);
    }
    return ref_value(array);
}

NATIVE(file_make_directory, "java/io/UnixFileSystem.createDirectory(Ljava/io/File;)Z")
{
    TAKE_PATH();
    return bool_value(IO_ASK_PATH(make_directory, path, HERE, 0777) == 0);
}

NATIVE(file_rename, "java/io/UnixFileSystem.rename0(Ljava/io/File;Ljava/io/File;)Z")
{
    TAKE_PATH();
    LOCAL_TEXT(target);
    if (!path_of(args[2].ref, &target))
        return NO_VALUE;
    struct world_call call = IO_PATH_CALL(rename, path, HERE, HERE);
    call.inputs[1] = io_text_bytes(text_chars(&target));
    return bool_value(io_perform(&call) == 0);
}

NATIVE(file_space, "java/io/UnixFileSystem.getSpace(Ljava/io/File;I)J")
{
    enum { SPACE_TOTAL, SPACE_FREE, SPACE_USABLE };
    TAKE_PATH();
    struct world_volume_status volume;
    if (!take_volume(path, &volume))
        return long_value(0);
    int kind = args[2].i;
    int64_t blocks = kind == SPACE_TOTAL  ? volume.blocks
                     : kind == SPACE_FREE ? volume.free_blocks
                                          : volume.usable_blocks;
    return long_value((int64_t)((uint64_t)blocks * (uint64_t)volume.block_size));
}

NATIVE(file_longest_name, "java/io/UnixFileSystem.getNameMax0(Ljava/lang/String;)J")
{
    LOCAL_TEXT(text);
    const char *path = args[1].ref ? platform_string_bytes(args[1].ref, &text) : NULL;
    struct world_volume_status volume;
    return long_value(path && take_volume(path, &volume) ? volume.longest_name : USUAL_LONGEST_NAME);
}
