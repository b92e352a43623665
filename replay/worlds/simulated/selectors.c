/* The simulated world's ways to learn which descriptors are ready. */
#include "replay/worlds/simulated/parts.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/epoll.h>

enum { ALWAYS_REPORTED = POLLHUP | POLLERR | POLLNVAL };

static VECTOR(int64_t) selectors MACHINE_STATE;

SIMULATED(readiness)
{
    return simulated_events(call->arguments[0]) & (call->arguments[1] | ALWAYS_REPORTED);
}

SIMULATED(selector_create)
{
    int64_t descriptor = simulated_adopt(simulated_file_new(SIMULATED_SELECTOR, O_RDWR));
    vector_push(&selectors, descriptor);
    return descriptor;
}

static struct world_event *interest_in(const struct simulated_file *selector, int64_t descriptor)
{
    for (uint32_t i = 0; i < selector->interests.count; i++)
        if (selector->interests.items[i].descriptor == descriptor)
            return &selector->interests.items[i];
    return NULL;
}

void simulated_selectors_forget(int64_t descriptor)
{
    for (uint32_t i = selectors.count; i-- > 0;) {
        if (selectors.items[i] == descriptor) {
            selectors.items[i] = selectors.items[--selectors.count];
            continue;
        }
        struct simulated_file *selector = simulated_file_of(selectors.items[i]);
        struct world_event *interest = interest_in(selector, descriptor);
        if (interest)
            *interest = selector->interests.items[--selector->interests.count];
    }
}

SIMULATED(selector_change)
{
    struct simulated_file *selector = simulated_file_of(call->arguments[0]);
    if (!selector || !simulated_file_of(call->arguments[2]))
        return -EBADF;
    struct world_event wanted = {(uint32_t)call->arguments[3] | ALWAYS_REPORTED, (int32_t)call->arguments[2]};
    struct world_event *interest = interest_in(selector, wanted.descriptor);
    if ((call->arguments[1] == EPOLL_CTL_ADD) != !interest)
        return interest ? -EEXIST : -ENOENT;
    if (!interest)
        vector_push(&selector->interests, wanted);
    else
        *interest =
            call->arguments[1] == EPOLL_CTL_DEL ? selector->interests.items[--selector->interests.count] : wanted;
    return 0;
}

static uint32_t events_of_interest(const struct world_event *interest)
{
    return (uint32_t)simulated_events(interest->descriptor) & interest->events;
}

bool simulated_selector_is_ready(const struct simulated_file *selector)
{
    for (uint32_t i = 0; i < selector->interests.count; i++)
        if (events_of_interest(&selector->interests.items[i]))
            return true;
    return false;
}

SIMULATED(selector_take)
{
    const struct simulated_file *selector = simulated_file_of(call->arguments[0]);
    if (!selector)
        return -EBADF;
    int64_t count = 0;
    for (uint32_t i = 0; i < selector->interests.count && count < call->arguments[1] && count < WORLD_EVENT_LIMIT;
         i++) {
        struct world_event *interest = &selector->interests.items[i];
        struct world_event ready = {events_of_interest(interest), interest->descriptor};
        if (!ready.events)
            continue;
        simulated_output_append(call, &ready, sizeof ready);
        count++;
        if (interest->events & EPOLLONESHOT)
            interest->events = 0;
    }
    return count;
}
