/* InetAddress.isReachable: an ICMP echo where the process may open raw sockets, else a connection to the echo port. */
#include "vm/natives/native.h"
#include "vm/natives/net/inet_address.h"

#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <poll.h>
#include <string.h>

enum { ECHO_PORT = 7, RESEND_MILLIS = 1000, REPLY_BYTES = 128 };

struct probe {
    struct world_address target;
    jref source; /* the bytes of the address to send from, or null */
    int32_t source_scope, hop_limit, timeout_millis;
};

struct echo {
    uint8_t type, code;
    uint16_t checksum, identifier, sequence;
};

static bool is_ipv6(const struct probe *probe)
{
    return probe->target.family == AF_INET6;
}

static int64_t configure(int descriptor, const struct probe *probe)
{
    io_set_blocking(descriptor, false);
    int64_t result = 0;
    if (probe->hop_limit > 0)
        result = is_ipv6(probe) ? socket_set_int(descriptor, IPPROTO_IPV6, IPV6_UNICAST_HOPS, probe->hop_limit)
                                : socket_set_int(descriptor, IPPROTO_IP, IP_TTL, probe->hop_limit);
    if (result < 0 || !probe->source)
        return result;
    struct world_address source = inet_address_read_bytes(probe->source, probe->source_scope);
    return socket_bind(descriptor, &source);
}

static bool receives_reply(int descriptor, const struct probe *probe, uint16_t identifier)
{
    struct datagram packet;
    int64_t length = socket_receive(descriptor, 0, REPLY_BYTES, &packet);
    if (length <= 0)
        return false;
    /* A raw IPv4 socket keeps the IP header, whose first byte gives its length in words. */
    size_t start = is_ipv6(probe) ? 0 : (size_t)(*(const uint8_t *)packet.bytes & 0xf) * 4;
    struct echo reply;
    if ((size_t)length < start + sizeof reply)
        return false;
    memcpy(&reply, (const char *)packet.bytes + start, sizeof reply);
    return reply.type == (is_ipv6(probe) ? ICMP6_ECHO_REPLY : ICMP_ECHOREPLY) && reply.identifier == identifier;
}

/* These two return 1 for an answer, 0 for none, or a negative errno. */

static int64_t ping(int descriptor, const struct probe *probe)
{
    /* Once connected, it hears the target alone. */
    int64_t result = socket_connect(descriptor, &probe->target), now = socket_clock_millis();
    int64_t deadline = now + probe->timeout_millis, next_request = now;
    struct echo request = {.type = is_ipv6(probe) ? ICMP6_ECHO_REQUEST : ICMP_ECHO,
                           .identifier = (uint16_t)WORLD_ASK(process_id, 0)};
    while (result >= 0) {
        if (now >= next_request) {
            /* The Internet checksum; for IPv6 the kernel replaces it. */
            uint32_t sum = (uint32_t)request.type + request.identifier + ++request.sequence;
            request.checksum = (uint16_t) ~(sum + (sum >> 16));
            result = socket_send(descriptor, 0, &request, sizeof request, NULL);
            next_request = now + RESEND_MILLIS;
        }
        int64_t patience = (deadline < next_request ? deadline : next_request) - now;
        while (result >= 0 && socket_poll(descriptor, POLLIN, patience) > 0) {
            if (receives_reply(descriptor, probe, request.identifier))
                return 1;
            patience = 0;
        }
        now = socket_clock_millis();
        if (now >= deadline)
            return 0;
    }
    return result;
}

static int64_t knock(int descriptor, const struct probe *probe)
{
    struct world_address target = probe->target;
    target.port = ECHO_PORT;
    int64_t result = socket_connect(descriptor, &target);
    if (result == -EINPROGRESS) {
        if (socket_poll(descriptor, POLLOUT, probe->timeout_millis) <= 0)
            return 0;
        result = socket_connect_outcome(descriptor);
    }
    /* A refusal is an answer too. */
    return result == 0 || result == -ECONNREFUSED ? 1 : result;
}

static bool means_unreachable(int64_t failure)
{
    return failure == -ENETUNREACH || failure == -EHOSTUNREACH || failure == -EADDRNOTAVAIL ||
           failure == -EAFNOSUPPORT || failure == -EINVAL || failure == -ETIMEDOUT;
}

static union value is_reachable(const struct probe *probe)
{
    int family = probe->target.family, protocol = is_ipv6(probe) ? IPPROTO_ICMPV6 : IPPROTO_ICMP;
    int descriptor = world_take_descriptor(WORLD_ASK(socket_create, family, SOCK_RAW, protocol));
    bool raw = descriptor >= 0;
    if (!raw)
        descriptor = world_take_descriptor(WORLD_ASK(socket_create, family, SOCK_STREAM));
    if (descriptor < 0)
        return io_throw_as(SOCKET_EXCEPTION, descriptor);
    int64_t result = configure(descriptor, probe);
    if (result >= 0) {
        result = raw ? ping(descriptor, probe) : knock(descriptor, probe);
        result = means_unreachable(result) ? 0 : result;
    }
    io_close(descriptor);
    return result < 0 ? io_throw_as(SOCKET_EXCEPTION, result) : bool_value(result);
}

NATIVE(is_ipv4_reachable, "java/net/Inet4AddressImpl.isReachable0([BI[BI)Z")
{
    return is_reachable(&(struct probe){.target = inet_address_read_bytes(args[1].ref, 0),
                                        .timeout_millis = args[2].i,
                                        .source = args[3].ref,
                                        .hop_limit = args[4].i});
}

NATIVE(is_any_reachable, "java/net/Inet6AddressImpl.isReachable0([BII[BII)Z")
{
    return is_reachable(&(struct probe){.target = inet_address_read_bytes(args[1].ref, args[2].i),
                                        .timeout_millis = args[3].i,
                                        .source = args[4].ref,
                                        .hop_limit = args[5].i,
                                        .source_scope = args[6].i});
}
