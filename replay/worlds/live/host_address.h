/* Converts between the world's socket addresses and the host's. */
#pragma once

#include "vm/world/world.h"

#include <netinet/in.h>
#include <sys/un.h>

struct host_address {
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
        struct sockaddr_un local;
    };
    socklen_t length;
};

/* For a system call to fill in. */
#define HOST_ADDRESS_ROOM ((struct host_address){.local = {0}, .length = sizeof(struct sockaddr_un)})

/* From a call's input. Its length is 0 if the input is no struct world_address. */
struct host_address host_address_from_input(struct world_bytes input);
/* AF_UNSPEC for NULL and for families that Java does not know. A Unix address must have zeros after its path. */
struct world_address host_address_to_world(const struct sockaddr *address);
