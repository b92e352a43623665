/* System.inheritedChannel: the socket that inetd or systemd gave the process as its standard input. */
#include "vm/natives/native.h"
#include "vm/natives/net/inet_address.h"
#include "vm/objects/platform_string.h"

#define INHERITED "sun/nio/ch/InheritedChannel."

/* The library's own numbers. Those of socket types and of open's modes are Linux's. */
enum { UNKNOWN = -1, FAMILY_INET = 1, FAMILY_INET6 = 2, FAMILY_UNIX = 3 };

/* AF_UNSPEC if it has none. */
static struct world_address end_of(int descriptor, enum socket_end end)
{
    struct world_address address = {.family = AF_UNSPEC};
    socket_address(descriptor, end, &address);
    return address;
}

static bool is_internet(const struct world_address *address)
{
    return address->family == AF_INET || address->family == AF_INET6;
}

NATIVE(inherited_family, INHERITED "addressFamily(I)I")
{
    switch (end_of(args[0].i, SOCKET_LOCAL).family) {
    case AF_INET:
        return int_value(FAMILY_INET);
    case AF_INET6:
        return int_value(FAMILY_INET6);
    case AF_UNIX:
        return int_value(FAMILY_UNIX);
    default:
        return int_value(UNKNOWN);
    }
}

NATIVE(inherited_type, INHERITED "soType0(I)I")
{
    int32_t type;
    socket_get_option(args[0].i, SOL_SOCKET, SO_TYPE, &type, sizeof type);
    return int_value(type == SOCK_STREAM || type == SOCK_DGRAM ? type : UNKNOWN);
}

NATIVE(inherited_is_connected, INHERITED "isConnected(I)Z")
{
    return bool_value(end_of(args[0].i, SOCKET_PEER).family != AF_UNSPEC);
}

NATIVE(inherited_peer_host, INHERITED "inetPeerAddress0(I)Ljava/net/InetAddress;")
{
    struct world_address peer = end_of(args[0].i, SOCKET_PEER);
    return ref_value(is_internet(&peer) ? inet_address_new(&peer, 0) : 0);
}

NATIVE(inherited_peer_port, INHERITED "peerPort0(I)I")
{
    struct world_address peer = end_of(args[0].i, SOCKET_PEER);
    return int_value(is_internet(&peer) ? peer.port : UNKNOWN);
}

NATIVE(inherited_peer_path, INHERITED "unixPeerAddress0(I)[B")
{
    struct world_address peer = end_of(args[0].i, SOCKET_PEER);
    return ref_value(peer.family == AF_UNIX ? unix_address_new(&peer) : 0);
}

NATIVE(inherited_duplicate, INHERITED "dup(I)I")
{
    return socket_descriptor_value(io_duplicate(args[0].i));
}

NATIVE(inherited_duplicate_onto, INHERITED "dup2(II)V")
{
    return io_long_result(io_duplicate_onto(args[0].i, args[1].i));
}

NATIVE(inherited_open, INHERITED "open0(Ljava/lang/String;I)I")
{
    LOCAL_TEXT(path);
    if (!platform_string_bytes(args[0].ref, &path))
        return NO_VALUE;
    return socket_descriptor_value(io_open(WORLD_CURRENT_DIRECTORY, text_chars(&path), args[1].i, 0, false));
}

NATIVE(inherited_close, INHERITED "close0(I)V")
{
    return io_long_result(io_close(args[0].i));
}
