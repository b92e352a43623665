/* What recordings did on their TCP connections, read from their logs without replaying. */
#pragma once

#include "store/chunk.h"
#include "vm/world/network_operations.h"

#define TRAFFIC_NONE SIZE_MAX

enum { TRAFFIC_PREVIEW_BYTES = 32 };

enum traffic_kind {
    TRAFFIC_CONNECT,
    TRAFFIC_ACCEPT,
    TRAFFIC_SEND,
    TRAFFIC_RECEIVE,
    TRAFFIC_CLOSE, /* this side will send no more */
    TRAFFIC_END,   /* a read found that the other will not */
};

/* One side of a connection. */
struct traffic_side {
    size_t node;
    struct world_connection ends; /* an IPv4 address is always given as one */
    bool has_accepted, is_deaf;
    uint64_t sent_bytes, received_bytes;
    size_t opening, closing; /* steps */
    struct buffer sends;     /* a size_t for each step that sent */
    size_t partner;          /* the other side, if a recording has it */
};

struct traffic_step {
    enum traffic_kind kind;
    size_t side;
    uint64_t tick;
    uint32_t thread;
    uint64_t offset, bytes; /* in the stream of that direction */
    size_t preview_length;
    uint8_t preview[TRAFFIC_PREVIEW_BYTES]; /* how the received bytes begin */
};

/* All zero is none. Each recording is a node, and its steps are together and in order. */
struct traffic {
    struct buffer sides, steps;
    struct buffer node_ends;   /* a size_t for each: where its steps end */
    struct buffer later_lives; /* a bool for each: it began after the node before it had ended */
};

bool traffic_add_node(struct traffic *traffic, struct chunk_source *source, bool is_later_life,
                      struct problem *problem);
/* After the last node: gives each side its partner, by their addresses. */
void traffic_join(struct traffic *traffic);
void traffic_free(struct traffic *traffic);

static inline struct traffic_step *traffic_step(const struct traffic *traffic, size_t index)
{
    return (struct traffic_step *)traffic->steps.data + index;
}

static inline struct traffic_side *traffic_side(const struct traffic *traffic, size_t index)
{
    return (struct traffic_side *)traffic->sides.data + index;
}
