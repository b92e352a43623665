/* Selectors and the ports of asynchronous channels. After IO_INTERRUPTED the library calls again with the time that is
 * left, so a wait that ends with nothing to report needs no clock here. */
#include "vm/arena/failure.h"
#include "vm/natives/native.h"
#include "vm/natives/net/socket.h"
#include "vm/offheap/offheap.h"
#include "vm/threads/reentry.h"
#include "vm/threads/thread.h"

#include <poll.h>
#include <sys/epoll.h>

#define EPOLL "sun/nio/ch/EPoll."

NATIVE_CONSTANT(EPOLL "eventSize()I", sizeof(struct world_event));
NATIVE_CONSTANT(EPOLL "eventsOffset()I", offsetof(struct world_event, events));
NATIVE_CONSTANT(EPOLL "dataOffset()I", offsetof(struct world_event, descriptor));

NATIVE(selector_open, EPOLL "create()I")
{
    return socket_descriptor_value(WORLD_ASK(selector_create, 0));
}

NATIVE(selector_control, EPOLL "ctl(IIII)I")
{
    return int_value((int32_t) -
                     (uint64_t)WORLD_ASK(selector_change, args[0].i, args[1].i, args[2].i, (uint32_t)args[3].i));
}

/* Returns their number, or an enum io_status. */
static int32_t take_events(int selector, int64_t address, int32_t most)
{
    void *events = offheap_access(address, (size_t)most * sizeof(struct world_event), true);
    if (!events)
        return IO_THROWN;
    struct world_call call = {.operation = WORLD_selector_take, .arguments = {selector, most}};
    if (world_perform(&call) < 0)
        return (int32_t)io_status(call.result, false);
    if (call.result > most)
        machine_fail("the recording is damaged: a selector has more events than were asked for");
    world_take_answer(&call, events, (size_t)call.result * sizeof(struct world_event));
    return (int32_t)call.result;
}

NATIVE(selector_wait, EPOLL "wait(IJII)I")
{
    RESUMABLE;
    int32_t selector = args[0].i, most = args[3].i, timeout = args[4].i;
    int32_t count = is_reentering() ? 0 : take_events(selector, args[1].j, most);
    if (count != 0 || timeout == 0)
        return int_value(count);
    if (thread_wait_descriptor(selector, POLLIN, socket_timeout_nanos(timeout)) == WAKE_TIMED_OUT)
        return int_value(0);
    count = take_events(selector, args[1].j, most);
    return int_value(count != 0 ? count : IO_INTERRUPTED);
}

NATIVE(counter_open, "sun/nio/ch/EventFD.eventfd0()I")
{
    return socket_descriptor_value(WORLD_ASK(counter_create, 0));
}

NATIVE(counter_raise, "sun/nio/ch/EventFD.set0(I)I")
{
    uint64_t one = 1;
    return int_value((int32_t)io_status(io_offer(args[0].i, &one, sizeof one, IO_CURRENT_POSITION), false));
}

static int32_t mark_ready(struct pollfd *entries, int32_t count)
{
    int32_t ready = 0;
    for (struct pollfd *entry = entries; entry < entries + count; entry++) {
        int64_t events = entry->fd < 0 ? 0 : WORLD_ASK(readiness, entry->fd, entry->events);
        entry->revents = (short)(events < 0 ? 0 : events);
        ready += entry->revents != 0;
    }
    return ready;
}

/* Only a program that names PollSelectorProvider comes here. A thread watches one descriptor, so it waits on a selector
 * made for the occasion. */
NATIVE(poll_all, "sun/nio/ch/PollSelectorImpl.poll(JII)I")
{
    int32_t count = args[2].i, timeout = args[3].i;
    struct pollfd *entries = offheap_access(args[0].j, (size_t)count * sizeof *entries, true);
    if (!entries)
        return NO_VALUE;
    int32_t ready = mark_ready(entries, count);
    if (ready != 0 || timeout == 0)
        return int_value(ready);
    int selector = world_take_descriptor(WORLD_ASK(selector_create, 0));
    int64_t result = selector;
    for (int32_t i = 0; i < count && result >= 0; i++)
        if (entries[i].fd >= 0)
            result = WORLD_ASK(selector_change, selector, EPOLL_CTL_ADD, entries[i].fd, entries[i].events);
    bool timed_out =
        result >= 0 && thread_wait_descriptor(selector, POLLIN, socket_timeout_nanos(timeout)) == WAKE_TIMED_OUT;
    if (selector >= 0)
        io_close(selector);
    return result < 0 ? io_throw(result) : int_value(timed_out ? 0 : IO_INTERRUPTED);
}
