/* A store that can be asked: this process's own, or a server's. Copying and sweeps work alike on both. */
#pragma once

#include "cluster/network/wire.h"

struct peer {
    /* Replaces the content of `reply` with the packed answer. */
    bool (*exchange)(struct peer *peer, const StoreRequest *request, struct buffer *reply, struct problem *problem);
    const char *address; /* for messages; NULL for the own store */
    struct store *store; /* NULL for a server */
};

struct peer peer_of_store(struct store *store);

/* NULL if it cannot be reached, or refuses. */
StoreReply *peer_ask(struct peer *peer, const StoreRequest *request, struct problem *problem);
/* For a request whose reply is empty. */
bool peer_tell(struct peer *peer, const StoreRequest *request, struct problem *problem);

/* A pointer to a request that lasts as long as the enclosing block: REQUEST(FIND_SWEEP, find_sweep, name). */
#define REQUEST(KIND, member, value)                                              \
    (&(StoreRequest){.base = PROTOBUF_C_MESSAGE_INIT(&store_request__descriptor), \
                     .kind_case = STORE_REQUEST__KIND_##KIND,                     \
                     .member = (value)})

void peer_free_reply(StoreReply **reply);
/* Declares a reply that is freed when its scope ends. */
#define LOCAL_REPLY(name) StoreReply *name __attribute__((cleanup(peer_free_reply)))
