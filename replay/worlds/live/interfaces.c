/* What the live world knows of this host's place in the network: its name, protocols and interfaces. */
#include "replay/worlds/live/host_address.h"
#include "replay/worlds/live/live_world.h"

#include <ifaddrs.h>
#include <limits.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static bool has_address_of(int family)
{
    struct ifaddrs *list;
    if (getifaddrs(&list) < 0)
        return false;
    bool found = false;
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next)
        found |= entry->ifa_addr && entry->ifa_addr->sa_family == family;
    freeifaddrs(list);
    return found;
}

/* A server that inetd started on an IPv4 socket keeps to IPv4. */
static bool inherited_ipv4(const struct live_world *world)
{
    struct host_address input = HOST_ADDRESS_ROOM;
    return getsockname(live_host_descriptor(world, 0), &input.any, &input.length) == 0 &&
           input.any.sa_family == AF_INET;
}

LIVE(network_features)
{
    int features = 0, on = 1;
    int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe >= 0) {
        features |= WORLD_HAS_IPV4;
        if (setsockopt(probe, SOL_SOCKET, SO_REUSEPORT, &on, sizeof on) == 0)
            features |= WORLD_HAS_REUSE_PORT;
        close(probe);
    }
    probe = socket(AF_INET6, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe >= 0) {
        if (has_address_of(AF_INET6) && !inherited_ipv4(world))
            features |= WORLD_HAS_IPV6;
        close(probe);
    }
    return features;
}

LIVE(host_name)
{
    char name[HOST_NAME_MAX + 1];
    if (gethostname(name, sizeof name) < 0)
        return -errno;
    live_output_append(world, call, name, strlen(name));
    return 0;
}

static int32_t prefix_length_of(const struct sockaddr *netmask)
{
    struct world_address mask = host_address_to_world(netmask);
    int32_t length = 0;
    for (size_t i = 0; i < sizeof(struct in6_addr); i++)
        length += __builtin_popcount(mask.bytes[i]);
    return length;
}

LIVE(interface_addresses)
{
    struct ifaddrs *list;
    if (getifaddrs(&list) < 0)
        return -errno;
    for (const struct ifaddrs *entry = list; entry; entry = entry->ifa_next) {
        struct world_interface_address found = {.address = host_address_to_world(entry->ifa_addr)};
        if (found.address.family == AF_UNSPEC)
            continue;
        snprintf(found.name, sizeof found.name, "%s", entry->ifa_name);
        found.index = (int32_t)if_nametoindex(entry->ifa_name);
        found.prefix_length = prefix_length_of(entry->ifa_netmask);
        if (found.address.family == AF_INET && entry->ifa_flags & IFF_BROADCAST) {
            /* Where none is configured, getifaddrs repeats the address; Java expects 0.0.0.0. */
            found.broadcast = host_address_to_world(entry->ifa_broadaddr);
            if (memcmp(&found.broadcast, &found.address, sizeof found.address) == 0)
                found.broadcast = (struct world_address){.family = AF_INET};
        }
        live_output_append(world, call, &found, sizeof found);
    }
    freeifaddrs(list);
    return 0;
}

static int64_t query_interface(int probe, const char *name, struct world_interface_status *status)
{
    struct ifreq request = {0};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    if (ioctl(probe, SIOCGIFFLAGS, &request) < 0)
        return -errno;
    status->flags = (uint16_t)request.ifr_flags;
    if (ioctl(probe, SIOCGIFMTU, &request) < 0)
        return -errno;
    status->mtu = request.ifr_mtu;
    if (ioctl(probe, SIOCGIFHWADDR, &request) < 0)
        return -errno;
    memcpy(status->hardware_address, request.ifr_hwaddr.sa_data, sizeof status->hardware_address);
    return 0;
}

LIVE(interface_status)
{
    /* Any socket answers for every interface, and this kind exists whichever protocols the host has. */
    int probe = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return -errno;
    struct world_interface_status status = {0};
    int64_t result = query_interface(probe, live_input_text(world, call, 0), &status);
    close(probe);
    if (result == 0)
        live_output_append(world, call, &status, sizeof status);
    return result;
}
