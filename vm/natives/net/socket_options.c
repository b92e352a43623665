/* Socket options: the standard ones, whose Linux numbers the library knows, and those of jdk.net. */
#include "vm/natives/net/socket_options.h"

#include "vm/natives/native.h"
#include "vm/objects/exception.h"

#include <netinet/tcp.h>

#define NET "sun/nio/ch/Net."
#define EXTENDED "jdk/net/LinuxSocketOptions."
#define FD "Ljava/io/FileDescriptor;"

/* Linux's IPV6_FLOWINFO_SEND, whose header clashes with the C library's. */
enum { SEND_FLOW_INFO = 33, LEAST_RECEIVE_BUFFER = 1024 };

/* Facts about Linux. */
NATIVE_CONSTANT(NET "shouldSetBothIPv4AndIPv6Options0()Z", true);
NATIVE_CONSTANT(NET "canUseIPv6OptionsWithIPv4LocalAddress0()Z", true);
NATIVE_CONSTANT(EXTENDED "quickAckSupported0()Z", true);
NATIVE_CONSTANT(EXTENDED "keepAliveOptionsSupported0()Z", true);

static struct socket_option option_of(const union value *args)
{
    return (struct socket_option){io_descriptor(args[0].ref), args[1].i, args[2].i, args[3].i};
}

static bool option_is(struct socket_option option, int level, int name)
{
    return option.level == level && option.name == name;
}

int64_t socket_option_get(struct socket_option option, int32_t *value)
{
    if (option_is(option, SOL_SOCKET, SO_LINGER)) {
        struct linger linger;
        int64_t result = socket_get_option(option.descriptor, SOL_SOCKET, SO_LINGER, &linger, sizeof linger);
        *value = linger.l_onoff ? linger.l_linger : -1;
        return result;
    }
    int64_t result = socket_get_option(option.descriptor, option.level, option.name, value, sizeof *value);
    /* Linux doubles the size that it is given. */
    if (option.convert && (option_is(option, SOL_SOCKET, SO_SNDBUF) || option_is(option, SOL_SOCKET, SO_RCVBUF)))
        *value /= 2;
    return result;
}

static int64_t set_traffic_class(int descriptor, int32_t value)
{
    int64_t result = 0;
    if (socket_feature(WORLD_HAS_IPV6)) {
        result = socket_set_int(descriptor, IPPROTO_IPV6, SEND_FLOW_INFO, true);
        result = result < 0 ? result : socket_set_int(descriptor, IPPROTO_IPV6, IPV6_TCLASS, value);
    }
    /* The lowest bit of IPv4's field must be zero. */
    return result < 0 ? result : socket_set_int(descriptor, IPPROTO_IP, IP_TOS, value & 0xfe);
}

int64_t socket_option_set(struct socket_option option, int32_t value)
{
    if (option_is(option, SOL_SOCKET, SO_LINGER)) {
        struct linger linger = {.l_onoff = value >= 0, .l_linger = value >= 0 ? value : 0};
        return socket_set_option(option.descriptor, SOL_SOCKET, SO_LINGER, &linger, sizeof linger);
    }
    if (option.convert && option_is(option, IPPROTO_IP, IP_TOS))
        return set_traffic_class(option.descriptor, value);
    if (option.convert && option_is(option, SOL_SOCKET, SO_RCVBUF) && value < LEAST_RECEIVE_BUFFER)
        value = LEAST_RECEIVE_BUFFER;
    return socket_set_int(option.descriptor, option.level, option.name, value);
}

NATIVE(get_standard, NET "getIntOption0(" FD "ZII)I")
{
    int32_t value;
    int64_t result = socket_option_get(option_of(args), &value);
    return result < 0 ? io_throw_as(SOCKET_EXCEPTION, result) : int_value(value);
}

NATIVE(set_standard, NET "setIntOption0(" FD "ZIIIZ)V")
{
    int64_t result = socket_option_set(option_of(args), args[4].i);
    return result < 0 ? io_throw_as(SOCKET_EXCEPTION, result) : NO_VALUE;
}

static union value extended_result(int64_t result, union value value)
{
    if (result == -ENOPROTOOPT)
        return throw_new("java/lang/UnsupportedOperationException", "unsupported socket option");
    return result < 0 ? io_throw_as(SOCKET_EXCEPTION, result) : value;
}

static union value get_extended(int descriptor, int level, int name)
{
    int32_t value;
    int64_t result = socket_get_option(descriptor, level, name, &value, sizeof value);
    return extended_result(result, int_value(value));
}

#define TCP_OPTION(method, type, name)                                                             \
    NATIVE(get_##name, EXTENDED "get" method "(I)" type)                                           \
    {                                                                                              \
        return get_extended(args[0].i, IPPROTO_TCP, name);                                         \
    }                                                                                              \
    NATIVE(set_##name, EXTENDED "set" method "(I" type ")V")                                       \
    {                                                                                              \
        return extended_result(socket_set_int(args[0].i, IPPROTO_TCP, name, args[1].i), NO_VALUE); \
    }

TCP_OPTION("QuickAck0", "Z", TCP_QUICKACK)
TCP_OPTION("TcpKeepAliveProbes0", "I", TCP_KEEPCNT)
TCP_OPTION("TcpKeepAliveTime0", "I", TCP_KEEPIDLE)
TCP_OPTION("TcpKeepAliveIntvl0", "I", TCP_KEEPINTVL)

/* As they are spelt before 17.0.10. */
NATIVE_ALIAS_SINCE(early_updates_of_17, get_TCP_KEEPCNT, EXTENDED "getTcpkeepAliveProbes0(I)I");
NATIVE_ALIAS_SINCE(early_updates_of_17, set_TCP_KEEPCNT, EXTENDED "setTcpkeepAliveProbes0(II)V");

/* Of these two, the last argument says whether the socket is IPv6's. Such a one may send with IPv4 too. */
NATIVE_SINCE(later_jdks, get_dont_fragment, EXTENDED "getIpDontFragment0(IZ)Z")
{
    union value discovery = args[1].i ? get_extended(args[0].i, IPPROTO_IPV6, IPV6_MTU_DISCOVER)
                                      : get_extended(args[0].i, IPPROTO_IP, IP_MTU_DISCOVER);
    return bool_value(discovery.i == IP_PMTUDISC_DO);
}

NATIVE_SINCE(later_jdks, set_dont_fragment, EXTENDED "setIpDontFragment0(IZZ)V")
{
    int descriptor = args[0].i, discovery = args[1].i ? IP_PMTUDISC_DO : IP_PMTUDISC_DONT;
    int64_t result = args[2].i ? socket_set_int(descriptor, IPPROTO_IPV6, IPV6_MTU_DISCOVER, discovery) : 0;
    if (result >= 0)
        result = socket_set_int(descriptor, IPPROTO_IP, IP_MTU_DISCOVER, discovery);
    return extended_result(result, NO_VALUE);
}

NATIVE(get_napi_id, EXTENDED "getIncomingNapiId0(I)I")
{
    return get_extended(args[0].i, SOL_SOCKET, SO_INCOMING_NAPI_ID);
}

/* It depends on how the kernel was configured. */
NATIVE(has_napi_id, EXTENDED "incomingNapiIdSupported0()Z")
{
    int probe = world_take_descriptor(WORLD_ASK(socket_create, AF_INET, SOCK_STREAM));
    if (probe < 0)
        return bool_value(false);
    int32_t value;
    int64_t result = socket_get_option(probe, SOL_SOCKET, SO_INCOMING_NAPI_ID, &value, sizeof value);
    io_close(probe);
    return bool_value(result != -ENOPROTOOPT);
}

NATIVE(get_peer_credentials, EXTENDED "getSoPeerCred0(I)J")
{
    struct ucred peer;
    int64_t result = socket_get_option(args[0].i, SOL_SOCKET, SO_PEERCRED, &peer, sizeof peer);
    if (result >= 0 && peer.uid == (uid_t)-1)
        result = -ENOTCONN;
    return extended_result(result, (union value){.bits = (uint64_t)peer.uid << 32 | peer.gid});
}
