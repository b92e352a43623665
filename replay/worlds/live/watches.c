/* What blocked threads wait for in the live world, and the poll that finds out which of them can go on.
 *
 * Every watch is in one heap, ordered by deadline. One whose descriptor is found ready leaves that descriptor's list
 * and moves to the top of the heap, so the heap is the only place that wakes come from. */
#include "replay/worlds/live/parts.h"

#include <poll.h>
#include <search.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#define NEVER INT64_MAX
#define READY INT64_MIN

enum {
    NANOS_PER_SECOND = 1000000000,
    /* While threads can run, descriptors are looked at no more often than this: under 0.5% of the time. */
    BUSY_CHECK_NANOS = 500000,
    EVENT_BATCH = 64,
};

struct live_watch {
    uint32_t thread;
    int descriptor; /* -1 when it is in no descriptor's list */
    uint32_t events;
    int64_t deadline;
    size_t heap_index;
    struct live_watch *next; /* of the same descriptor */
};

struct live_watches {
    int epoll;
    void *by_thread; /* a tree of search.h */
    struct live_watch **heap;
    size_t count, capacity;
    size_t on_descriptors;
    int64_t next_check;
};

static int compare_threads(const void *left, const void *right)
{
    uint32_t a = ((const struct live_watch *)left)->thread, b = ((const struct live_watch *)right)->thread;
    return (a > b) - (a < b);
}

static void heap_put(struct live_watches *all, size_t index, struct live_watch *watch)
{
    all->heap[index] = watch;
    watch->heap_index = index;
}

/* Moves `watch` from the place `index` to where its deadline belongs. */
static void heap_settle(struct live_watches *all, size_t index, struct live_watch *watch)
{
    while (index > 0 && all->heap[(index - 1) / 2]->deadline > watch->deadline) {
        heap_put(all, index, all->heap[(index - 1) / 2]);
        index = (index - 1) / 2;
    }
    for (size_t child; (child = 2 * index + 1) < all->count; index = child) {
        if (child + 1 < all->count && all->heap[child + 1]->deadline < all->heap[child]->deadline)
            child++;
        if (all->heap[child]->deadline >= watch->deadline)
            break;
        heap_put(all, index, all->heap[child]);
    }
    heap_put(all, index, watch);
}

static int64_t first_deadline(const struct live_watches *all)
{
    return all->count ? all->heap[0]->deadline : NEVER;
}

static void leave_descriptor(struct live_world *world, struct live_watch *watch)
{
    if (watch->descriptor < 0)
        return;
    struct live_watch **link = &world->descriptors[watch->descriptor].watches;
    while (*link != watch)
        link = &(*link)->next;
    *link = watch->next;
    watch->descriptor = -1;
    world->watches->on_descriptors--;
}

static void end_watch(struct live_world *world, struct live_watch *watch)
{
    struct live_watches *all = world->watches;
    leave_descriptor(world, watch);
    struct live_watch *last = all->heap[--all->count];
    if (last != watch)
        heap_settle(all, watch->heap_index, last);
    tdelete(watch, &all->by_thread, compare_threads);
    free(watch);
}

/* Readies the watches of a descriptor that wait for any of `events`. An error or a hang-up concerns them all. */
static void make_ready(struct live_world *world, int descriptor, uint32_t events)
{
    for (struct live_watch *watch = world->descriptors[descriptor].watches, *next; watch; watch = next) {
        next = watch->next;
        if (events & (watch->events | EPOLLERR | EPOLLHUP)) {
            leave_descriptor(world, watch);
            watch->deadline = READY;
            heap_settle(world->watches, watch->heap_index, watch);
        }
    }
}

/* Asks for one report of what a descriptor's watches wait for. */
static void arm(struct live_world *world, int descriptor)
{
    struct live_descriptor *entry = &world->descriptors[descriptor];
    if (!entry->watches)
        return;
    struct epoll_event interest = {.events = EPOLLONESHOT, .data.fd = descriptor};
    for (const struct live_watch *watch = entry->watches; watch; watch = watch->next)
        interest.events |= watch->events;
    if (epoll_ctl(world->watches->epoll, entry->registered ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, entry->host, &interest) ==
        0)
        entry->registered = true;
    else
        make_ready(world, descriptor, EPOLLERR); /* epoll refuses regular files, which are always ready */
}

void live_watches_detach(struct live_world *world, int descriptor)
{
    struct live_descriptor *entry = &world->descriptors[descriptor];
    make_ready(world, descriptor, EPOLLHUP);
    if (entry->registered)
        epoll_ctl(world->watches->epoll, EPOLL_CTL_DEL, entry->host, NULL);
    entry->registered = false;
}

static int64_t later_by(int64_t time, int64_t nanos)
{
    return nanos < 0 || nanos >= NEVER - time ? NEVER : time + nanos;
}

static int64_t deadline_of(const struct world_watch *request)
{
    int64_t nanos = request->timeout_nanos;
    if (nanos < 0)
        return NEVER;
    if (request->absolute) {
        int64_t now = live_wall_nanos();
        nanos = nanos > now ? nanos - now : 0;
    }
    return later_by(live_steady_nanos(), nanos);
}

static void unwatch(struct world *interface, uint32_t thread)
{
    struct live_world *world = (struct live_world *)interface;
    struct live_watch **found =
        tfind(&(struct live_watch){.thread = thread}, &world->watches->by_thread, compare_threads);
    if (found)
        end_watch(world, *found);
}

static void watch(struct world *interface, const struct world_watch *request)
{
    struct live_world *world = (struct live_world *)interface;
    struct live_watches *all = world->watches;
    unwatch(interface, request->thread);
    struct live_watch *added = live_grow(NULL, 0, 1, sizeof *added);
    *added = (struct live_watch){.thread = request->thread,
                                 .descriptor = -1,
                                 .events = (uint32_t)request->events, /* epoll's bits are poll's */
                                 .deadline = deadline_of(request)};
    if (live_host_descriptor(world, request->descriptor) >= 0) {
        added->descriptor = request->descriptor;
        added->next = world->descriptors[added->descriptor].watches;
        world->descriptors[added->descriptor].watches = added;
        all->on_descriptors++;
    } else if (request->descriptor >= 0) {
        added->deadline = READY; /* so that the thread goes on to its EBADF */
    }
    if (all->count == all->capacity) {
        all->capacity = all->capacity ? all->capacity * 2 : 64;
        all->heap = live_grow(all->heap, all->count, all->capacity, sizeof(struct live_watch *));
    }
    heap_settle(all, all->count++, added);
    tsearch(added, &all->by_thread, compare_threads);
    if (added->descriptor >= 0)
        arm(world, added->descriptor);
}

static void check_descriptors(struct live_world *world, int64_t now)
{
    struct epoll_event events[EVENT_BATCH];
    int count = epoll_wait(world->watches->epoll, events, EVENT_BATCH, 0);
    for (int index = 0; index < count; index++) {
        make_ready(world, events[index].data.fd, events[index].events);
        arm(world, events[index].data.fd);
    }
    world->watches->next_check = count == EVENT_BATCH ? now : now + BUSY_CHECK_NANOS;
}

/* Sleeps until a descriptor is ready, a signal has arrived, a watch is due or the patience is used up. */
static void sleep_until_news(struct live_world *world, int64_t patience_nanos)
{
    int64_t now = live_steady_nanos(), end = later_by(now, patience_nanos);
    if (first_deadline(world->watches) < end)
        end = first_deadline(world->watches);
    if (end <= now)
        return;
    struct timespec timeout = {(end - now) / NANOS_PER_SECOND, (end - now) % NANOS_PER_SECOND};
    struct pollfd sources[] = {{.fd = world->watches->epoll, .events = POLLIN},
                               {.fd = live_signals_bell(), .events = POLLIN}};
    ppoll(sources, 2, end == NEVER ? NULL : &timeout, NULL);
    if (sources[0].revents)
        check_descriptors(world, live_steady_nanos());
    if (sources[1].revents)
        live_signals_quiet();
}

static size_t poll_watches(struct world *interface, enum world_poll where __attribute__((unused)),
                           int64_t patience_nanos, struct world_wake *wakes, size_t capacity)
{
    struct live_world *world = (struct live_world *)interface;
    struct live_watches *all = world->watches;
    size_t count = live_visitors_take(wakes, capacity);
    count += live_signals_take(wakes + count, capacity - count);
    if (!count && patience_nanos != 0) {
        sleep_until_news(world, patience_nanos);
        count = live_signals_take(wakes, capacity);
    }
    if (!all->count)
        return count;
    int64_t now = live_steady_nanos();
    if (all->on_descriptors && now >= all->next_check)
        check_descriptors(world, now);
    while (count < capacity && first_deadline(all) <= now) {
        struct live_watch *due = all->heap[0];
        wakes[count++] =
            (struct world_wake){due->deadline == READY ? WORLD_WAKE_READY : WORLD_WAKE_TIMEOUT, due->thread};
        end_watch(world, due);
    }
    return count;
}

bool live_watches_create(struct live_world *world)
{
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    if (epoll < 0)
        return false;
    world->watches = live_grow(NULL, 0, 1, sizeof *world->watches);
    world->watches->epoll = epoll;
    world->world.watch = watch;
    world->world.unwatch = unwatch;
    world->world.poll = poll_watches;
    return true;
}

void live_watches_destroy(struct live_world *world)
{
    if (!world->watches)
        return;
    close(world->watches->epoll);
    tdestroy(world->watches->by_thread, free);
    free(world->watches->heap);
    free(world->watches);
}
