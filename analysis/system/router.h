/* The packets that are under way between the nodes, and what the network does to them. */
#pragma once

#include "analysis/system/channel.h"
#include "analysis/system/system.h"

/* No packet between two nodes takes less, so each may run this far ahead of the others. */
enum { LEAST_LATENCY_NANOS = 250000 };

/* All zero is the empty one. */
struct router {
    struct buffer flights; /* in the order of their sending */
    struct buffer cuts;
    uint64_t sent;
};

void router_copy(struct router *into, const struct router *from);
void router_free(struct router *router);

/* `seed` varies the latency; 0 gives the least. */
void router_send(struct router *router, struct timed_packet packet, const void *bytes, uint64_t seed);
/* When the next packet reaches a node; INT64_MAX for never. */
int64_t router_next_arrival(const struct router *router, uint32_t node);
/* Moves those that have reached it by then into the envelope. */
void router_deliver(struct router *router, uint32_t node, int64_t now, struct envelope *envelope);

/* Until then nothing passes from the one set of nodes to the other. TCP sends it again afterwards; datagrams are lost.
 */
void router_cut(struct router *router, uint32_t senders, uint32_t receivers, int64_t until);
/* The rest act on the connection or the datagram of the moment that was reported last. */
void router_delay(struct router *router, const struct node_moment *moment, int64_t nanos);
void router_reset(struct router *router, const struct node_moment *moment, int64_t now, bool delivers_first);
/* Drops what a node's kernel would still have had to send again. */
void router_cut_power(struct router *router, uint32_t node, int64_t now);
