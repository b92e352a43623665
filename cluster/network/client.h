/* A server as a peer. When the connection breaks, the client makes another and asks again. */
#pragma once

#include "cluster/network/endpoint.h"
#include "cluster/network/peer.h"

struct client_options {
    struct endpoint endpoint;
    const char *store_directory; /* where the client's key is, as keys_load_own takes it */
    double patience_seconds;     /* for each answer */
    bool awaits_server;          /* the first answer gets that patience too, instead of a few seconds */
};

/* Returns once the server has answered. */
struct peer *client_connect(const struct client_options *options, struct problem *problem);
void client_close(struct peer *peer);
