/* Making, accepting and using connections: most of sun.nio.ch.Net, and SocketDispatcher. Socket and ServerSocket are
 * built on them too. */
#include "vm/natives/native.h"
#include "vm/natives/net/inet_address.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/reentry.h"

#include <poll.h>
#include <string.h>

#define NET "sun/nio/ch/Net."
#define UNIX "sun/nio/ch/UnixDomainSockets."
#define FD "Ljava/io/FileDescriptor;"

NATIVE(has_ipv6, NET "isIPv6Available0()Z")
{
    return bool_value(socket_feature(WORLD_HAS_IPV6));
}
NATIVE_ALIAS(has_ipv6, "java/net/InetAddressImplFactory.isIPv6Supported()Z");

NATIVE_SINCE(later_jdks, has_ipv4, "java/net/InetAddress.isIPv4Available()Z")
{
    return bool_value(socket_feature(WORLD_HAS_IPV4));
}

NATIVE(has_reuse_port, NET "isReusePortAvailable0()Z")
{
    return bool_value(socket_feature(WORLD_HAS_REUSE_PORT));
}
NATIVE_ALIAS(has_reuse_port, "java/net/AbstractPlainSocketImpl.isReusePortAvailable0()Z");
NATIVE_ALIAS(has_reuse_port, "java/net/AbstractPlainDatagramSocketImpl.isReusePortAvailable0()Z");

/* Facts about Linux. */
NATIVE_CONSTANT(NET "isExclusiveBindAvailable()I", -1);
NATIVE_CONSTANT(NET "shouldShutdownWriteBeforeClose0()Z", false);
NATIVE_CONSTANT(NET "pollinValue()S", POLLIN);
NATIVE_CONSTANT(NET "polloutValue()S", POLLOUT);
NATIVE_CONSTANT(NET "pollconnValue()S", POLLOUT);
NATIVE_CONSTANT(NET "pollerrValue()S", POLLERR);
NATIVE_CONSTANT(NET "pollhupValue()S", POLLHUP);
NATIVE_CONSTANT(NET "pollnvalValue()S", POLLNVAL);
NATIVE_CONSTANT(UNIX "init()Z", true);

NATIVE(inet_open, NET "socket0(ZZZZ)I")
{
    bool ipv6 = args[0].i && socket_feature(WORLD_HAS_IPV6), stream = args[1].i, reuse = args[2].i;
    return int_value(
        socket_open(ipv6 ? AF_INET6 : AF_INET, stream ? SOCK_STREAM : SOCK_DGRAM, reuse ? SO_REUSEADDR : 0));
}

NATIVE(unix_open, UNIX "socket0()I")
{
    return int_value(socket_open(AF_UNIX, SOCK_STREAM, 0));
}

/* False with an exception pending. */
static bool unix_address_read(jref path, struct world_address *address)
{
    /* OpenJDK's limit is one byte below the kernel's. */
    if (!path || array_length(path) > WORLD_ADDRESS_BYTES - 2) {
        throw_new(SOCKET_EXCEPTION, "Unix domain path %s", path ? "too long" : "not present");
        return false;
    }
    *address = (struct world_address){.family = AF_UNIX};
    memcpy(address->bytes, array_elements(path), (size_t)array_length(path));
    return true;
}

NATIVE(inet_bind, NET "bind0(" FD "ZZLjava/net/InetAddress;I)V")
{
    struct world_address address;
    if (!inet_address_for_socket(args[3].ref, args[4].i, args[1].i, &address))
        return NO_VALUE;
    return socket_check(socket_bind(io_descriptor(args[0].ref), &address));
}

NATIVE(unix_bind, UNIX "bind0(" FD "[B)V")
{
    struct world_address address;
    if (!unix_address_read(args[1].ref, &address))
        return NO_VALUE;
    return socket_check(socket_bind(io_descriptor(args[0].ref), &address));
}

NATIVE(net_listen, NET "listen(" FD "I)V")
{
    return socket_check(WORLD_ASK(socket_listen, io_descriptor(args[0].ref), args[1].i));
}

static union value connect_status(jref file_descriptor, const struct world_address *address)
{
    int64_t result = socket_connect(io_descriptor(file_descriptor), address);
    /* Unlike -EINPROGRESS, this one leaves nothing to wait for. */
    if (result == -EAGAIN)
        return socket_check(result);
    return socket_status(result < 0 ? result : 1);
}

NATIVE(inet_connect, NET "connect0(Z" FD "Ljava/net/InetAddress;I)I")
{
    RESUMABLE;
    struct world_address address;
    bool valid = inet_address_for_socket(args[2].ref, args[3].i, args[0].i, &address);
    return valid ? connect_status(args[1].ref, &address) : NO_VALUE;
}

NATIVE(unix_connect, UNIX "connect0(" FD "[B)I")
{
    struct world_address address;
    return unix_address_read(args[1].ref, &address) ? connect_status(args[0].ref, &address) : NO_VALUE;
}

NATIVE(poll_connect, NET "pollConnect(" FD "J)Z")
{
    RESUMABLE;
    int descriptor = io_descriptor(args[0].ref);
    int64_t events = socket_poll(descriptor, POLLOUT, args[1].j);
    if (events <= 0)
        return socket_check(events);
    int64_t outcome = socket_connect_outcome(descriptor);
    if (outcome == 0 && !(events & POLLHUP))
        return bool_value(true);
    return socket_check(outcome < 0 ? outcome : -ENOTCONN);
}

NATIVE(check_connect, "sun/nio/ch/UnixAsynchronousSocketChannelImpl.checkConnect(I)V")
{
    return socket_check(socket_connect_outcome(args[0].i));
}

/* `args`: the listener, the descriptor to fill in, an array for the peer's address. */
static union value accept_into(union value *args, jref (*address_new)(const struct world_address *))
{
    RESUMABLE;
    struct world_address peer;
    int64_t accepted = socket_accept(io_descriptor(args[0].ref), &peer);
    if (accepted < 0)
        return int_value((int32_t)io_status(accepted, false));
    io_set_descriptor(args[1].ref, (int)accepted);
    jref address = address_new(&peer);
    if (address)
        array_set_ref(args[2].ref, 0, address);
    return int_value(1);
}

NATIVE(inet_accept, NET "accept(" FD FD "[Ljava/net/InetSocketAddress;)I")
{
    return accept_into(args, inet_socket_address_new);
}

NATIVE(unix_accept, UNIX "accept0(" FD FD "[Ljava/lang/Object;)I")
{
    return accept_into(args, unix_address_new);
}

NATIVE(net_shutdown, NET "shutdown(" FD "I)V")
{
    int64_t result = WORLD_ASK(socket_shutdown, io_descriptor(args[0].ref), args[1].i);
    return result == -ENOTCONN ? NO_VALUE : socket_check(result);
}

static union value port_of(jref file_descriptor, enum socket_end end)
{
    struct world_address address;
    int64_t result = socket_address(io_descriptor(file_descriptor), end, &address);
    return result < 0 ? socket_check(result) : int_value(address.port);
}

static union value host_of(jref file_descriptor, enum socket_end end)
{
    struct world_address address;
    int64_t result = socket_address(io_descriptor(file_descriptor), end, &address);
    return result < 0 ? socket_check(result) : ref_value(inet_address_new(&address, 0));
}

NATIVE(local_port, NET "localPort(" FD ")I")
{
    return port_of(args[0].ref, SOCKET_LOCAL);
}

NATIVE(remote_port, NET "remotePort(" FD ")I")
{
    return port_of(args[0].ref, SOCKET_PEER);
}

NATIVE(local_host, NET "localInetAddress(" FD ")Ljava/net/InetAddress;")
{
    return host_of(args[0].ref, SOCKET_LOCAL);
}

NATIVE(remote_host, NET "remoteInetAddress(" FD ")Ljava/net/InetAddress;")
{
    return host_of(args[0].ref, SOCKET_PEER);
}

NATIVE(local_path, UNIX "localAddress0(" FD ")[B")
{
    struct world_address address;
    int64_t result = socket_address(io_descriptor(args[0].ref), SOCKET_LOCAL, &address);
    if (result < 0)
        return socket_check(result);
    return ref_value(address.family == AF_UNIX ? unix_address_new(&address) : 0);
}

NATIVE(net_available, NET "available(" FD ")I")
{
    return socket_status(WORLD_ASK(available, io_descriptor(args[0].ref)));
}

NATIVE(net_poll, NET "poll(" FD "IJ)I")
{
    RESUMABLE;
    return socket_status(socket_poll(io_descriptor(args[0].ref), args[1].i, args[2].j));
}

NATIVE(send_urgent, NET "sendOOB(" FD "B)I")
{
    uint8_t byte = (uint8_t)args[1].i;
    return int_value((int32_t)io_status(socket_send(io_descriptor(args[0].ref), MSG_OOB, &byte, 1, NULL), false));
}

static int64_t read_status(int64_t result)
{
    return socket_throw_if_reset(result) ? IO_THROWN : io_status(result, true);
}

NATIVE(stream_read, "sun/nio/ch/SocketDispatcher.read0(" FD "JI)I")
{
    RESUMABLE;
    int64_t result = io_read(io_descriptor(args[0].ref), args[1].j, (size_t)args[3].i, IO_CURRENT_POSITION);
    return int_value((int32_t)read_status(result));
}

NATIVE(stream_read_vector, "sun/nio/ch/SocketDispatcher.readv0(" FD "JI)J")
{
    return long_value(read_status(io_read_vector(io_descriptor(args[0].ref), args[1].j, args[3].i)));
}
