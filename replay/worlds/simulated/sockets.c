/* The simulated world's sockets. A host that is alone has one port for all its addresses; network.c has the others. */
#include "replay/worlds/simulated/parts.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum { FIRST_FREE_PORT = 32768, FREE_PORTS = 28000, BUFFER_BYTES = 212992, IPV4_BYTES = 4, IPV6_BYTES = 16 };
enum { PORTS_REMEMBERED = 8 };

struct datagram_header {
    struct world_address sender;
    size_t length;
};

static const struct world_address LOOPBACK = {.family = AF_INET, .bytes = {127, 0, 0, 1}};

static uint32_t ports_given MACHINE_STATE;

/* Where an address has the four bytes of IPv4, itself or mapped into IPv6; otherwise -1. */
static int ipv4_position(const struct world_address *address)
{
    static const uint8_t mapped[IPV6_BYTES - IPV4_BYTES] = {[10] = 0xff, 0xff};
    return address->family == AF_INET                           ? 0
           : memcmp(address->bytes, mapped, sizeof mapped) == 0 ? (int)sizeof mapped
                                                                : -1;
}

static bool is_wildcard(const struct world_address *address)
{
    static const uint8_t zeros[IPV6_BYTES];
    int ipv4 = ipv4_position(address);
    return memcmp(address->bytes + MAX(ipv4, 0), zeros, ipv4 < 0 ? IPV6_BYTES : IPV4_BYTES) == 0;
}

/* The address as its peer sees it. Refuses one that leads to another host. */
static struct world_address destination(struct world_bytes input)
{
    struct world_address address = *(const struct world_address *)input.data;
    int ipv4 = ipv4_position(&address);
    if (is_wildcard(&address) && ipv4 >= 0)
        memcpy(address.bytes + ipv4, LOOPBACK.bytes, IPV4_BYTES);
    else if (is_wildcard(&address))
        address.bytes[IPV6_BYTES - 1] = 1;
    if (ipv4 >= 0 ? address.bytes[ipv4] != LOOPBACK.bytes[0]
                  : memcmp(address.bytes, &in6addr_loopback, IPV6_BYTES) != 0)
        simulated_refuse("a connection to another host");
    return address;
}

struct simulated_file *simulated_bound_to(uint16_t port, enum simulated_kind kind)
{
    for (int64_t descriptor = simulated_descriptor_end(); descriptor-- > simulated_descriptor_start();) {
        struct simulated_file *file = simulated_file_of(descriptor);
        if (file && file->kind == kind && file->ends.local.port == port && port)
            return file;
    }
    return NULL;
}

static bool is_taken(uint16_t port, const struct simulated_file *socket)
{
    if (simulated_bound_to(port, socket->kind))
        return true;
    const struct simulated_file *connection = simulated_bound_to(port, SIMULATED_CONNECTION);
    return socket->kind == SIMULATED_SOCKET &&
           (simulated_bound_to(port, SIMULATED_LISTENER) || (connection && connection->is_outgoing));
}

/* One of the last ports that were handed out, if it is free again and the choice falls on it; otherwise 0. */
static uint16_t choose_freed_port(const struct simulated_file *socket)
{
    uint16_t freed[PORTS_REMEMBERED + 1] = {0};
    uint32_t count = 1;
    for (uint32_t back = 1; back <= MIN(ports_given, (uint32_t)PORTS_REMEMBERED); back++) {
        uint16_t port = (uint16_t)(FIRST_FREE_PORT + (ports_given - back) % FREE_PORTS);
        if (!is_taken(port, socket) && !simulated_bound_to(port, SIMULATED_CONNECTION))
            freed[count++] = port;
    }
    return freed[simulated_choose(SIMULATED_PORT, count)];
}

uint16_t simulated_ensure_port(struct simulated_file *socket)
{
    if (!socket->ends.local.port)
        socket->ends.local.port = choose_freed_port(socket);
    while (!socket->ends.local.port) {
        uint16_t port = (uint16_t)(FIRST_FREE_PORT + ports_given++ % FREE_PORTS);
        socket->ends.local.port = is_taken(port, socket) ? 0 : port;
    }
    return socket->ends.local.port;
}

void simulated_skip_ports(uint32_t count)
{
    ports_given += count;
}

/* Declares `socket`, or returns from the handler. */
#define SOCKET_OF(call)                                                      \
    struct simulated_file *socket = simulated_file_of((call)->arguments[0]); \
    if (!socket || !socket->family)                                          \
    return socket && socket->kind != SIMULATED_CONNECTION ? -ENOTSOCK : -EBADF

SIMULATED(socket_create)
{
    int64_t family = call->arguments[0], type = call->arguments[1];
    if (type == SOCK_RAW)
        return -EPERM; /* as for any user but root */
    if ((family != AF_INET && family != AF_INET6) || (type != SOCK_STREAM && type != SOCK_DGRAM))
        simulated_refuse("a socket that is neither TCP nor UDP");
    struct simulated_file *socket =
        simulated_file_new(type == SOCK_STREAM ? SIMULATED_SOCKET : SIMULATED_DATAGRAMS, O_RDWR);
    socket->family = socket->ends.local.family = (uint16_t)family;
    return simulated_adopt(socket);
}

SIMULATED(socket_bind)
{
    SOCKET_OF(call);
    const struct world_address *address = call->inputs[0].data;
    if (socket->ends.local.port || is_taken(address->port, socket))
        return socket->ends.local.port ? -EINVAL : -EADDRINUSE;
    socket->ends.local = *address;
    simulated_ensure_port(socket);
    return 0;
}

SIMULATED(socket_listen)
{
    SOCKET_OF(call);
    if (socket->kind != SIMULATED_SOCKET && socket->kind != SIMULATED_LISTENER)
        return -EINVAL;
    simulated_ensure_port(socket);
    socket->kind = SIMULATED_LISTENER;
    return 0;
}

/* The socket's own address, as one that it sends to sees it. */
static struct world_address source_towards(struct simulated_file *socket, struct world_address to)
{
    simulated_ensure_port(socket);
    to.port = socket->ends.local.port;
    return to;
}

SIMULATED(socket_connect)
{
    SOCKET_OF(call);
    bool disconnects = ((const struct world_address *)call->inputs[0].data)->family == AF_UNSPEC;
    struct world_address peer = disconnects ? (struct world_address){0} : destination(call->inputs[0]);
    struct simulated_file *listener = simulated_bound_to(peer.port, SIMULATED_LISTENER);
    if (socket->kind != SIMULATED_DATAGRAMS && (socket->kind != SIMULATED_SOCKET || !listener))
        return socket->kind == SIMULATED_SOCKET ? -ECONNREFUSED : -EISCONN;
    socket->ends.peer = peer;
    if (!disconnects)
        socket->ends.local = source_towards(socket, peer);
    if (socket->kind == SIMULATED_SOCKET) {
        struct simulated_file *far_end = simulated_file_new(SIMULATED_CONNECTION, O_RDWR);
        far_end->family = listener->family;
        far_end->ends = (struct world_connection){peer, socket->ends.local};
        far_end->peer = socket;
        socket->peer = far_end;
        socket->kind = SIMULATED_CONNECTION;
        socket->is_outgoing = true;
        simulated_queue_add(&listener->inbox, &far_end, sizeof(void *));
    }
    simulated_output_append(call, &socket->ends, sizeof socket->ends);
    return 0;
}

SIMULATED(socket_accept)
{
    SOCKET_OF(call);
    if (socket->kind != SIMULATED_LISTENER || !simulated_queue_length(&socket->inbox))
        return socket->kind == SIMULATED_LISTENER ? -EAGAIN : -EINVAL;
    struct simulated_file *connection;
    memcpy(&connection, simulated_queue_take(&socket->inbox, sizeof(void *)), sizeof(void *));
    simulated_output_append(call, &connection->ends, sizeof connection->ends);
    return simulated_adopt(connection);
}

SIMULATED(socket_shutdown)
{
    SOCKET_OF(call);
    if (socket->kind != SIMULATED_CONNECTION)
        return -ENOTCONN;
    socket->at_end |= call->arguments[1] != SHUT_WR;
    socket->shut_for_writing |= call->arguments[1] != SHUT_RD;
    if (socket->peer && socket->shut_for_writing)
        socket->peer->at_end = true;
    return 0;
}

SIMULATED(socket_address)
{
    SOCKET_OF(call);
    const struct world_address *address = call->arguments[1] ? &socket->ends.peer : &socket->ends.local;
    if (address->family == AF_UNSPEC)
        return -ENOTCONN;
    simulated_output_append(call, address, sizeof *address);
    return 0;
}

/* Options are remembered, and have no effect. */
static struct simulated_option *option_of(struct simulated_file *socket, const struct world_call *call)
{
    struct simulated_option wanted = {(int)call->arguments[1], (int)call->arguments[2], 0};
    for (uint32_t i = 0; i < socket->options.count; i++)
        if (socket->options.items[i].level == wanted.level && socket->options.items[i].name == wanted.name)
            return &socket->options.items[i];
    if (wanted.level == SOL_SOCKET && (wanted.name == SO_RCVBUF || wanted.name == SO_SNDBUF))
        wanted.value = BUFFER_BYTES;
    if (wanted.level == SOL_SOCKET && wanted.name == SO_TYPE)
        wanted.value = socket->kind == SIMULATED_DATAGRAMS ? SOCK_DGRAM : SOCK_STREAM;
    vector_push(&socket->options, wanted);
    return &socket->options.items[socket->options.count - 1];
}

SIMULATED(socket_get_option)
{
    SOCKET_OF(call);
    int64_t value[WORLD_OPTION_LIMIT / sizeof(int64_t)] = {option_of(socket, call)->value};
    simulated_output_append(call, value, MIN((size_t)call->arguments[3], sizeof value));
    return 0;
}

SIMULATED(socket_set_option)
{
    SOCKET_OF(call);
    struct simulated_option *option = option_of(socket, call);
    memcpy(&option->value, call->inputs[0].data, MIN(call->inputs[0].length, sizeof option->value));
    return 0;
}

bool simulated_lingers_not(const struct simulated_file *socket)
{
    for (const struct simulated_option *each = socket->options.items;
         each < socket->options.items + socket->options.count; each++)
        if (each->level == SOL_SOCKET && each->name == SO_LINGER)
            return each->value == 1;
    return false;
}

void simulated_datagram_arrive(struct simulated_file *receiver, struct world_address sender, struct world_bytes bytes)
{
    if (!receiver || simulated_queue_length(&receiver->inbox) >= BUFFER_BYTES)
        return;
    const struct world_address *peer = &receiver->ends.peer;
    if (peer->port &&
        (peer->port != sender.port || (simulated_options.network && memcmp(peer, &sender, sizeof sender) != 0)))
        return;
    simulated_queue_add(&receiver->inbox, &(struct datagram_header){sender, bytes.length},
                        sizeof(struct datagram_header));
    simulated_queue_add(&receiver->inbox, bytes.data, bytes.length);
}

int64_t simulated_datagram_send(struct simulated_file *socket, struct world_bytes bytes, const struct world_address *to)
{
    to = to ? to : &socket->ends.peer;
    if (to->family == AF_UNSPEC)
        return -EDESTADDRREQ;
    if (simulated_options.network)
        return simulated_network_send(socket, bytes, to);
    struct world_address sender = source_towards(socket, *to);
    simulated_datagram_arrive(simulated_bound_to(to->port, SIMULATED_DATAGRAMS), sender, bytes);
    return (int64_t)bytes.length;
}

int64_t simulated_datagram_take(struct simulated_file *socket, struct world_call *call, size_t most, bool peeks,
                                bool with_sender)
{
    struct simulated_queue rest = socket->inbox;
    struct datagram_header header;
    if (!simulated_queue_length(&rest))
        return -EAGAIN;
    memcpy(&header, simulated_queue_take(&rest, sizeof header), sizeof header);
    if (with_sender)
        simulated_output_append(call, &header.sender, sizeof header.sender);
    simulated_output_append(call, simulated_queue_take(&rest, header.length), MIN(most, header.length));
    if (!peeks)
        socket->inbox = rest;
    return (int64_t)MIN(most, header.length);
}

SIMULATED(socket_send)
{
    SOCKET_OF(call);
    if (socket->kind != SIMULATED_DATAGRAMS)
        simulated_refuse("urgent data");
    struct world_address to = !call->inputs[1].length     ? socket->ends.peer
                              : simulated_options.network ? *(const struct world_address *)call->inputs[1].data
                                                          : destination(call->inputs[1]);
    return simulated_datagram_send(socket, call->inputs[0], &to);
}

SIMULATED(socket_receive)
{
    SOCKET_OF(call);
    if (socket->kind != SIMULATED_DATAGRAMS)
        simulated_refuse("urgent data");
    return simulated_datagram_take(socket, call, (size_t)call->arguments[2], call->arguments[1] & MSG_PEEK, true);
}

int64_t simulated_lookup_answer(enum world_lookup outcome, const void *answer, size_t length)
{
    struct simulated_file *reply = simulated_file_new(SIMULATED_PIPE, O_RDONLY);
    simulated_queue_add(&reply->inbox, &(char){(char)outcome}, 1);
    simulated_queue_add(&reply->inbox, answer, length);
    reply->at_end = true;
    return simulated_adopt(reply);
}

static bool is_named(struct world_bytes name, const char *known, size_t length)
{
    return name.length == length && strncasecmp(name.data, known, length) == 0;
}

bool simulated_is_named(struct world_bytes name, const char *known)
{
    name.length = strnlen(name.data, name.length);
    return is_named(name, known, strlen(known));
}

SIMULATED(lookup_addresses)
{
    struct world_bytes name = call->inputs[0];
    struct world_call own = {.operation = WORLD_host_name};
    if (!simulated_is_named(name, "localhost") &&
        (simulated_ask_host(&own) < 0 || !is_named(name, own.output.data, own.output.length)))
        simulated_refuse("a look-up of the host %.*s", (int)name.length, (const char *)name.data);
    return simulated_lookup_answer(WORLD_LOOKUP_FOUND, &LOOPBACK, sizeof LOOPBACK);
}

SIMULATED(lookup_name)
{
    destination(call->inputs[0]);
    return simulated_lookup_answer(WORLD_LOOKUP_FOUND, "localhost", strlen("localhost"));
}
