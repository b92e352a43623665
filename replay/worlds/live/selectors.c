/* The live world's ways to learn which descriptors are ready. None of them waits. */
#include "replay/worlds/live/live_world.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

LIVE(readiness)
{
    struct pollfd query = {.fd = live_host_descriptor(world, call->arguments[0]), .events = (short)call->arguments[1]};
    if (query.fd < 0)
        return POLLNVAL;
    return poll(&query, 1, 0) < 0 ? -errno : (uint16_t)query.revents;
}

LIVE(selector_create)
{
    return live_adopt(world, epoll_create1(EPOLL_CLOEXEC));
}

LIVE(selector_change)
{
    /* Events come back under the world's number, since the host's must not reach the machine. */
    struct epoll_event event = {.events = (uint32_t)call->arguments[3], .data.u64 = (uint64_t)call->arguments[2]};
    return live_result(epoll_ctl(live_host_descriptor(world, call->arguments[0]), (int)call->arguments[1],
                                 live_host_descriptor(world, call->arguments[2]), &event));
}

LIVE(selector_take)
{
    struct epoll_event ready[WORLD_EVENT_LIMIT];
    int most = call->arguments[1] < WORLD_EVENT_LIMIT ? (int)call->arguments[1] : WORLD_EVENT_LIMIT;
    int64_t count = live_result(epoll_wait(live_host_descriptor(world, call->arguments[0]), ready, most, 0));
    for (int64_t i = 0; i < count; i++) {
        struct world_event event = {ready[i].events, (int32_t)ready[i].data.u64};
        live_output_append(world, call, &event, sizeof event);
    }
    return count;
}

LIVE(counter_create)
{
    return live_adopt(world, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
}
