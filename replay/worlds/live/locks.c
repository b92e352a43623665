/* Locks on files. The kernel finds a deadlock between processes only among those that wait inside it, so a host thread
 * waits there for each Java thread that does. The lock that it gets is the whole process's. */
#include "replay/worlds/live/parts.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct lock_waiter {
    struct lock_waiter *next;
    pthread_t thread;
    int host;
    struct flock lock;
    int64_t result;
};

static void *wait_for_lock(void *argument)
{
    struct lock_waiter *waiter = argument;
    waiter->result = live_result(TEMP_FAILURE_RETRY(fcntl(waiter->host, F_SETLKW, &waiter->lock)));
    return NULL;
}

/* Returns -EAGAIN if it waits. */
static int64_t start_waiter(struct lock_waiter **place, int host, struct flock lock)
{
    struct lock_waiter *waiter = live_grow(NULL, 0, 1, sizeof *waiter);
    *waiter = (struct lock_waiter){.host = host, .lock = lock};
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&waiter->thread, NULL, wait_for_lock, waiter);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error) {
        free(waiter);
        return -ENOLCK;
    }
    *place = waiter;
    return -EAGAIN;
}

/* Its thread has been joined. */
static int64_t remove_waiter(struct lock_waiter **place)
{
    struct lock_waiter *waiter = *place;
    int64_t result = waiter->result;
    *place = waiter->next;
    free(waiter);
    return result;
}

void live_locks_abandon(struct live_world *world, int64_t descriptor)
{
    for (struct lock_waiter **place = &world->descriptors[descriptor].lock_waiters; *place; remove_waiter(place)) {
        pthread_cancel((*place)->thread);
        pthread_join((*place)->thread, NULL);
    }
}

LIVE(lock)
{
    int host = live_host_descriptor(world, call->arguments[0]);
    if (host < 0)
        return -EBADF;
    struct flock lock = {.l_type = (short)(call->arguments[1] & ~WORLD_LOCK_WAITS),
                         .l_whence = SEEK_SET,
                         .l_start = call->arguments[2],
                         .l_len = call->arguments[3]};
    bool waits = call->arguments[1] & WORLD_LOCK_WAITS;
    struct lock_waiter **place = &world->descriptors[call->arguments[0]].lock_waiters;
    while (*place && ((*place)->lock.l_start != lock.l_start || (*place)->lock.l_len != lock.l_len))
        place = &(*place)->next;
    /* Asking beside the waiter could get the lock first, and the waiter would then take it again after its release. */
    if (waits && *place)
        return pthread_tryjoin_np((*place)->thread, NULL) == 0 ? remove_waiter(place) : -EAGAIN;
    world->has_locked = true;
    if (fcntl(host, F_SETLK, &lock) == 0)
        return 0;
    if (errno != EACCES && errno != EAGAIN)
        return -errno;
    return waits ? start_waiter(place, host, lock) : -EAGAIN;
}
