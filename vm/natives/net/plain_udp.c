/* java.net.PlainDatagramSocketImpl. An IPv6 socket serves IPv4 too, and has its multicast settings once for each. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/native.h"
#include "vm/natives/net/inet_address.h"
#include "vm/natives/net/plain_socket.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"

#include <poll.h>
#include <string.h>

#define PLAIN "java/net/PlainDatagramSocketImpl."
#define INTERFACE "java/net/NetworkInterface"
#define SOCKET_FIELD(name) KNOWN_FIELD("java/net/DatagramSocketImpl", name)
#define STATE_FIELD(name) KNOWN_FIELD("java/net/AbstractPlainDatagramSocketImpl", name)
#define PACKET_FIELD(name) KNOWN_FIELD("java/net/DatagramPacket", name)
#define PACKET_INT(packet, name) OBJECT_FIELD(int32_t, packet, PACKET_FIELD(name))

/* In OpenJDK it only looks fields up. */
NATIVE_ALIAS(native_do_nothing, PLAIN "init()V");

static int descriptor_of(jref socket)
{
    return io_descriptor(object_ref(socket, SOCKET_FIELD("fd")));
}

NATIVE(udp_create, PLAIN "datagramSocketCreate()V")
{
    return plain_open(object_ref(args[0].ref, SOCKET_FIELD("fd")), SOCK_DGRAM, SO_BROADCAST);
}

NATIVE(udp_close, PLAIN "datagramSocketClose()V")
{
    plain_close(object_ref(args[0].ref, SOCKET_FIELD("fd")));
    return NO_VALUE;
}

NATIVE(udp_bind, PLAIN "bind0(ILjava/net/InetAddress;)V")
{
    int32_t port = plain_bind(descriptor_of(args[0].ref), args[2].ref, args[1].i);
    if (port >= 0)
        OBJECT_FIELD(int32_t, args[0].ref, SOCKET_FIELD("localPort")) = port;
    return NO_VALUE;
}

NATIVE(udp_connect, PLAIN "connect0(Ljava/net/InetAddress;I)V")
{
    struct world_address peer;
    if (!inet_address_for_socket(args[1].ref, args[2].i, true, &peer))
        return NO_VALUE;
    int64_t result = socket_connect(descriptor_of(args[0].ref), &peer);
    return result < 0 ? socket_throw_detailed("java/net/ConnectException", result, "Connect failed") : NO_VALUE;
}

NATIVE(udp_disconnect, PLAIN "disconnect0(I)V")
{
    int descriptor = descriptor_of(args[0].ref);
    struct world_address address = {.family = AF_UNSPEC};
    socket_connect(descriptor, &address);
    /* Linux takes back a port that it had chosen. */
    if (socket_address(descriptor, SOCKET_LOCAL, &address) >= 0 && address.port == 0) {
        address.port = (uint16_t)OBJECT_FIELD(int32_t, args[0].ref, SOCKET_FIELD("localPort"));
        socket_bind(descriptor, &address);
    }
    return NO_VALUE;
}

NATIVE(udp_available, PLAIN "dataAvailable()I")
{
    int64_t result = WORLD_ASK(available, descriptor_of(args[0].ref));
    return int_value(result < 0 ? -1 : (int32_t)result);
}

static union value check_transfer(int64_t result, const char *action)
{
    if (result == -ECONNREFUSED)
        return throw_new("java/net/PortUnreachableException", "ICMP Port Unreachable");
    return plain_check(result, action);
}

/* The packet's own methods keep its range within its array, and its lock is held. */
static char *packet_bytes(jref packet)
{
    return (char *)array_elements(object_ref(packet, PACKET_FIELD("buf"))) + PACKET_INT(packet, "offset");
}

NATIVE(udp_send, PLAIN "send0(Ljava/net/DatagramPacket;)V")
{
    bool connected = OBJECT_FIELD(bool, args[0].ref, STATE_FIELD("connected"));
    struct world_address target;
    if (!inet_address_for_socket(object_ref(args[1].ref, PACKET_FIELD("address")), PACKET_INT(args[1].ref, "port"),
                                 true, &target))
        return NO_VALUE;
    struct plain_patience patience = {0};
    int64_t result;
    do
        result = socket_send(descriptor_of(args[0].ref), 0, packet_bytes(args[1].ref),
                             (size_t)PACKET_INT(args[1].ref, "length"), connected ? NULL : &target);
    while (result == -EAGAIN && (result = plain_await(descriptor_of(args[0].ref), POLLOUT, &patience)) == 0);
    return result == -ECONNREFUSED || result == -EBADF ? check_transfer(result, NULL) : io_long_result(result);
}

/* `args`: the socket, a packet. Returns the sender's port. */
static union value receive(const union value *args, int flags, const char *action)
{
    struct plain_patience patience = {.millis = OBJECT_FIELD(int32_t, args[0].ref, STATE_FIELD("timeout"))};
    struct datagram datagram;
    int64_t result;
    do
        result =
            socket_receive(descriptor_of(args[0].ref), flags, (size_t)PACKET_INT(args[1].ref, "bufLength"), &datagram);
    while (result == -EAGAIN && (result = plain_await(descriptor_of(args[0].ref), POLLIN, &patience)) == 0);
    if (result < 0)
        return check_transfer(result, action);
    memcpy(packet_bytes(args[1].ref), datagram.bytes, (size_t)result);
    PACKET_INT(args[1].ref, "length") = (int32_t)result;
    PACKET_INT(args[1].ref, "port") = datagram.sender.port;
    jref sender = inet_address_new(&datagram.sender, 0);
    object_set_ref(args[1].ref, PACKET_FIELD("address"), sender);
    return int_value(datagram.sender.port);
}

NATIVE(udp_receive, PLAIN "receive0(Ljava/net/DatagramPacket;)V")
{
    return receive(args, 0, "Receive");
}

NATIVE(udp_peek, PLAIN "peekData(Ljava/net/DatagramPacket;)I")
{
    return receive(args, MSG_PEEK, "Peek");
}

/* Multicast. */

static union value set_for_both(jref socket, int ipv4_name, int ipv6_name, int32_t value)
{
    int64_t result = socket_set_int(descriptor_of(socket), IPPROTO_IP, ipv4_name, value);
    if (result >= 0 && socket_feature(WORLD_HAS_IPV6))
        result = socket_set_int(descriptor_of(socket), IPPROTO_IPV6, ipv6_name, value);
    return plain_check_option(result, true);
}

/* 0 with an exception pending. */
static int32_t get_from_either(jref socket, int ipv4_name, int ipv6_name)
{
    int descriptor = descriptor_of(socket);
    bool ipv6 = socket_feature(WORLD_HAS_IPV6);
    int32_t value;
    plain_check_option(socket_get_option(descriptor, ipv6 ? IPPROTO_IPV6 : IPPROTO_IP, ipv6 ? ipv6_name : ipv4_name,
                                         &value, sizeof value),
                       false);
    return value;
}

NATIVE(udp_set_hops, PLAIN "setTimeToLive(I)V")
{
    return set_for_both(args[0].ref, IP_MULTICAST_TTL, IPV6_MULTICAST_HOPS, args[1].i & 0xff);
}
NATIVE_ALIAS(udp_set_hops, PLAIN "setTTL(B)V");

NATIVE(udp_get_hops, PLAIN "getTimeToLive()I")
{
    return int_value(get_from_either(args[0].ref, IP_MULTICAST_TTL, IPV6_MULTICAST_HOPS));
}

NATIVE(udp_get_hops_as_byte, PLAIN "getTTL()B")
{
    return int_value((int8_t)udp_get_hops(args).i);
}

static jref interface_with(jref host)
{
    return call_static(INTERFACE, "getByInetAddress0", "(Ljava/net/InetAddress;)L" INTERFACE ";", host).ref;
}

static int32_t index_of(jref interface)
{
    return interface ? OBJECT_FIELD(int32_t, interface, KNOWN_FIELD(INTERFACE, "index")) : 0;
}

/* The wildcard if it has none. */
static struct in_addr ipv4_address_of(jref interface)
{
    struct in_addr found = {0};
    jref hosts = object_ref(interface, KNOWN_FIELD(INTERFACE, "addrs"));
    for (int32_t i = 0; hosts && i < array_length(hosts) && !found.s_addr; i++) {
        struct world_address address = inet_address_read(array_ref(hosts, i));
        if (address.family == AF_INET)
            memcpy(&found, address.bytes, sizeof found);
    }
    return found;
}

static union value set_interface(int descriptor, jref interface)
{
    if (!interface)
        return exception_pending() ? NO_VALUE
                                   : throw_new(SOCKET_EXCEPTION,
                                               "bad argument for IP_MULTICAST_IF: address not bound to any interface");
    struct ip_mreqn request = {.imr_address = ipv4_address_of(interface), .imr_ifindex = index_of(interface)};
    int64_t result = socket_set_option(descriptor, IPPROTO_IP, IP_MULTICAST_IF, &request, sizeof request);
    if (socket_feature(WORLD_HAS_IPV6))
        result = socket_set_int(descriptor, IPPROTO_IPV6, IPV6_MULTICAST_IF, request.imr_ifindex);
    return plain_check_option(result, true);
}

/* The NetworkInterface that sends; null if none was chosen, or with an exception pending. */
static jref get_interface(jref socket)
{
    int32_t setting = get_from_either(socket, IP_MULTICAST_IF, IPV6_MULTICAST_IF);
    if (setting == 0)
        return 0;
    if (socket_feature(WORLD_HAS_IPV6))
        return call_static(INTERFACE, "getByIndex0", "(I)L" INTERFACE ";", setting).ref;
    struct world_address address = {.family = AF_INET};
    memcpy(address.bytes, &setting, IPV4_BYTES);
    jref host = inet_address_new(&address, 0);
    return host ? interface_with(host) : 0;
}

static jref get_interface_address(jref socket)
{
    jref interface = get_interface(socket);
    if (interface)
        return array_ref(object_ref(interface, KNOWN_FIELD(INTERFACE, "addrs")), 0);
    return exception_pending() ? 0
                               : call_static("java/net/InetAddress", "anyLocalAddress", "()Ljava/net/InetAddress;").ref;
}

/* `args`: the socket, a group, an interface or null for the one that sends. */
static union value change_membership(const union value *args, bool join)
{
    if (!args[1].ref)
        return throw_null_pointer();
    int32_t index = index_of(args[2].ref ? args[2].ref : get_interface(args[0].ref));
    if (exception_pending())
        return NO_VALUE;
    int descriptor = descriptor_of(args[0].ref);
    struct world_address group = inet_address_read(args[1].ref);
    int64_t result;
    if (group.family == AF_INET) {
        struct ip_mreqn request = {.imr_ifindex = index};
        memcpy(&request.imr_multiaddr, group.bytes, IPV4_BYTES);
        int name = join ? IP_ADD_MEMBERSHIP : IP_DROP_MEMBERSHIP;
        result = socket_set_option(descriptor, IPPROTO_IP, name, &request, sizeof request);
    } else {
        struct ipv6_mreq request = {.ipv6mr_interface = (unsigned)index};
        memcpy(&request.ipv6mr_multiaddr, group.bytes, IPV6_BYTES);
        int name = join ? IPV6_JOIN_GROUP : IPV6_LEAVE_GROUP;
        result = socket_set_option(descriptor, IPPROTO_IPV6, name, &request, sizeof request);
    }
    return result < 0 ? io_throw_as(SOCKET_EXCEPTION, result) : NO_VALUE;
}

NATIVE(udp_join, PLAIN "join(Ljava/net/InetAddress;L" INTERFACE ";)V")
{
    return change_membership(args, true);
}

NATIVE(udp_leave, PLAIN "leave(Ljava/net/InetAddress;L" INTERFACE ";)V")
{
    return change_membership(args, false);
}

/* Options. The library has checked the class of each value. */

NATIVE(udp_set_option, PLAIN "socketSetOption0(ILjava/lang/Object;)V")
{
    int descriptor = descriptor_of(args[0].ref);
    union value value = NO_VALUE;
    object_unbox(args[2].ref, &value);
    switch (args[1].i) {
    case PLAIN_MULTICAST_ADDRESS:
        return set_interface(descriptor, interface_with(args[2].ref));
    case PLAIN_MULTICAST_INTERFACE:
        return set_interface(descriptor, args[2].ref);
    case PLAIN_MULTICAST_NO_LOOP:
        return set_for_both(args[0].ref, IP_MULTICAST_LOOP, IPV6_MULTICAST_LOOP, !value.i);
    default:
        break;
    }
    const struct plain_option *option = plain_option_find(args[1].i);
    if (!option)
        return NO_VALUE;
    struct socket_option target = {descriptor, true, option->level, option->name};
    return plain_check_option(socket_option_set(target, value.i), true);
}

static union value boxed(char type, int32_t value)
{
    return ref_value(exception_pending() ? 0 : object_box(type, type == 'Z' ? bool_value(value) : int_value(value)));
}

NATIVE(udp_get_option, PLAIN "socketGetOption(I)Ljava/lang/Object;")
{
    switch (args[1].i) {
    case PLAIN_LOCAL_ADDRESS:
        return ref_value(plain_local_host(descriptor_of(args[0].ref)));
    case PLAIN_MULTICAST_ADDRESS:
        return ref_value(get_interface_address(args[0].ref));
    case PLAIN_MULTICAST_INTERFACE:
        return ref_value(get_interface(args[0].ref));
    case PLAIN_MULTICAST_NO_LOOP:
        return boxed('Z', !get_from_either(args[0].ref, IP_MULTICAST_LOOP, IPV6_MULTICAST_LOOP));
    default:
        break;
    }
    const struct plain_option *option = plain_option_find(args[1].i);
    if (!option)
        return NO_VALUE;
    int32_t value;
    struct socket_option target = {descriptor_of(args[0].ref), true, option->level, option->name};
    plain_check_option(socket_option_get(target, &value), false);
    return boxed(option->is_flag ? 'Z' : 'I', value);
}
