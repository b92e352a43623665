/* Follows each descriptor from its connect or accept to its close. */
#include "analysis/timeline/traffic.h"

#include "base/buffer_items.h"
#include "vm/world/operations.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/param.h>

struct descriptor {
    bool is_stream, is_connected;
    size_t side;
};

struct reading {
    struct traffic *traffic;
    struct event_reader reader;
    struct descriptor *descriptors, none;
    struct buffer blob;
};

static int64_t argument(const WorldEvent *call, size_t index)
{
    return index < call->n_arguments ? call->arguments[index] : 0;
}

static struct descriptor *descriptor_at(struct reading *reading, int64_t number)
{
    reading->none = (struct descriptor){0};
    return number >= 0 && number < WORLD_DESCRIPTOR_LIMIT ? &reading->descriptors[number] : &reading->none;
}

/* NULL if that argument is no connection. */
static struct traffic_side *side_of(struct reading *reading, const WorldEvent *call, size_t index)
{
    const struct descriptor *descriptor = descriptor_at(reading, argument(call, index));
    return descriptor->is_connected ? traffic_side(reading->traffic, descriptor->side) : NULL;
}

static size_t add_step(struct reading *reading, const struct traffic_side *side, enum traffic_kind kind)
{
    struct traffic *traffic = reading->traffic;
    const Event *event = reading->reader.event;
    BUFFER_PUSH(&traffic->steps, struct traffic_step,
                {kind, side - traffic_side(traffic, 0), event->tick, .thread = event->thread});
    return BUFFER_COUNT(&traffic->steps, struct traffic_step) - 1;
}

/* The two ends of one connection may know it by different families, and by different numbers for the interface. */
static struct world_address normalised(struct world_address address)
{
    struct world_address plain = {address.family, .port = address.port};
    struct in6_addr six;
    memcpy(&six, address.bytes, sizeof six);
    bool is_mapped = address.family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&six);
    plain.family = is_mapped ? AF_INET : plain.family;
    memcpy(plain.bytes, address.bytes + (is_mapped ? sizeof six - sizeof(struct in_addr) : 0),
           plain.family == AF_INET ? sizeof(struct in_addr) : sizeof six);
    return plain;
}

static void open_side(struct reading *reading, const WorldEvent *call, struct descriptor *descriptor, bool has_accepted)
{
    struct traffic *traffic = reading->traffic;
    struct world_connection ends;
    if (call->output.len != sizeof ends)
        return;
    memcpy(&ends, call->output.data, sizeof ends);
    if (ends.peer.family != AF_INET && ends.peer.family != AF_INET6)
        return;
    *descriptor = (struct descriptor){true, true, BUFFER_COUNT(&traffic->sides, struct traffic_side)};
    struct traffic_side *side = BUFFER_PUSH(&traffic->sides, struct traffic_side,
                                            {.node = BUFFER_COUNT(&traffic->node_ends, size_t),
                                             .ends = {normalised(ends.local), normalised(ends.peer)},
                                             .has_accepted = has_accepted,
                                             .closing = TRAFFIC_NONE,
                                             .partner = TRAFFIC_NONE});
    side->opening = add_step(reading, side, has_accepted ? TRAFFIC_ACCEPT : TRAFFIC_CONNECT);
}

static struct traffic_step *add_bytes(struct reading *reading, struct traffic_side *side, enum traffic_kind kind,
                                      int64_t bytes)
{
    if (!side || bytes <= 0)
        return NULL;
    size_t index = add_step(reading, side, kind);
    struct traffic_step *step = traffic_step(reading->traffic, index);
    uint64_t *total = kind == TRAFFIC_SEND ? &side->sent_bytes : &side->received_bytes;
    step->offset = *total;
    *total += step->bytes = bytes;
    if (kind == TRAFFIC_SEND)
        BUFFER_PUSH(&side->sends, size_t, index);
    return step;
}

static bool note_read(struct reading *reading, const WorldEvent *call, struct problem *problem)
{
    struct traffic_side *side = side_of(reading, call, 0);
    if (side && call->result == 0 && argument(call, 1) > 0 && !side->is_deaf) {
        add_step(reading, side, TRAFFIC_END);
        side->is_deaf = true;
    }
    struct traffic_step *step = add_bytes(reading, side, TRAFFIC_RECEIVE, call->result);
    if (!step)
        return true;
    if (call->has_blob && !chunk_read_blob(&reading->reader.chunk, call->blob, &reading->blob, problem))
        return false;
    struct span data =
        call->has_blob ? buffer_span(&reading->blob) : (struct span){call->output.data, call->output.len};
    if ((step->preview_length = MIN(data.length, sizeof step->preview)))
        memcpy(step->preview, data.data, step->preview_length);
    return true;
}

static void stop_sending(struct reading *reading, struct traffic_side *side)
{
    if (side && side->closing == TRAFFIC_NONE)
        side->closing = add_step(reading, side, TRAFFIC_CLOSE);
}

static void note_shutdown(struct reading *reading, const WorldEvent *call)
{
    struct traffic_side *side = call->result == 0 ? side_of(reading, call, 0) : NULL;
    if (side && argument(call, 1) != SHUT_WR)
        side->is_deaf = true;
    if (argument(call, 1) != SHUT_RD)
        stop_sending(reading, side);
}

static bool note_call(struct reading *reading, const WorldEvent *call, struct problem *problem)
{
    struct descriptor subject = *descriptor_at(reading, argument(call, 0));
    switch (call->operation) {
    case WORLD_socket_create:
        *descriptor_at(reading, call->result) = (struct descriptor){.is_stream = argument(call, 1) == SOCK_STREAM};
        break;
    case WORLD_socket_connect:
        if (subject.is_stream && !subject.is_connected)
            open_side(reading, call, descriptor_at(reading, argument(call, 0)), false);
        break;
    case WORLD_socket_accept:
        open_side(reading, call, descriptor_at(reading, call->result), true);
        break;
    case WORLD_read:
        return note_read(reading, call, problem);
    case WORLD_write:
        add_bytes(reading, side_of(reading, call, 0), TRAFFIC_SEND, call->result);
        break;
    case WORLD_transfer:
        add_bytes(reading, side_of(reading, call, 0), TRAFFIC_RECEIVE, call->result);
        add_bytes(reading, side_of(reading, call, 1), TRAFFIC_SEND, call->result);
        break;
    case WORLD_socket_shutdown:
        note_shutdown(reading, call);
        break;
    case WORLD_duplicate:
        *descriptor_at(reading, call->result) = subject;
        break;
    case WORLD_duplicate_onto:
        stop_sending(reading, side_of(reading, call, 1));
        *descriptor_at(reading, argument(call, 1)) = subject;
        break;
    case WORLD_pre_close:
    case WORLD_close:
        stop_sending(reading, side_of(reading, call, 0));
        *descriptor_at(reading, argument(call, 0)) = (struct descriptor){0};
        break;
    default:
        break;
    }
    return true;
}

bool traffic_add_node(struct traffic *traffic, struct chunk_source *source, bool is_later_life, struct problem *problem)
{
    BUFFER_PUSH(&traffic->later_lives, bool, is_later_life);
    struct reading reading = {traffic,
                              {.source = source, .with_blobs = true},
                              .descriptors =
                                  problem_require_memory(calloc(WORLD_DESCRIPTOR_LIMIT, sizeof(struct descriptor)))};
    const struct event_reader *reader = &reading.reader;
    bool sound = true;
    while (sound && (sound = event_reader_next(&reading.reader, problem)) && reader->event)
        if (reader->event->kind_case == EVENT__KIND_WORLD)
            sound = note_call(&reading, reader->event->world, problem);
    BUFFER_PUSH(&traffic->node_ends, size_t, BUFFER_COUNT(&traffic->steps, struct traffic_step));
    event_reader_free(&reading.reader);
    buffer_free(&reading.blob);
    free(reading.descriptors);
    return sound;
}

/* As the side that connected sees it. */
static struct world_connection connection_of(const struct traffic_side *side)
{
    return side->has_accepted ? (struct world_connection){side->ends.peer, side->ends.local} : side->ends;
}

static int compare_connections(const struct traffic_side *a, const struct traffic_side *b)
{
    struct world_connection first = connection_of(a), second = connection_of(b);
    return memcmp(&first, &second, sizeof first);
}

static int by_connection_and_age(const void *first, const void *second)
{
    const struct traffic_side *a = *(struct traffic_side *const *)first, *b = *(struct traffic_side *const *)second;
    int order = compare_connections(a, b);
    return order ? order : LARGER_FIRST(b, a);
}

/* A port is used again in time, so the nth connect between two addresses goes with the nth accept. */
void traffic_join(struct traffic *traffic)
{
    LOCAL_BUFFER(connecting);
    LOCAL_BUFFER(accepting);
    BUFFER_EACH (struct traffic_side, side, &traffic->sides)
        BUFFER_PUSH(side->has_accepted ? &accepting : &connecting, struct traffic_side *, side);
    BUFFER_SORT(&connecting, struct traffic_side *, by_connection_and_age);
    BUFFER_SORT(&accepting, struct traffic_side *, by_connection_and_age);
    struct traffic_side **clients = BUFFER_ITEMS(&connecting, struct traffic_side *),
                        **servers = BUFFER_ITEMS(&accepting, struct traffic_side *);
    for (size_t i = 0, j = 0; i < BUFFER_COUNT(&connecting, void *) && j < BUFFER_COUNT(&accepting, void *);) {
        int order = compare_connections(clients[i], servers[j]);
        if (order == 0) {
            clients[i]->partner = servers[j] - traffic_side(traffic, 0);
            servers[j]->partner = clients[i] - traffic_side(traffic, 0);
        }
        i += order <= 0;
        j += order >= 0;
    }
}

void traffic_free(struct traffic *traffic)
{
    BUFFER_EACH (struct traffic_side, side, &traffic->sides)
        buffer_free(&side->sends);
    buffer_free(&traffic->sides);
    buffer_free(&traffic->steps);
    buffer_free(&traffic->node_ends);
    buffer_free(&traffic->later_lives);
}
