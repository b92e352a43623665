/* Converts between the world's socket addresses and the host's. */
#include "replay/worlds/live/host_address.h"

#include <string.h>

struct host_address host_address_from_input(struct world_bytes input)
{
    struct host_address host;
    struct world_address address;
    memset(&host, 0, sizeof host);
    if (input.length != sizeof address)
        return host;
    memcpy(&address, input.data, sizeof address);
    host.any.sa_family = address.family;
    if (address.family == AF_UNIX) {
        size_t length = strnlen((const char *)address.bytes, sizeof host.local.sun_path - 1);
        memcpy(host.local.sun_path, address.bytes, length);
        host.length = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length + 1);
    } else if (address.family == AF_INET) {
        host.ipv4.sin_port = htons(address.port);
        memcpy(&host.ipv4.sin_addr, address.bytes, sizeof host.ipv4.sin_addr);
        host.length = sizeof host.ipv4;
    } else {
        host.ipv6.sin6_port = htons(address.port);
        host.ipv6.sin6_scope_id = address.scope;
        memcpy(&host.ipv6.sin6_addr, address.bytes, sizeof host.ipv6.sin6_addr);
        host.length = sizeof host.ipv6;
    }
    return host;
}

struct world_address host_address_to_world(const struct sockaddr *address)
{
    struct world_address world = {.family = address ? address->sa_family : AF_UNSPEC};
    if (world.family == AF_UNIX) {
        const char *path = ((const struct sockaddr_un *)address)->sun_path;
        memcpy(world.bytes, path, strnlen(path, sizeof world.bytes));
    } else if (world.family == AF_INET) {
        const struct sockaddr_in *ipv4 = (const struct sockaddr_in *)address;
        world.port = ntohs(ipv4->sin_port);
        memcpy(world.bytes, &ipv4->sin_addr, sizeof ipv4->sin_addr);
    } else if (world.family == AF_INET6) {
        const struct sockaddr_in6 *ipv6 = (const struct sockaddr_in6 *)address;
        world.port = ntohs(ipv6->sin6_port);
        world.scope = ipv6->sin6_scope_id;
        memcpy(world.bytes, &ipv6->sin6_addr, sizeof ipv6->sin6_addr);
    } else {
        world.family = AF_UNSPEC;
    }
    return world;
}
