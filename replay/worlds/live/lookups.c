/* The live world's name look-ups. The host's resolver can only block, so each runs on a host thread of its own, which
 * shares nothing with the world but one end of a socket pair, and may outlive it. */
#include "replay/worlds/live/host_address.h"
#include "replay/worlds/live/live_world.h"

#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct name_lookup {
    int (*resolve)(struct name_lookup *lookup); /* returns 0 or an EAI_ code */
    int reply_socket;
    int family;
    struct host_address address;
    size_t answer_length;
    char answer[WORLD_DATAGRAM_LIMIT];
    char name[];
};

static void answer_append(struct name_lookup *lookup, const void *bytes, size_t length)
{
    if (length > sizeof lookup->answer - lookup->answer_length)
        return;
    memcpy(lookup->answer + lookup->answer_length, bytes, length);
    lookup->answer_length += length;
}

static bool is_repeated(const struct addrinfo *list, const struct addrinfo *entry)
{
    for (; list != entry; list = list->ai_next)
        if (list->ai_addrlen == entry->ai_addrlen && memcmp(list->ai_addr, entry->ai_addr, entry->ai_addrlen) == 0)
            return true;
    return false;
}

static int resolve_addresses(struct name_lookup *lookup)
{
    struct addrinfo *list, hints = {.ai_family = lookup->family, .ai_socktype = SOCK_STREAM};
    int error = getaddrinfo(lookup->name, NULL, &hints, &list);
    if (error)
        return error;
    for (const struct addrinfo *entry = list; entry; entry = entry->ai_next) {
        struct world_address address = host_address_to_world(entry->ai_addr);
        if (address.family != AF_UNSPEC && !is_repeated(list, entry))
            answer_append(lookup, &address, sizeof address);
    }
    freeaddrinfo(list);
    return 0;
}

static int resolve_name(struct name_lookup *lookup)
{
    char name[NI_MAXHOST];
    int error = getnameinfo(&lookup->address.any, lookup->address.length, name, sizeof name, NULL, 0, NI_NAMEREQD);
    if (!error)
        answer_append(lookup, name, strlen(name));
    return error;
}

static void *run_lookup(void *argument)
{
    struct name_lookup *lookup = argument;
    lookup->answer_length = 1;
    int error = lookup->resolve(lookup);
    lookup->answer[0] = error ? WORLD_LOOKUP_FAILED : WORLD_LOOKUP_FOUND;
    if (error)
        answer_append(lookup, gai_strerror(error), strlen(gai_strerror(error)));
    /* It fails only when nobody waits for the answer any more. */
    send(lookup->reply_socket, lookup->answer, lookup->answer_length, MSG_NOSIGNAL);
    close(lookup->reply_socket);
    free(lookup);
    return NULL;
}

/* Signals are blocked in it, so that they reach the thread that runs the machine. Returns 0 or an errno. */
static int start_thread(struct name_lookup *lookup)
{
    pthread_t thread;
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    int error = pthread_create(&thread, NULL, run_lookup, lookup);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error ? error : pthread_detach(thread);
}

static int64_t start_lookup(struct live_world *world, const struct world_call *call,
                            int (*resolve)(struct name_lookup *))
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) < 0)
        return -errno;
    struct name_lookup *lookup = live_grow(NULL, 0, 1, sizeof *lookup + call->inputs[0].length + 1);
    lookup->resolve = resolve;
    lookup->reply_socket = ends[1];
    lookup->family = (int)call->arguments[0];
    lookup->address = host_address_from_input(call->inputs[0]);
    memcpy(lookup->name, live_input_text(world, call, 0), call->inputs[0].length);
    int error = start_thread(lookup);
    if (!error)
        return live_adopt(world, ends[0]);
    close(ends[0]);
    close(ends[1]);
    free(lookup);
    return -error;
}

LIVE(lookup_addresses)
{
    return start_lookup(world, call, resolve_addresses);
}

LIVE(lookup_name)
{
    return start_lookup(world, call, resolve_name);
}
