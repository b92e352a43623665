/* Each packet has the time of its arrival, which a fault only ever makes later. Invariant: along one direction of one
 * connection those times never fall. */
#include "analysis/system/router.h"

#include "analysis/origin.h"
#include "base/buffer_items.h"

#include <sys/param.h>

enum {
    JITTER_NANOS = 1000000,
    LONGEST_LATENCY_NANOS = LEAST_LATENCY_NANOS + JITTER_NANOS,
    RETRANSMISSION_NANOS = 200000000, /* the most by which a packet comes after the end of a cut */
};

struct flight {
    struct packet packet;
    int64_t arrival;
    struct buffer bytes;
    bool is_gone;
};

struct cut {
    uint32_t senders, receivers;
    int64_t until;
};

void router_copy(struct router *into, const struct router *from)
{
    *into = (struct router){.sent = from->sent};
    buffer_append(&into->cuts, from->cuts.data, from->cuts.length);
    BUFFER_EACH (const struct flight, flight, &from->flights) {
        struct flight *copy = BUFFER_PUSH(&into->flights, struct flight, {flight->packet, .arrival = flight->arrival});
        buffer_append(&copy->bytes, flight->bytes.data, flight->bytes.length);
    }
}

void router_free(struct router *router)
{
    BUFFER_EACH (struct flight, flight, &router->flights)
        buffer_free(&flight->bytes);
    buffer_free(&router->flights);
    buffer_free(&router->cuts);
}

static void sweep(struct router *router)
{
    struct flight *kept = BUFFER_ITEMS(&router->flights, struct flight);
    size_t count = 0;
    BUFFER_EACH (struct flight, flight, &router->flights)
        if (flight->is_gone)
            buffer_free(&flight->bytes);
        else
            kept[count++] = *flight;
    router->flights.length = count * sizeof *kept;
}

static bool crosses(const struct cut *cut, uint32_t from, uint32_t to)
{
    return from != to && cut->senders >> from & 1 && cut->receivers >> to & 1;
}

/* A handshake needs both directions. */
static void hold_at(const struct cut *cut, struct flight *flight)
{
    const struct packet *packet = &flight->packet;
    if (flight->arrival >= cut->until || !(crosses(cut, packet->from, packet->to) ||
                                           (packet->kind == PACKET_CONNECT && crosses(cut, packet->to, packet->from))))
        return;
    flight->is_gone |= packet->kind == PACKET_DATAGRAM;
    flight->arrival = cut->until + (int64_t)(origin_mix(packet->endpoint, 0) % RETRANSMISSION_NANOS);
}

static void keep_behind_its_elders(const struct router *router, struct flight *flight)
{
    for (const struct flight *elder = flight;
         flight->packet.endpoint && elder-- > BUFFER_ITEMS(&router->flights, struct flight);)
        if (elder->packet.endpoint == flight->packet.endpoint) {
            flight->arrival = MAX(flight->arrival, elder->arrival);
            return;
        }
}

void router_send(struct router *router, struct timed_packet packet, const void *bytes, uint64_t seed)
{
    int64_t jitter = seed ? (int64_t)(origin_mix(origin_mix(seed, ++router->sent), 0) % JITTER_NANOS) : 0;
    struct flight *flight = BUFFER_PUSH(&router->flights, struct flight,
                                        {packet.packet, .arrival = packet.time + LEAST_LATENCY_NANOS + jitter});
    buffer_append(&flight->bytes, bytes, packet.packet.length);
    BUFFER_EACH (const struct cut, cut, &router->cuts)
        hold_at(cut, flight);
    keep_behind_its_elders(router, flight);
    if (flight->is_gone)
        sweep(router);
}

int64_t router_next_arrival(const struct router *router, uint32_t node)
{
    int64_t next = INT64_MAX;
    BUFFER_EACH (const struct flight, flight, &router->flights)
        if (flight->packet.to == node)
            next = MIN(next, flight->arrival);
    return next;
}

void router_deliver(struct router *router, uint32_t node, int64_t now, struct envelope *envelope)
{
    size_t before = envelope->packets.length;
    BUFFER_EACH (struct flight, flight, &router->flights)
        if ((flight->is_gone = flight->packet.to == node && flight->arrival <= now))
            envelope_add_packet(envelope, (struct timed_packet){flight->packet, now}, flight->bytes.data);
    if (envelope->packets.length != before)
        sweep(router);
}

void router_cut(struct router *router, uint32_t senders, uint32_t receivers, int64_t until)
{
    const struct cut *cut = BUFFER_PUSH(&router->cuts, struct cut, {senders, receivers, until});
    BUFFER_EACH (struct flight, flight, &router->flights) {
        hold_at(cut, flight);
        keep_behind_its_elders(router, flight);
    }
    sweep(router);
}

static struct flight *last_of(const struct router *router, const struct node_moment *moment)
{
    struct flight *last = NULL;
    BUFFER_EACH (struct flight, flight, &router->flights)
        if (flight->packet.from == moment->node && flight->packet.endpoint == moment->endpoint)
            last = flight;
    return last;
}

void router_delay(struct router *router, const struct node_moment *moment, int64_t nanos)
{
    struct flight *last = last_of(router, moment);
    if (last)
        last->arrival += nanos;
}

void router_reset(struct router *router, const struct node_moment *moment, int64_t now, bool delivers_first)
{
    struct flight *last = last_of(router, moment);
    if (!moment->endpoint && last)
        last->is_gone = true;
    BUFFER_EACH (struct flight, flight, &router->flights)
        flight->is_gone |=
            moment->endpoint && !delivers_first && (flight->packet.endpoint | 1) == (moment->endpoint | 1);
    sweep(router);
    if (!moment->endpoint)
        return;
    struct packet reset = {PACKET_RESET, (uint8_t)moment->node, (uint8_t)moment->peer, .endpoint = moment->endpoint};
    router_send(router, (struct timed_packet){reset, now}, "", 0);
    router_send(router, (struct timed_packet){packet_reply(&reset, PACKET_RESET), now}, "", 0);
}

void router_cut_power(struct router *router, uint32_t node, int64_t now)
{
    BUFFER_EACH (struct flight, flight, &router->flights)
        flight->is_gone =
            flight->packet.from == node && (flight->packet.to == node || flight->arrival > now + LONGEST_LATENCY_NANOS);
    sweep(router);
}
