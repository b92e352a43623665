/* DatagramChannel, on which DatagramSocket is built too. It keeps addresses outside the heap, in Linux's layout. */
#include "vm/natives/native.h"
#include "vm/natives/net/inet_address.h"
#include "vm/objects/exception.h"
#include "vm/offheap/offheap.h"
#include "vm/threads/reentry.h"

#include <string.h>

#define CHANNEL "sun/nio/ch/DatagramChannelImpl."
#define DISPATCHER "sun/nio/ch/DatagramDispatcher."
#define LAYOUT "sun/nio/ch/NativeSocketAddress."
#define FD "Ljava/io/FileDescriptor;"

NATIVE_CONSTANT(LAYOUT "AFINET()I", AF_INET);
NATIVE_CONSTANT(LAYOUT "AFINET6()I", AF_INET6);
NATIVE_CONSTANT(LAYOUT "sizeofSockAddr4()I", sizeof(struct sockaddr_in));
NATIVE_CONSTANT(LAYOUT "sizeofSockAddr6()I", sizeof(struct sockaddr_in6));
NATIVE_CONSTANT(LAYOUT "sizeofFamily()I", sizeof(sa_family_t));
NATIVE_CONSTANT(LAYOUT "offsetFamily()I", offsetof(struct sockaddr, sa_family));
NATIVE_CONSTANT(LAYOUT "offsetSin4Port()I", offsetof(struct sockaddr_in, sin_port));
NATIVE_CONSTANT(LAYOUT "offsetSin4Addr()I", offsetof(struct sockaddr_in, sin_addr));
NATIVE_CONSTANT(LAYOUT "offsetSin6Port()I", offsetof(struct sockaddr_in6, sin6_port));
NATIVE_CONSTANT(LAYOUT "offsetSin6Addr()I", offsetof(struct sockaddr_in6, sin6_addr));
NATIVE_CONSTANT(LAYOUT "offsetSin6ScopeId()I", offsetof(struct sockaddr_in6, sin6_scope_id));
NATIVE_CONSTANT(LAYOUT "offsetSin6FlowInfo()I", offsetof(struct sockaddr_in6, sin6_flowinfo));

/* The library allocates room for either; family and port lie at the same place in both. */
union native_address {
    struct sockaddr_in6 ipv6;
    struct sockaddr_in ipv4;
};

/* These two return false with an exception pending. */

static bool load_address(int64_t location, struct world_address *address)
{
    const union native_address *native = offheap_access(location, sizeof *native, false);
    if (!native)
        return false;
    *address =
        (struct world_address){.family = native->ipv6.sin6_family, .port = __builtin_bswap16(native->ipv6.sin6_port)};
    if (address->family == AF_INET6) {
        address->scope = native->ipv6.sin6_scope_id;
        memcpy(address->bytes, &native->ipv6.sin6_addr, IPV6_BYTES);
    } else {
        memcpy(address->bytes, &native->ipv4.sin_addr, IPV4_BYTES);
    }
    return true;
}

static bool store_address(int64_t location, const struct world_address *address)
{
    union native_address *native = offheap_access(location, sizeof *native, true);
    if (!native)
        return false;
    native->ipv6 = (struct sockaddr_in6){
        .sin6_family = address->family, .sin6_port = __builtin_bswap16(address->port), .sin6_scope_id = address->scope};
    if (address->family == AF_INET6)
        memcpy(&native->ipv6.sin6_addr, address->bytes, IPV6_BYTES);
    else
        memcpy(&native->ipv4.sin_addr, address->bytes, IPV4_BYTES);
    return true;
}

static size_t datagram_length(int32_t length)
{
    return length < WORLD_DATAGRAM_LIMIT ? (size_t)length : WORLD_DATAGRAM_LIMIT;
}

static union value throw_unreachable(void)
{
    return throw_plain("java/net/PortUnreachableException");
}

NATIVE(datagram_receive, CHANNEL "receive0(" FD "JIJZ)I")
{
    RESUMABLE;
    int64_t buffer = args[1].j, sender = args[4].j, length;
    bool connected = args[6].i;
    struct datagram datagram;
    /* The refusal of an earlier datagram concerns only a connected socket. */
    do
        length = socket_receive(io_descriptor(args[0].ref), 0, datagram_length(args[3].i), &datagram);
    while (length == -ECONNREFUSED && !connected);
    if (length < 0)
        return length == -ECONNREFUSED ? throw_unreachable() : socket_status(length);
    bool stored = offheap_store(buffer, datagram.bytes, (size_t)length) && store_address(sender, &datagram.sender);
    return stored ? int_value((int32_t)length) : NO_VALUE;
}

NATIVE(datagram_send, CHANNEL "send0(" FD "JIJI)I")
{
    size_t length = datagram_length(args[3].i);
    const void *bytes = offheap_access(args[1].j, length, false);
    struct world_address target;
    if (!bytes || !load_address(args[4].j, &target))
        return NO_VALUE;
    int64_t result = socket_send(io_descriptor(args[0].ref), 0, bytes, length, &target);
    return result == -ECONNREFUSED ? throw_unreachable() : socket_status(result);
}

NATIVE(datagram_disconnect, CHANNEL "disconnect0(" FD "Z)V")
{
    return socket_check(socket_connect(io_descriptor(args[0].ref), &(struct world_address){.family = AF_UNSPEC}));
}

/* A connected channel reads and writes like a stream, one datagram at a time. */
static int64_t transfer_status(int64_t result, bool reading)
{
    return result == -ECONNREFUSED ? throw_unreachable().j : io_status(result, reading);
}

NATIVE(datagram_read, DISPATCHER "read0(" FD "JI)I")
{
    RESUMABLE;
    int64_t result = io_read(io_descriptor(args[0].ref), args[1].j, (size_t)args[3].i, IO_CURRENT_POSITION);
    return int_value((int32_t)transfer_status(result, true));
}

NATIVE(datagram_read_vector, DISPATCHER "readv0(" FD "JI)J")
{
    return long_value(transfer_status(io_read_vector(io_descriptor(args[0].ref), args[1].j, args[3].i), true));
}

NATIVE(datagram_write, DISPATCHER "write0(" FD "JI)I")
{
    int64_t result = io_write(io_descriptor(args[0].ref), args[1].j, (size_t)args[3].i, IO_CURRENT_POSITION);
    return int_value((int32_t)transfer_status(result, false));
}

NATIVE(datagram_write_vector, DISPATCHER "writev0(" FD "JI)J")
{
    return long_value(transfer_status(io_write_vector(io_descriptor(args[0].ref), args[1].j, args[3].i), false));
}
