/* Serves a store over ZeroMQ, on the calling thread. */
#pragma once

#include "cluster/network/endpoint.h"
#include "store/store.h"

struct server_options {
    struct endpoint listen; /* port 0 is any free one */
    /* With either of these, CURVE is required. Off loopback one must be given. With neither, only the owner of
     * `store_directory` is served. */
    const char *allow_list;    /* a file, read again for each connection */
    const struct key *allowed; /* one client */
    struct key_pair keys;
    const char *store_directory;
    void (*refused)(const char *message); /* told of each client that is turned away; may be NULL */
};

struct server;

/* What `options` points to must outlive the server. */
struct server *server_start(struct store *store, const struct server_options *options, struct problem *problem);
/* What clients connect to. */
const struct endpoint *server_endpoint(const struct server *server);
/* Answers requests for that long, or until a signal ends the wait. */
bool server_serve(struct server *server, double seconds, struct problem *problem);
void server_stop(struct server *server);
