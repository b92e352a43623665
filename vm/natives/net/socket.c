/* The world's socket operations as the natives use them. */
#include "vm/natives/net/socket.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/classlib/upcalls.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/threads/call.h"
#include "vm/threads/reentry.h"

#include <poll.h>
#include <string.h>

enum { NANOS_PER_MILLI = 1000000, FULL_LISTENER_PAUSE_MILLIS = 10 };

static bool prefers_ipv4(void)
{
    jref name = string_new("java.net.preferIPv4Stack");
    if (!name)
        return false;
    jref value = upcall(UPCALL_system_property, name).ref;
    return value && call_static("java/lang/Boolean", "parseBoolean", "(Ljava/lang/String;)Z", value).i;
}

static bool known MACHINE_STATE;
static int64_t features MACHINE_STATE;

ARCHIVE_PART(network_features)
{
    ARCHIVE_NUMBER(archive, known);
    ARCHIVE_NUMBER(archive, features);
}

bool socket_feature(enum world_network_feature feature)
{
    if (!known) {
        int64_t unwanted = prefers_ipv4() ? WORLD_HAS_IPV6 : 0;
        features = WORLD_ASK(network_features, 0) & ~unwanted;
        known = !exception_pending();
    }
    return features & feature;
}

static int64_t perform_blocking(const struct world_call *request, int events, struct world_call *call)
{
    int descriptor = (int)request->arguments[0];
    for (;;) {
        *call = *request;
        int64_t result = is_reentering() ? -EAGAIN : world_perform(call);
        if (result != -EAGAIN || (result = io_await(descriptor, events)) != 0)
            return result;
    }
}

static int64_t apply_defaults(int descriptor, int family, int type)
{
    int64_t result = 0;
    if (family == AF_INET6 && socket_feature(WORLD_HAS_IPV4))
        result = socket_set_int(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, false);
    if (result < 0 || type != SOCK_DGRAM)
        return result;
    /* Linux would deliver the datagrams of groups that other sockets joined. OpenJDK turns that off for IPv4 sockets
     * alone. */
    if (family == AF_INET)
        return socket_set_int(descriptor, IPPROTO_IP, IP_MULTICAST_ALL, false);
    return socket_set_int(descriptor, IPPROTO_IPV6, IPV6_MULTICAST_HOPS, 1);
}

int socket_open(int family, int type, int option)
{
    int descriptor = world_take_descriptor(WORLD_ASK(socket_create, family, type));
    int64_t result = descriptor < 0 ? descriptor : apply_defaults(descriptor, family, type);
    if (result >= 0 && option)
        result = socket_set_int(descriptor, SOL_SOCKET, option, true);
    if (result >= 0)
        return descriptor;
    if (descriptor >= 0)
        io_close(descriptor);
    socket_check(result);
    return -1;
}

int64_t socket_bind(int descriptor, const struct world_address *address)
{
    /* Linux would bind to the loopback network's broadcast address, which OpenJDK refuses. */
    if (address->family == AF_INET && (address->bytes[0] & 127) == 127 && address->bytes[3] == 255)
        return -EADDRNOTAVAIL;
    return world_perform(&(struct world_call){
        .operation = WORLD_socket_bind, .arguments = {descriptor}, .inputs = {{address, sizeof *address}}});
}

int64_t socket_connect_outcome(int descriptor)
{
    int32_t error;
    int64_t result = socket_get_option(descriptor, SOL_SOCKET, SO_ERROR, &error, sizeof error);
    return result < 0 ? result : -(int64_t)(uint32_t)error;
}

int64_t socket_connect(int descriptor, const struct world_address *address)
{
    for (;;) {
        struct world_call call = {
            .operation = WORLD_socket_connect, .arguments = {descriptor}, .inputs = {{address, sizeof *address}}};
        int64_t result = is_reentering() ? -EINPROGRESS : world_perform(&call);
        if (!io_is_blocking(descriptor) && !is_reentering())
            return result;
        if (result == -EINPROGRESS)
            return io_await(descriptor, POLLOUT) == 0 ? socket_connect_outcome(descriptor) : -EINTR;
        if (result != -EAGAIN || address->family != AF_UNIX)
            return result;
        /* Nothing tells when a Unix listener has room again. */
        int64_t pause = socket_timeout_nanos(FULL_LISTENER_PAUSE_MILLIS);
        if (thread_wait_descriptor(NO_DESCRIPTOR, 0, pause) != WAKE_TIMED_OUT)
            return -EINTR;
    }
}

int64_t socket_accept(int descriptor, struct world_address *peer)
{
    struct world_call call, request = {.operation = WORLD_socket_accept, .arguments = {descriptor}};
    int accepted = world_take_descriptor(perform_blocking(&request, POLLIN, &call));
    if (accepted >= 0) {
        struct world_connection ends;
        world_take_answer(&call, &ends, sizeof ends);
        *peer = ends.peer;
    }
    return accepted;
}

int64_t socket_address(int descriptor, enum socket_end end, struct world_address *address)
{
    struct world_call call = {.operation = WORLD_socket_address, .arguments = {descriptor, end == SOCKET_PEER}};
    if (world_perform(&call) >= 0)
        world_take_answer(&call, address, sizeof *address);
    return call.result;
}

int64_t socket_get_option(int descriptor, int level, int name, void *value, size_t size)
{
    struct world_call call = {.operation = WORLD_socket_get_option,
                              .arguments = {descriptor, level, name, (int64_t)size}};
    memset(value, 0, size);
    if (world_perform(&call) >= 0)
        world_take_answer(&call, value, size);
    return call.result;
}

int64_t socket_set_option(int descriptor, int level, int name, const void *value, size_t size)
{
    return world_perform(&(struct world_call){
        .operation = WORLD_socket_set_option, .arguments = {descriptor, level, name}, .inputs = {{value, size}}});
}

int64_t socket_set_int(int descriptor, int level, int name, int value)
{
    return socket_set_option(descriptor, level, name, &value, sizeof value);
}

int64_t socket_send(int descriptor, int flags, const void *bytes, size_t length, const struct world_address *target)
{
    struct world_call call, request = {.operation = WORLD_socket_send,
                                       .arguments = {descriptor, flags},
                                       .inputs = {{bytes, length}, {target, target ? sizeof *target : 0}}};
    return perform_blocking(&request, POLLOUT, &call);
}

int64_t socket_receive(int descriptor, int flags, size_t most, struct datagram *datagram)
{
    struct world_call call,
        request = {.operation = WORLD_socket_receive, .arguments = {descriptor, flags, (int64_t)most}};
    int64_t length = perform_blocking(&request, POLLIN, &call);
    if (length < 0)
        return length;
    if ((size_t)length > most || call.output.length != sizeof datagram->sender + (size_t)length)
        machine_fail("the recording is damaged: a datagram has the wrong length");
    memcpy(&datagram->sender, call.output.data, sizeof datagram->sender);
    datagram->bytes = (const char *)call.output.data + sizeof datagram->sender;
    return length;
}

int64_t socket_clock_millis(void)
{
    return WORLD_ASK(steady_clock, 0) / NANOS_PER_MILLI;
}

int64_t socket_timeout_nanos(int64_t timeout_millis)
{
    if (timeout_millis < 0)
        return NO_TIMEOUT;
    return (timeout_millis < INT32_MAX ? timeout_millis : INT32_MAX) * NANOS_PER_MILLI;
}

int64_t socket_poll(int descriptor, int events, int64_t timeout_millis)
{
    int64_t holding = is_reentering() ? 0 : WORLD_ASK(readiness, descriptor, events);
    if (holding != 0 || timeout_millis == 0)
        return holding;
    bool ready = thread_wait_descriptor(descriptor, events, socket_timeout_nanos(timeout_millis)) == WAKE_READY;
    return ready ? WORLD_ASK(readiness, descriptor, events) : 0;
}

union value socket_descriptor_value(int64_t result)
{
    return result < 0 ? io_throw(result) : int_value(world_take_descriptor(result));
}

static const char *exception_for(int64_t failure)
{
    switch (failure) {
    case -ECONNREFUSED:
    case -ETIMEDOUT:
    case -ENOTCONN:
        return "java/net/ConnectException";
    case -EHOSTUNREACH:
        return "java/net/NoRouteToHostException";
    case -EADDRINUSE:
    case -EADDRNOTAVAIL:
    case -EACCES:
        return "java/net/BindException";
    case -EPROTO:
        return "java/net/ProtocolException";
    default:
        return SOCKET_EXCEPTION;
    }
}

union value socket_check(int64_t result)
{
    return result < 0 ? io_throw_as(exception_for(result), result) : NO_VALUE;
}

union value socket_throw_detailed(const char *class_name, int64_t failure, const char *detail)
{
    LOCAL_TEXT(reason);
    return throw_new(class_name ? class_name : exception_for(failure), "%s (%s)", io_error_text(failure, &reason),
                     detail);
}

bool socket_throw_if_reset(int64_t result)
{
    bool reset = result == -ECONNRESET || result == -EPIPE;
    if (reset)
        throw_new("sun/net/ConnectionResetException", "Connection reset");
    return reset;
}

union value socket_status(int64_t result)
{
    if (result == -EAGAIN || result == -EINPROGRESS)
        return int_value(IO_UNAVAILABLE);
    if (result == -EINTR)
        return int_value(IO_INTERRUPTED);
    socket_check(result);
    return int_value(result < 0 ? IO_THROWN : (int32_t)result);
}
