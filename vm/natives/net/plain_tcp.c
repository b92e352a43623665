/* java.net.PlainSocketImpl and its two streams. */
#include "vm/classes/loader.h"
#include "vm/classlib/known_field.h"
#include "vm/natives/native.h"
#include "vm/natives/net/inet_address.h"
#include "vm/natives/net/plain_socket.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"

#include <poll.h>
#include <string.h>

#define PLAIN "java/net/PlainSocketImpl."
#define FIELD(name) KNOWN_FIELD("java/net/SocketImpl", name)

enum { MOST_BYTES_AT_ONCE = 1 << 17 };

/* In OpenJDK these only look fields up. */
NATIVE_ALIAS(native_do_nothing, PLAIN "initProto()V");
NATIVE_ALIAS(native_do_nothing, "java/net/SocketInputStream.init()V");
NATIVE_ALIAS(native_do_nothing, "java/net/SocketOutputStream.init()V");

static int descriptor_of(jref socket)
{
    return io_descriptor(object_ref(socket, FIELD("fd")));
}

static void set_ends(jref socket, jref host, int32_t port, int32_t local_port)
{
    object_set_ref(socket, FIELD("address"), host);
    OBJECT_FIELD(int32_t, socket, FIELD("port")) = port;
    OBJECT_FIELD(int32_t, socket, FIELD("localport")) = local_port;
}

NATIVE(tcp_create, PLAIN "socketCreate(ZZ)V")
{
    bool stream = args[1].i, listens = args[2].i;
    return plain_open(object_ref(args[0].ref, FIELD("fd")), stream ? SOCK_STREAM : SOCK_DGRAM,
                      listens ? SO_REUSEADDR : 0);
}

NATIVE(tcp_bind, PLAIN "socketBind(Ljava/net/InetAddress;I)V")
{
    int32_t port = plain_bind(descriptor_of(args[0].ref), args[1].ref, args[2].i);
    if (port >= 0)
        set_ends(args[0].ref, args[1].ref, OBJECT_FIELD(int32_t, args[0].ref, FIELD("port")), port);
    return NO_VALUE;
}

NATIVE(tcp_listen, PLAIN "socketListen(I)V")
{
    return plain_check(WORLD_ASK(socket_listen, descriptor_of(args[0].ref), args[1].i), "Listen");
}

static union value throw_for_connect(int64_t failure)
{
    switch (failure) {
    case -ECONNREFUSED:
        return socket_throw_detailed(NULL, failure, "Connection refused");
    case -ETIMEDOUT:
        return socket_throw_detailed(NULL, failure, "Connection timed out");
    case -EHOSTUNREACH:
        return socket_throw_detailed(NULL, failure, "Host unreachable");
    case -EADDRNOTAVAIL:
        return socket_throw_detailed("java/net/NoRouteToHostException", failure, "Address not available");
    default:
        return plain_check(failure == -EISCONN ? -EBADF : failure, "connect");
    }
}

NATIVE(tcp_connect, PLAIN "socketConnect(Ljava/net/InetAddress;II)V")
{
    struct world_address address;
    if (!inet_address_for_socket(args[1].ref, args[2].i, true, &address))
        return NO_VALUE;
    int descriptor = descriptor_of(args[0].ref);
    int64_t result = socket_connect(descriptor, &address);
    if (result == -EINPROGRESS) {
        result = plain_await(descriptor, POLLOUT, &(struct plain_patience){.millis = args[3].i});
        result = result < 0 ? result : socket_connect_outcome(descriptor);
    }
    if (result < 0 || (result = socket_address(descriptor, SOCKET_LOCAL, &address)) < 0)
        return throw_for_connect(result);
    set_ends(args[0].ref, args[1].ref, args[2].i, address.port);
    return NO_VALUE;
}

NATIVE(tcp_accept, PLAIN "socketAccept(Ljava/net/SocketImpl;)V")
{
    struct plain_patience patience = {
        .millis = OBJECT_FIELD(int32_t, args[0].ref, KNOWN_FIELD("java/net/AbstractPlainSocketImpl", "timeout"))};
    struct world_address peer;
    int64_t result;
    do
        result = socket_accept(descriptor_of(args[0].ref), &peer);
    while (result == -EAGAIN && (result = plain_await(descriptor_of(args[0].ref), POLLIN, &patience)) == 0);
    /* What stands in for a listener that is being closed does not listen. */
    if (result < 0)
        return plain_check(result == -EINVAL ? -EBADF : result, "Accept");
    io_set_blocking((int)result, false);
    io_set_descriptor(object_ref(args[1].ref, FIELD("fd")), (int)result);
    jref host = inet_address_new(&peer, 0);
    set_ends(args[1].ref, host, peer.port, OBJECT_FIELD(int32_t, args[0].ref, FIELD("localport")));
    return NO_VALUE;
}

NATIVE(tcp_available, PLAIN "socketAvailable()I")
{
    int64_t result = WORLD_ASK(available, descriptor_of(args[0].ref));
    return result < 0 ? plain_check(result, "ioctl FIONREAD") : int_value((int32_t)result);
}

NATIVE(tcp_close, PLAIN "socketClose0(Z)V")
{
    bool still_in_use = args[1].i;
    if (still_in_use)
        io_pre_close(descriptor_of(args[0].ref));
    else
        plain_close(object_ref(args[0].ref, FIELD("fd")));
    return NO_VALUE;
}

/* As in OpenJDK, it reports no failure. */
NATIVE(tcp_shutdown, PLAIN "socketShutdown(I)V")
{
    WORLD_ASK(socket_shutdown, descriptor_of(args[0].ref), args[1].i);
    return NO_VALUE;
}

NATIVE(tcp_set_option, PLAIN "socketSetOption0(IZLjava/lang/Object;)V")
{
    const struct plain_option *option = args[1].i == PLAIN_TIMEOUT ? NULL : plain_option_find(args[1].i);
    if (!option)
        return NO_VALUE;
    union value value = args[2];
    if (!option->is_flag && (!args[2].i || object_unbox(args[3].ref, &value) != 'I'))
        value = int_value(-1);
    struct socket_option target = {descriptor_of(args[0].ref), true, option->level, option->name};
    return plain_check_option(socket_option_set(target, value.i), true);
}

NATIVE(tcp_get_option, PLAIN "socketGetOption(ILjava/lang/Object;)I")
{
    if (args[1].i == PLAIN_LOCAL_ADDRESS) {
        jref host = plain_local_host(descriptor_of(args[0].ref));
        object_set_ref(args[2].ref, KNOWN_FIELD("java/net/InetAddressContainer", "addr"), host);
        return NO_VALUE;
    }
    const struct plain_option *option = plain_option_find(args[1].i);
    if (!option)
        return NO_VALUE;
    int32_t value;
    struct socket_option target = {descriptor_of(args[0].ref), true, option->level, option->name};
    plain_check_option(socket_option_get(target, &value), false);
    return int_value(option->is_flag && !value ? -1 : value);
}

NATIVE(tcp_send_urgent, PLAIN "socketSendUrgentData(I)V")
{
    uint8_t byte = (uint8_t)args[1].i;
    struct plain_patience patience = {0};
    int64_t result;
    do
        result = socket_send(descriptor_of(args[0].ref), MSG_OOB, &byte, 1, NULL);
    while (result == -EAGAIN && (result = plain_await(descriptor_of(args[0].ref), POLLOUT, &patience)) == 0);
    return plain_check(result, "Write");
}

/* The arguments of the streams' natives. The library has checked the bounds. */
enum { DESCRIPTOR = 1, ARRAY, OFFSET, LENGTH, TIMEOUT };

static size_t at_once(int32_t length)
{
    return length < MOST_BYTES_AT_ONCE ? (size_t)length : MOST_BYTES_AT_ONCE;
}

NATIVE(tcp_read, "java/net/SocketInputStream.socketRead0(Ljava/io/FileDescriptor;[BIII)I")
{
    struct plain_patience patience = {.millis = args[TIMEOUT].i};
    const void *bytes;
    int64_t result;
    do
        result = io_fetch(io_descriptor(args[DESCRIPTOR].ref), at_once(args[LENGTH].i), IO_CURRENT_POSITION, &bytes);
    while (result == -EAGAIN && (result = plain_await(io_descriptor(args[DESCRIPTOR].ref), POLLIN, &patience)) == 0);
    if (result < 0)
        return socket_throw_if_reset(result) ? NO_VALUE : plain_check(result, "Read");
    if (result > 0)
        memcpy((char *)array_elements(args[ARRAY].ref) + args[OFFSET].i, bytes, (size_t)result);
    return int_value((int32_t)result);
}

NATIVE(tcp_write, "java/net/SocketOutputStream.socketWrite0(Ljava/io/FileDescriptor;[BII)V")
{
    for (int32_t done = 0; done < args[LENGTH].i;) {
        int descriptor = io_descriptor(args[DESCRIPTOR].ref);
        const char *bytes = (char *)array_elements(args[ARRAY].ref) + args[OFFSET].i + done;
        int64_t result = io_offer(descriptor, bytes, at_once(args[LENGTH].i - done), IO_CURRENT_POSITION);
        if (result == -EAGAIN)
            result = plain_await(descriptor, POLLOUT, &(struct plain_patience){0});
        if (result < 0)
            return plain_check(result, "Write");
        done += (int32_t)result;
    }
    return NO_VALUE;
}
