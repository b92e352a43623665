/* The live world's sockets. */
#include "replay/worlds/live/host_address.h"
#include "replay/worlds/live/live_world.h"

#include <poll.h>
#include <string.h>

static int socket_of(const struct live_world *world, const struct world_call *call)
{
    return live_host_descriptor(world, call->arguments[0]);
}

static void output_connection(struct live_world *world, struct world_call *call, int host,
                              const struct host_address *peer)
{
    struct host_address local = HOST_ADDRESS_ROOM;
    bool named = getsockname(host, &local.any, &local.length) == 0;
    struct world_connection ends = {host_address_to_world(named ? &local.any : NULL),
                                    host_address_to_world(&peer->any)};
    live_output_append(world, call, &ends, sizeof ends);
}

LIVE(socket_create)
{
    int type = (int)call->arguments[1] | SOCK_NONBLOCK | SOCK_CLOEXEC;
    return live_adopt(world, socket((int)call->arguments[0], type, (int)call->arguments[2]));
}

LIVE(socket_bind)
{
    struct host_address address = host_address_from_input(call->inputs[0]);
    return live_result(bind(socket_of(world, call), &address.any, address.length));
}

LIVE(socket_listen)
{
    return live_result(listen(socket_of(world, call), (int)call->arguments[1]));
}

LIVE(socket_connect)
{
    struct host_address peer = host_address_from_input(call->inputs[0]);
    int64_t result = live_result(connect(socket_of(world, call), &peer.any, peer.length));
    if (result == 0 || result == -EINPROGRESS)
        output_connection(world, call, socket_of(world, call), &peer);
    return result;
}

LIVE(socket_accept)
{
    struct pollfd listener = {.fd = socket_of(world, call), .events = POLLIN};
    if (listener.fd >= 0 && world->descriptors[call->arguments[0]].poll_first && poll(&listener, 1, 0) <= 0)
        return -EAGAIN;
    struct host_address peer;
    int host;
    do {
        peer = HOST_ADDRESS_ROOM;
        host = accept4(listener.fd, &peer.any, &peer.length, SOCK_NONBLOCK | SOCK_CLOEXEC);
    } while (host < 0 && errno == ECONNABORTED);
    int64_t result = live_adopt(world, host);
    if (result >= 0)
        output_connection(world, call, (int)result, &peer);
    return result;
}

LIVE(socket_shutdown)
{
    return live_result(shutdown(socket_of(world, call), (int)call->arguments[1]));
}

LIVE(socket_address)
{
    struct host_address host = HOST_ADDRESS_ROOM;
    int socket = socket_of(world, call);
    if ((call->arguments[1] ? getpeername(socket, &host.any, &host.length)
                            : getsockname(socket, &host.any, &host.length)) < 0)
        return -errno;
    struct world_address address = host_address_to_world(&host.any);
    live_output_append(world, call, &address, sizeof address);
    return 0;
}

LIVE(socket_get_option)
{
    char value[WORLD_OPTION_LIMIT] = {0};
    size_t size = (size_t)call->arguments[3];
    if (size > sizeof value)
        return -EINVAL;
    socklen_t length = (socklen_t)size;
    if (getsockopt(socket_of(world, call), (int)call->arguments[1], (int)call->arguments[2], value, &length) < 0)
        return -errno;
    live_output_append(world, call, value, size);
    return 0;
}

LIVE(socket_set_option)
{
    return live_result(setsockopt(socket_of(world, call), (int)call->arguments[1], (int)call->arguments[2],
                                  call->inputs[0].data, (socklen_t)call->inputs[0].length));
}

LIVE(socket_send)
{
    struct host_address target = host_address_from_input(call->inputs[1]);
    int flags = (int)call->arguments[1] | MSG_DONTWAIT | MSG_NOSIGNAL;
    return live_result(sendto(socket_of(world, call), call->inputs[0].data, call->inputs[0].length, flags,
                              target.length ? &target.any : NULL, target.length));
}

LIVE(socket_receive)
{
    size_t most = (size_t)call->arguments[2] < WORLD_DATAGRAM_LIMIT ? (size_t)call->arguments[2] : WORLD_DATAGRAM_LIMIT;
    struct host_address host = HOST_ADDRESS_ROOM;
    char *output = live_output(world, call, sizeof(struct world_address) + most);
    int64_t result = live_result(recvfrom(socket_of(world, call), output + sizeof(struct world_address), most,
                                          (int)call->arguments[1] | MSG_DONTWAIT, &host.any, &host.length));
    struct world_address sender = host_address_to_world(&host.any);
    memcpy(output, &sender, sizeof sender);
    live_output(world, call, result < 0 ? 0 : sizeof sender + (size_t)result);
    return result;
}
