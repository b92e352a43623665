/* TCP, UDP and names among simulated hosts, with Linux's answers. Host N has the address 10.0.0.N+1. */
#include "replay/worlds/simulated/network.h"

#include "replay/worlds/simulated/parts.h"

#include <fcntl.h>
#include <net/if.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

enum { WINDOW_BYTES = 1 << 20, WINDOW_STEP = WINDOW_BYTES / 4, PORTS_A_LIFE = 3001, IPV4_BYTES = 4 };
enum { LOOPBACK_NET = 127, HOSTS_NET = 10, LOOPBACK_MTU = 65536, ETHERNET_MTU = 1500 };

static struct {
    uint32_t life, connections;
    VECTOR(struct simulated_file *) endpoints;
} network MACHINE_STATE;

static uint8_t own_host(void)
{
    return (uint8_t)simulated_options.network->own;
}

void simulated_begin_life(uint32_t life)
{
    network.life = life;
    simulated_skip_ports(life * PORTS_A_LIFE);
}

uint64_t simulated_salt(void)
{
    return simulated_options.network ? ((uint64_t)network.life << 8 | own_host()) << 44 : 0;
}

static struct world_address address_of(uint8_t host, bool is_loopback, uint16_t port)
{
    return (struct world_address){AF_INET, port,
                                  .bytes = {is_loopback ? LOOPBACK_NET : HOSTS_NET, 0, 0, is_loopback ? 1 : host + 1}};
}

static bool is_any(const struct world_address *address)
{
    return memcmp(address->bytes, "\0\0\0", IPV4_BYTES) == 0;
}

/* False if no host has that address. */
static bool find_route(const struct world_address *to, struct packet *route)
{
    route->is_loopback = to->bytes[0] == LOOPBACK_NET || is_any(to);
    route->from = own_host();
    route->to = route->is_loopback ? own_host() : (uint8_t)(to->bytes[3] - 1);
    route->to_port = to->port;
    return to->family == AF_INET && route->to < simulated_options.network->count &&
           (route->is_loopback || memcmp(to->bytes, address_of(route->to, false, 0).bytes, IPV4_BYTES) == 0);
}

static void emit(const struct simulated_file *socket, enum packet_kind kind, struct world_bytes bytes)
{
    struct packet packet = socket->route;
    packet.kind = kind;
    packet.length = (uint32_t)bytes.length;
    simulated_options.network->send(&packet, bytes.data);
}

static void signal_peer(const struct simulated_file *socket, enum packet_kind kind)
{
    emit(socket, kind, (struct world_bytes){"", 0});
}

static void open_endpoint(struct simulated_file *socket, struct packet route)
{
    socket->kind = SIMULATED_CONNECTION;
    socket->route = route;
    socket->ends.local = address_of(route.from, route.is_loopback, route.from_port);
    socket->ends.peer = address_of(route.to, route.is_loopback, route.to_port);
    vector_push(&network.endpoints, socket);
}

static int64_t connect_socket(struct simulated_file *socket, struct world_call *call)
{
    const struct world_address *to = call->inputs[0].data;
    struct packet route = {0};
    if (socket->kind != SIMULATED_SOCKET && socket->kind != SIMULATED_DATAGRAMS)
        return socket->is_connecting ? -EALREADY : -EISCONN;
    if (to->family != AF_UNSPEC && !find_route(to, &route))
        return -ENETUNREACH;
    route.from_port = simulated_ensure_port(socket);
    if (socket->kind == SIMULATED_DATAGRAMS) {
        socket->ends.peer =
            to->family == AF_UNSPEC ? (struct world_address){0} : address_of(route.to, route.is_loopback, to->port);
        if (to->family != AF_UNSPEC)
            socket->ends.local = address_of(route.from, route.is_loopback, route.from_port);
    } else {
        route.endpoint = simulated_salt() | (uint64_t)++network.connections << 1;
        open_endpoint(socket, route);
        socket->is_outgoing = socket->is_connecting = true;
        signal_peer(socket, PACKET_CONNECT);
    }
    simulated_output_append(call, &socket->ends, sizeof socket->ends);
    return socket->is_connecting ? -EINPROGRESS : 0;
}

static struct simulated_file *receiver_of(const struct packet *packet, enum simulated_kind kind)
{
    struct simulated_file *socket = simulated_bound_to(packet->to_port, kind);
    bool hears =
        socket && (is_any(&socket->ends.local) || (socket->ends.local.bytes[0] == LOOPBACK_NET) == packet->is_loopback);
    return hears ? socket : NULL;
}

static bool accept_connection(const struct packet *packet)
{
    struct simulated_file *listener = receiver_of(packet, SIMULATED_LISTENER);
    if (!listener)
        return false;
    struct simulated_file *socket = simulated_file_new(SIMULATED_CONNECTION, O_RDWR);
    socket->family = AF_INET;
    open_endpoint(socket, packet_reply(packet, PACKET_ACCEPTED));
    simulated_queue_add(&listener->inbox, &socket, sizeof(void *));
    signal_peer(socket, PACKET_ACCEPTED);
    return true;
}

static void take(struct simulated_file *socket, const struct packet *packet, const void *bytes)
{
    if (packet->kind == PACKET_DATA)
        simulated_queue_add(&socket->inbox, bytes, packet->length);
    if (packet->kind == PACKET_WINDOW)
        socket->unread_by_peer -= WINDOW_STEP;
    if (packet->kind == PACKET_RESET) {
        socket->error = socket->is_connecting ? ECONNREFUSED : socket->has_peer_ended ? EPIPE : ECONNRESET;
        socket->is_reset = socket->shut_for_writing = true;
    }
    socket->has_peer_ended |= packet->kind == PACKET_END;
    socket->at_end |= socket->has_peer_ended || socket->is_reset;
    socket->is_connecting = false;
}

void simulated_deliver(const struct packet *packet, const void *bytes)
{
    if (packet->kind == PACKET_DATAGRAM) {
        simulated_datagram_arrive(receiver_of(packet, SIMULATED_DATAGRAMS),
                                  address_of(packet->from, packet->is_loopback, packet->from_port),
                                  (struct world_bytes){bytes, packet->length});
        return;
    }
    for (uint32_t i = 0; i < network.endpoints.count; i++) {
        struct simulated_file *socket = network.endpoints.items[i];
        if ((socket->route.endpoint ^ 1) == packet->endpoint && !socket->is_reset) {
            take(socket, packet, bytes);
            return;
        }
    }
    if (packet->kind == PACKET_CONNECT ? !accept_connection(packet)
                                       : packet->kind == PACKET_DATA || packet->kind == PACKET_ACCEPTED) {
        struct packet reset = packet_reply(packet, PACKET_RESET);
        simulated_options.network->send(&reset, "");
    }
}

static int take_error(struct simulated_file *socket)
{
    int error = socket->error;
    socket->error = 0;
    return error;
}

int simulated_endpoint_events(const struct simulated_file *socket)
{
    bool is_shut = socket->is_reset || (socket->at_end && socket->shut_for_writing);
    bool has_room = socket->shut_for_writing || socket->unread_by_peer < WINDOW_BYTES;
    return (simulated_queue_length(&socket->inbox) || socket->at_end ? POLLIN : 0) |
           (has_room && !socket->is_connecting ? POLLOUT : 0) | (is_shut ? POLLHUP : 0) | (socket->error ? POLLERR : 0);
}

int64_t simulated_endpoint_note_read(struct simulated_file *socket, int64_t result)
{
    for (socket->unreported += (size_t)MAX(result, 0); socket->unreported >= WINDOW_STEP;
         socket->unreported -= WINDOW_STEP)
        signal_peer(socket, PACKET_WINDOW);
    return result || socket->has_peer_ended || simulated_queue_length(&socket->inbox) ? result : -take_error(socket);
}

int64_t simulated_endpoint_write(struct simulated_file *socket, struct world_bytes bytes)
{
    if (socket->shut_for_writing)
        return -(take_error(socket) ?: EPIPE);
    size_t count = socket->is_connecting ? 0 : MIN(bytes.length, WINDOW_BYTES - socket->unread_by_peer);
    socket->unread_by_peer += count;
    if (count)
        emit(socket, PACKET_DATA, (struct world_bytes){bytes.data, count});
    return count || !bytes.length ? (int64_t)count : -EAGAIN;
}

void simulated_endpoint_close(struct simulated_file *socket, bool was_accepted)
{
    bool aborts = !was_accepted || simulated_queue_length(&socket->inbox) || simulated_lingers_not(socket);
    if (!socket->is_reset && (aborts || !socket->shut_for_writing))
        signal_peer(socket, aborts ? PACKET_RESET : PACKET_END);
    vector_keep_if(&network.endpoints, other, other != socket);
}

void simulated_close_connections(void)
{
    while (network.endpoints.count)
        simulated_endpoint_close(network.endpoints.items[0], network.endpoints.items[0]->users);
}

int64_t simulated_network_send(struct simulated_file *socket, struct world_bytes bytes, const struct world_address *to)
{
    socket->route.from_port = simulated_ensure_port(socket);
    if (!find_route(to, &socket->route))
        return -ENETUNREACH;
    emit(socket, PACKET_DATAGRAM, bytes);
    return (int64_t)bytes.length;
}

bool simulated_route_of(int64_t descriptor, struct packet *route)
{
    const struct simulated_file *socket = simulated_file_of(descriptor);
    if (!socket || (!socket->route.endpoint && socket->kind != SIMULATED_DATAGRAMS))
        return false;
    *route = socket->route;
    return true;
}

static int64_t look_up_addresses(struct world_bytes name)
{
    bool is_loopback = simulated_is_named(name, "localhost");
    for (uint32_t host = 0; host < simulated_options.network->count; host++)
        if (is_loopback || simulated_is_named(name, simulated_options.network->names[host])) {
            struct world_address address = address_of((uint8_t)host, is_loopback, 0);
            return simulated_lookup_answer(WORLD_LOOKUP_FOUND, &address, sizeof address);
        }
    return simulated_lookup_answer(WORLD_LOOKUP_FAILED, "Name or service not known",
                                   strlen("Name or service not known"));
}

static int64_t look_up_name(const struct world_address *address)
{
    struct packet route;
    const char *name = !find_route(address, &route) ? ""
                       : route.is_loopback          ? "localhost"
                                                    : simulated_options.network->names[route.to];
    return simulated_lookup_answer(*name ? WORLD_LOOKUP_FOUND : WORLD_LOOKUP_FAILED, name, strlen(name));
}

static int64_t describe_interfaces(struct world_call *call)
{
    struct world_interface_address all[] = {
        {"lo", 1, 8, address_of(0, true, 0), {0}},
        {"eth0", 2, 24, address_of(own_host(), false, 0), address_of(UINT8_MAX - 1, false, 0)}};
    simulated_output_append(call, all, sizeof all);
    return 0;
}

static int64_t describe_interface(struct world_call *call)
{
    bool is_loopback = simulated_is_named(call->inputs[0], "lo");
    if (!is_loopback && !simulated_is_named(call->inputs[0], "eth0"))
        return -ENODEV;
    struct world_interface_status status = {IFF_UP | IFF_RUNNING | IFF_LOOPBACK, .mtu = LOOPBACK_MTU};
    if (!is_loopback)
        status = (struct world_interface_status){IFF_UP | IFF_RUNNING | IFF_BROADCAST, ETHERNET_MTU,
                                                 .hardware_address = {2, 0, 0, 0, 0, own_host() + 1}};
    simulated_output_append(call, &status, sizeof status);
    return 0;
}

static int64_t answer_for_socket(struct world_call *call)
{
    struct simulated_file *socket = simulated_file_of(call->arguments[0]);
    struct packet route;
    if (!socket || !socket->family)
        return SIMULATED_AS_ONE_HOST;
    if (call->operation == WORLD_socket_connect)
        return connect_socket(socket, call);
    if (call->operation == WORLD_socket_bind)
        return find_route(call->inputs[0].data, &route) && route.to == own_host() ? SIMULATED_AS_ONE_HOST
                                                                                  : -EADDRNOTAVAIL;
    if (call->operation == WORLD_socket_shutdown) {
        if (socket->is_reset)
            return -ENOTCONN;
        if (socket->route.endpoint && call->arguments[1] != SHUT_RD && !socket->shut_for_writing)
            signal_peer(socket, PACKET_END);
        return SIMULATED_AS_ONE_HOST;
    }
    if (call->arguments[1] != SOL_SOCKET || call->arguments[2] != SO_ERROR)
        return SIMULATED_AS_ONE_HOST;
    simulated_output_append(call, &(int){take_error(socket)}, sizeof(int));
    return 0;
}

int64_t simulated_network_answer(struct world_call *call)
{
    const char *name = simulated_options.network->names[own_host()];
    switch (call->operation) {
    case WORLD_socket_connect:
    case WORLD_socket_bind:
    case WORLD_socket_shutdown:
    case WORLD_socket_get_option:
        return answer_for_socket(call);
    case WORLD_network_features:
        return WORLD_HAS_IPV4 | WORLD_HAS_REUSE_PORT;
    case WORLD_host_name:
        simulated_output_append(call, name, strlen(name));
        return 0;
    case WORLD_lookup_addresses:
        return look_up_addresses(call->inputs[0]);
    case WORLD_lookup_name:
        return look_up_name(call->inputs[0].data);
    case WORLD_interface_addresses:
        return describe_interfaces(call);
    case WORLD_interface_status:
        return describe_interface(call);
    case WORLD_process_id:
        return simulated_process_id(call) + network.life;
    default:
        return SIMULATED_AS_ONE_HOST;
    }
}
