/* World operations on sockets, selectors and names. Numbers 128 to 191.
 *
 * Families, types, options and flags have Linux's values. The bytes of a connection go through read and write, like
 * those of a file, and socket_connect and socket_accept both name its two ends: so the operations on one descriptor,
 * from either of those to its close, are one side of one connection. An "address" is a struct world_address. */
#pragma once

#include <stdint.h>

#define NETWORK_OPERATIONS(X)                                                                                         \
    /* Arguments: family, type, protocol. Result: a descriptor. */                                                    \
    X(socket_create, 128, WORLD_PLAIN)                                                                                \
    /* Argument: descriptor. Input: an address. */                                                                    \
    X(socket_bind, 129, WORLD_PLAIN)                                                                                  \
    /* Arguments: descriptor, backlog. */                                                                             \
    X(socket_listen, 130, WORLD_PLAIN)                                                                                \
    /* Argument: descriptor. Input: an address, or AF_UNSPEC to disconnect. Result: 0; -EINPROGRESS, after which the  \
     */                                                                                                               \
    /* socket becomes writable and SO_ERROR has the outcome; -EAGAIN for a Unix socket whose listener is full. */     \
    /* Output, with the first two: a struct world_connection. */                                                      \
    X(socket_connect, 131, WORLD_PLAIN)                                                                               \
    /* Argument: descriptor. Result: another. Output: a struct world_connection. */                                   \
    X(socket_accept, 132, WORLD_PLAIN)                                                                                \
    /* Arguments: descriptor, SHUT_RD or its kin. */                                                                  \
    X(socket_shutdown, 133, WORLD_PLAIN)                                                                              \
    /* Arguments: descriptor, whether the peer's is wanted rather than its own. Output: an address. */                \
    X(socket_address, 134, WORLD_PLAIN)                                                                               \
    /* Arguments: descriptor, level, name, size. Output: the value, of that size. */                                  \
    X(socket_get_option, 135, WORLD_PLAIN)                                                                            \
    /* Arguments: descriptor, level, name. Input: the value. */                                                       \
    X(socket_set_option, 136, WORLD_PLAIN)                                                                            \
    /* Arguments: descriptor, MSG_ flags. Inputs: a datagram; an address, or nothing for the peer. Result: its size.  \
     */                                                                                                               \
    X(socket_send, 137, WORLD_PLAIN)                                                                                  \
    /* Arguments: descriptor, MSG_ flags, most bytes. Output: the sender's address, a datagram. Result: its size. */  \
    X(socket_receive, 138, WORLD_PLAIN)                                                                               \
    /* Arguments: any descriptor, POLL events. Result: the events that hold now. */                                   \
    X(readiness, 144, WORLD_PLAIN)                                                                                    \
    /* Result: the descriptor of a set of descriptors, as epoll has them. It is readable while one of them is ready.  \
     */                                                                                                               \
    X(selector_create, 145, WORLD_PLAIN)                                                                              \
    /* Arguments: selector, EPOLL_CTL_ADD or its kin, descriptor, EPOLL events. */                                    \
    X(selector_change, 146, WORLD_PLAIN)                                                                              \
    /* Arguments: selector, most events. Output: a struct world_event for each. Result: their number, maybe 0. */     \
    X(selector_take, 147, WORLD_PLAIN)                                                                                \
    /* Result: a descriptor like eventfd's: writing 8 bytes adds to a count, and reading takes it. */                 \
    X(counter_create, 148, WORLD_PLAIN)                                                                               \
    /* Result: a set of enum world_network_feature. */                                                                \
    X(network_features, 152, WORLD_PLAIN)                                                                             \
    /* Output: the name of this host. */                                                                              \
    X(host_name, 153, WORLD_PLAIN)                                                                                    \
    /* Argument: AF_INET or AF_UNSPEC. Input: a host's name. Result: a descriptor, from which one read in time yields \
     */                                                                                                               \
    /* an enum world_lookup byte and then either its addresses or the reason for failure. */                          \
    X(lookup_addresses, 154, WORLD_PLAIN)                                                                             \
    /* Input: an address. As lookup_addresses, with its name in place of addresses. */                                \
    X(lookup_name, 155, WORLD_PLAIN)                                                                                  \
    /* Output: a struct world_interface_address for each that this host has. */                                       \
    X(interface_addresses, 156, WORLD_PLAIN)                                                                          \
    /* Input: an interface's name. Output: a struct world_interface_status. */                                        \
    X(interface_status, 157, WORLD_PLAIN)

enum world_network_feature { WORLD_HAS_IPV4 = 1, WORLD_HAS_IPV6 = 2, WORLD_HAS_REUSE_PORT = 4 };

enum world_lookup { WORLD_LOOKUP_FAILED, WORLD_LOOKUP_FOUND };

enum {
    WORLD_ADDRESS_BYTES = 108,
    WORLD_DATAGRAM_LIMIT = 1 << 16, /* also the longest answer to a look-up */
    WORLD_EVENT_LIMIT = 1024,       /* the most events that selector_take yields */
    WORLD_OPTION_LIMIT = 256,       /* the largest value that socket_get_option yields */
    WORLD_INTERFACE_NAME_BYTES = 16,
};

/* None of these has padding, and their unused bytes are zero. Numbers are in the machine's byte order. */

struct world_address {
    uint16_t family, port;
    uint32_t scope;
    uint8_t bytes[WORLD_ADDRESS_BYTES]; /* 4 for AF_INET, 16 for AF_INET6, a path for AF_UNIX */
};

struct world_connection {
    struct world_address local, peer;
};

struct world_event {
    uint32_t events;
    int32_t descriptor;
};

struct world_interface_address {
    char name[WORLD_INTERFACE_NAME_BYTES]; /* an alias is named like eth0:1 */
    int32_t index, prefix_length;
    struct world_address address, broadcast; /* the second may be AF_UNSPEC */
};

struct world_interface_status {
    uint32_t flags; /* IFF_UP and its kin */
    int32_t mtu;
    uint8_t hardware_address[6], unused[2];
};
