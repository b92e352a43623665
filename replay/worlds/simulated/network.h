/* The simulated world as one host of several. Its sockets then speak in packets, which whoever runs the hosts carries.
 *
 * A connection's packets must arrive whole and in order, or not at all from some point on: what TCP repairs is left
 * out. Hosts have IPv4 only. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum packet_kind {
    PACKET_CONNECT,
    PACKET_ACCEPTED,
    PACKET_DATA,
    PACKET_WINDOW, /* the receiver has read another quarter of what may be under way */
    PACKET_END,
    PACKET_RESET,
    PACKET_DATAGRAM,
};

struct packet {
    enum packet_kind kind;
    uint8_t from, to; /* hosts */
    bool is_loopback;
    uint16_t from_port, to_port;
    uint32_t length;
    /* Of its receiver; 0 for a datagram. The two ends of a connection differ in the lowest bit. */
    uint64_t endpoint;
};

struct simulated_network {
    const char *const *names;
    uint32_t count, own;
    void (*send)(const struct packet *packet, const void *bytes);
};

static inline struct packet packet_reply(const struct packet *packet, enum packet_kind kind)
{
    return (struct packet){kind,
                           packet->to,
                           packet->from,
                           packet->is_loopback,
                           packet->to_port,
                           packet->from_port,
                           .endpoint = packet->endpoint ^ 1};
}

/* Keeps the connections, ports and random bytes of this life of the host apart from those of its others. */
void simulated_begin_life(uint32_t life);
void simulated_deliver(const struct packet *packet, const void *bytes);
/* What the kernel does for a process that has died. */
void simulated_close_connections(void);

/* Whether a descriptor is a socket that packets reach. If so, `route` is that of what it sends, as far as is known. */
bool simulated_route_of(int64_t descriptor, struct packet *route);
