/* The natives of sun.nio.fs.LinuxWatchService. The library reads inotify's events itself, in Linux's layout. */
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/natives/nio/unix_exception.h"
#include "vm/objects/object.h"
#include "vm/offheap/offheap.h"
#include "vm/threads/reentry.h"

#include <poll.h>
#include <string.h>
#include <sys/inotify.h>

#define SERVICE "sun/nio/fs/LinuxWatchService."

NATIVE(watch_event_size, SERVICE "eventSize()I")
{
    return int_value(sizeof(struct inotify_event));
}

NATIVE(watch_event_offsets, SERVICE "eventOffsets()[I")
{
    static const int32_t offsets[] = {offsetof(struct inotify_event, wd), offsetof(struct inotify_event, mask),
                                      offsetof(struct inotify_event, cookie), offsetof(struct inotify_event, len),
                                      offsetof(struct inotify_event, name)};
    jref array = array_new_primitive('I', COUNT_OF(offsets));
    if (array)
        memcpy(array_elements(array), offsets, sizeof offsets);
    return ref_value(array);
}

NATIVE(watch_create, SERVICE "inotifyInit()I")
{
    return unix_result(world_take_descriptor(WORLD_ASK(notifier_create, 0)));
}

NATIVE(watch_add, SERVICE "inotifyAddWatch(IJI)I")
{
    const char *path = offheap_text(args[1].j);
    return path ? unix_result(IO_ASK_PATH(notifier_add, path, args[0].i, args[3].i)) : NO_VALUE;
}

NATIVE(watch_remove, SERVICE "inotifyRmWatch(II)V")
{
    return unix_result(WORLD_ASK(notifier_remove, args[0].i, args[1].i));
}

NATIVE(watch_configure_blocking, SERVICE "configureBlocking(IZ)V")
{
    io_set_blocking(args[0].i, args[1].i);
    return NO_VALUE;
}

/* The library only ever writes to the second and reads from the first, so a pipe serves. */
NATIVE(watch_wakeup_pair, SERVICE "socketpair([I)V")
{
    int32_t ends[2];
    int64_t result = io_pipe(ends);
    if (result == 0)
        memcpy(array_elements(args[0].ref), ends, sizeof ends);
    return unix_result(result);
}

/* The result is how many of the two descriptors the library is to try. Neither blocks, so it may as well try both. */
NATIVE(watch_poll, SERVICE "poll(II)I")
{
    RESUMABLE;
    int either =
        is_reentering() ? current_thread->descriptor : world_take_descriptor(WORLD_ASK(either, args[0].i, args[1].i));
    if (either < 0)
        return unix_result(either);
    io_await(either, POLLIN);
    io_close(either);
    return int_value(2);
}
