/* The natives of java.util.prefs. They report a failure as its errno. */
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/object.h"
#include "vm/objects/platform_string.h"

#include <fcntl.h>

NATIVE(preferences_change_mode, "java/util/prefs/FileSystemPreferences.chmod(Ljava/lang/String;I)I")
{
    LOCAL_TEXT(text);
    const char *path = platform_string_bytes(args[0].ref, &text);
    return path ? int_value((int32_t)-IO_ASK_PATH(change_mode, path, WORLD_CURRENT_DIRECTORY, args[1].i)) : NO_VALUE;
}

/* Returns the descriptor that holds the lock, or 0; and the errno. */
NATIVE(preferences_lock, "java/util/prefs/FileSystemPreferences.lockFile0(Ljava/lang/String;IZ)[I")
{
    LOCAL_TEXT(text);
    const char *path = platform_string_bytes(args[0].ref, &text);
    if (!path)
        return NO_VALUE;
    int mode = args[1].i;
    bool shared = args[2].i;
    int descriptor =
        io_open(WORLD_CURRENT_DIRECTORY, path, shared ? O_RDONLY : O_WRONLY | O_CREAT | O_EXCL, mode, false);
    /* A new lock file gets its mode whatever the umask, since other users must be able to open it. */
    if (!shared && descriptor >= 0)
        IO_ASK(change_mode, descriptor, mode);
    else if (!shared)
        descriptor = io_open(WORLD_CURRENT_DIRECTORY, path, O_WRONLY | O_CREAT, mode, false);
    int64_t result = descriptor < 0 ? descriptor : io_lock(descriptor, shared ? F_RDLCK : F_WRLCK, 0, INT64_MAX, false);
    if (result < 0 && descriptor >= 0)
        io_close(descriptor);
    jref answer = array_new_primitive('I', 2);
    if (answer) {
        int32_t *items = array_elements(answer);
        items[0] = result < 0 ? 0 : descriptor;
        items[1] = (int32_t)-result;
    }
    return ref_value(answer);
}

/* Closing the file gives up the lock. */
NATIVE(preferences_unlock, "java/util/prefs/FileSystemPreferences.unlockFile0(I)I")
{
    return int_value((int32_t)-io_close(args[0].i));
}
