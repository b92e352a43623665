/* Membership of multicast groups, and the interface that sends to them. */
#include "vm/natives/native.h"
#include "vm/natives/net/inet_address.h"

#include <string.h>

#define NET "sun/nio/ch/Net."
#define FD "Ljava/io/FileDescriptor;"

/* Facts about Linux. */
NATIVE_CONSTANT(NET "canIPv6SocketJoinIPv4Group0()Z", true);
NATIVE_CONSTANT(NET "canJoin6WithIPv4Group0()Z", false);

/* The four natives that change a membership take: whether to begin, the socket, a group, an interface, a source. */
enum { BEGIN, SOCKET, GROUP, INTERFACE, SOURCE };

static struct in_addr ipv4_of(union value number)
{
    return (struct in_addr){__builtin_bswap32((uint32_t)number.i)};
}

static struct in6_addr ipv6_of(union value bytes)
{
    struct in6_addr address;
    memcpy(&address, inet_address_read_bytes(bytes.ref, 0).bytes, sizeof address);
    return address;
}

struct option_pair {
    int level, begin, end;
    bool joins;
};

static union value change(const union value *args, struct option_pair options, const void *request, size_t size)
{
    int name = args[BEGIN].i ? options.begin : options.end;
    int64_t result = socket_set_option(io_descriptor(args[SOCKET].ref), options.level, name, request, size);
    if (args[BEGIN].i && (result == -ENOPROTOOPT || result == -EOPNOTSUPP))
        return int_value(IO_UNAVAILABLE);
    return result < 0 && options.joins ? socket_throw_detailed(NULL, result, "setsockopt failed")
                                       : socket_check(result);
}

static union value change_ipv4_source(const union value *args, struct option_pair options)
{
    struct ip_mreq_source request = {.imr_multiaddr = ipv4_of(args[GROUP]),
                                     .imr_interface = ipv4_of(args[INTERFACE]),
                                     .imr_sourceaddr = ipv4_of(args[SOURCE])};
    return change(args, options, &request, sizeof request);
}

static union value change_ipv6_source(const union value *args, struct option_pair options)
{
    struct sockaddr_in6 group = {.sin6_family = AF_INET6, .sin6_addr = ipv6_of(args[GROUP])};
    struct sockaddr_in6 source = {.sin6_family = AF_INET6, .sin6_addr = ipv6_of(args[SOURCE])};
    /* It has padding, and every byte of a request is hashed. */
    struct group_source_req request;
    memset(&request, 0, sizeof request);
    request.gsr_interface = (uint32_t)args[INTERFACE].i;
    memcpy(&request.gsr_group, &group, sizeof group);
    memcpy(&request.gsr_source, &source, sizeof source);
    return change(args, options, &request, sizeof request);
}

NATIVE(join_ipv4, NET "joinOrDrop4(Z" FD "III)I")
{
    if (args[SOURCE].i)
        return change_ipv4_source(
            args, (struct option_pair){IPPROTO_IP, IP_ADD_SOURCE_MEMBERSHIP, IP_DROP_SOURCE_MEMBERSHIP, true});
    struct ip_mreq request = {.imr_multiaddr = ipv4_of(args[GROUP]), .imr_interface = ipv4_of(args[INTERFACE])};
    struct option_pair options = {IPPROTO_IP, IP_ADD_MEMBERSHIP, IP_DROP_MEMBERSHIP, true};
    return change(args, options, &request, sizeof request);
}

NATIVE(block_ipv4, NET "blockOrUnblock4(Z" FD "III)I")
{
    return change_ipv4_source(args, (struct option_pair){IPPROTO_IP, IP_BLOCK_SOURCE, IP_UNBLOCK_SOURCE, false});
}

NATIVE(join_ipv6, NET "joinOrDrop6(Z" FD "[BI[B)I")
{
    if (args[SOURCE].ref)
        return change_ipv6_source(
            args, (struct option_pair){IPPROTO_IPV6, MCAST_JOIN_SOURCE_GROUP, MCAST_LEAVE_SOURCE_GROUP, true});
    struct ipv6_mreq request = {.ipv6mr_multiaddr = ipv6_of(args[GROUP]),
                                .ipv6mr_interface = (unsigned)args[INTERFACE].i};
    struct option_pair options = {IPPROTO_IPV6, IPV6_JOIN_GROUP, IPV6_LEAVE_GROUP, true};
    return change(args, options, &request, sizeof request);
}

NATIVE(block_ipv6, NET "blockOrUnblock6(Z" FD "[BI[B)I")
{
    return change_ipv6_source(args,
                              (struct option_pair){IPPROTO_IPV6, MCAST_BLOCK_SOURCE, MCAST_UNBLOCK_SOURCE, false});
}

NATIVE(set_ipv4_interface, NET "setInterface4(" FD "I)V")
{
    struct in_addr address = ipv4_of(args[1]);
    return socket_check(
        socket_set_option(io_descriptor(args[0].ref), IPPROTO_IP, IP_MULTICAST_IF, &address, sizeof address));
}

NATIVE(get_ipv4_interface, NET "getInterface4(" FD ")I")
{
    uint32_t address;
    socket_check(socket_get_option(io_descriptor(args[0].ref), IPPROTO_IP, IP_MULTICAST_IF, &address, sizeof address));
    return int_value((int32_t)__builtin_bswap32(address));
}

NATIVE(set_ipv6_interface, NET "setInterface6(" FD "I)V")
{
    return socket_check(socket_set_int(io_descriptor(args[0].ref), IPPROTO_IPV6, IPV6_MULTICAST_IF, args[1].i));
}

NATIVE(get_ipv6_interface, NET "getInterface6(" FD ")I")
{
    int32_t index;
    socket_check(socket_get_option(io_descriptor(args[0].ref), IPPROTO_IPV6, IPV6_MULTICAST_IF, &index, sizeof index));
    return int_value(index);
}
