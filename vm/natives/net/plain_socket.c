/* What the socket implementations from before Java 13 share. */
#include "vm/natives/net/plain_socket.h"

#include "vm/natives/native.h"
#include "vm/natives/net/inet_address.h"
#include "vm/objects/exception.h"

#include <netinet/tcp.h>

static const struct plain_option plain_options[] = {
    {0x01, IPPROTO_TCP, TCP_NODELAY, true}, {0x03, IPPROTO_IP, IP_TOS, false},
    {0x04, SOL_SOCKET, SO_REUSEADDR, true}, {0x08, SOL_SOCKET, SO_KEEPALIVE, true},
    {0x0e, SOL_SOCKET, SO_REUSEPORT, true}, {0x20, SOL_SOCKET, SO_BROADCAST, true},
    {0x80, SOL_SOCKET, SO_LINGER, false},   {0x1001, SOL_SOCKET, SO_SNDBUF, false},
    {0x1002, SOL_SOCKET, SO_RCVBUF, false}, {0x1003, SOL_SOCKET, SO_OOBINLINE, true},
};

const struct plain_option *plain_option_find(int32_t id)
{
    for (size_t i = 0; i < COUNT_OF(plain_options); i++)
        if (plain_options[i].id == id)
            return &plain_options[i];
    throw_new(SOCKET_EXCEPTION, "Invalid option");
    return NULL;
}

union value plain_open(jref file_descriptor, int type, int option)
{
    ROOTED(file_descriptor);
    if (!file_descriptor)
        return plain_check(-EBADF, NULL);
    int descriptor = socket_open(socket_feature(WORLD_HAS_IPV6) ? AF_INET6 : AF_INET, type, option);
    if (descriptor >= 0) {
        io_set_blocking(descriptor, false);
        io_set_descriptor(file_descriptor, descriptor);
    }
    return NO_VALUE;
}

int32_t plain_bind(int descriptor, jref host, int32_t port)
{
    struct world_address address;
    if (!inet_address_for_socket(host, port, true, &address))
        return -1;
    int64_t result = socket_bind(descriptor, &address);
    if (result >= 0 && socket_address(descriptor, SOCKET_LOCAL, &address) >= 0)
        return address.port;
    socket_throw_detailed(result == -EPERM ? "java/net/BindException" : NULL, result, "Bind failed");
    return -1;
}

jref plain_local_host(int descriptor)
{
    struct world_address address;
    int64_t result = socket_address(descriptor, SOCKET_LOCAL, &address);
    return result < 0 ? plain_check_option(result, false).ref : inet_address_new(&address, 0);
}

void plain_close(jref file_descriptor)
{
    int descriptor = io_descriptor(file_descriptor);
    if (descriptor >= 0) {
        io_set_descriptor(file_descriptor, -1);
        io_close(descriptor);
    }
}

int64_t plain_await(int descriptor, int events, struct plain_patience *patience)
{
    int64_t nanos = NO_TIMEOUT;
    if (patience->millis > 0) {
        int64_t now = socket_clock_millis();
        if (patience->deadline == 0)
            patience->deadline = now + patience->millis;
        nanos = socket_timeout_nanos(patience->deadline > now ? patience->deadline - now : 0);
    }
    enum wake_cause cause = thread_wait_descriptor(descriptor, events, nanos);
    return cause == WAKE_READY ? 0 : cause == WAKE_TIMED_OUT ? -ETIME : -EBADF;
}

union value plain_check(int64_t result, const char *action)
{
    if (result >= 0)
        return NO_VALUE;
    if (result == -EBADF)
        return throw_new(SOCKET_EXCEPTION, "Socket closed");
    if (result == -ETIME)
        return throw_new("java/net/SocketTimeoutException", "%s timed out", action);
    LOCAL_TEXT(detail);
    text_printf(&detail, "%s failed", action);
    return socket_throw_detailed(SOCKET_EXCEPTION, result, text_chars(&detail));
}

union value plain_check_option(int64_t result, bool setting)
{
    if (result >= 0 || result == -EBADF)
        return plain_check(result, NULL);
    return socket_throw_detailed(SOCKET_EXCEPTION, result,
                                 setting ? "Error setting socket option" : "Error getting socket option");
}

NATIVE(close_abandoned, "java/net/SocketCleanable.cleanupClose0(I)V")
{
    return io_long_result(io_close(args[0].i));
}
