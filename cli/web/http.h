/* The HTTP server on loopback. It has two paths: /TOKEN/ is the page, and /TOKEN/ask?q=QUESTION&v=VERSION a question.
 *
 * Recordings hold secrets. So a request gets nothing unless it is of the store's owner, has the token, names a loopback
 * host, and comes from the page itself or from no page. The token alone would not do, since a browser's command line
 * shows it to every user. It is no cookie, which other ports of the host would be sent too. */
#pragma once

#include "cli/web/jobs.h"

struct http {
    struct jobs *jobs;
    const json_t *sources; /* of source_index */
    struct span page;
    const char *store_directory;

    /* Filled in by http_start. */
    uint16_t port;
    char token[33];
    struct MHD_Daemon *daemon;
};

/* Port 0 is any. */
bool http_start(struct http *http, uint16_t port, struct problem *problem);
/* Waits a short while for requests and children, and serves them. */
void http_serve(struct http *http);
void http_stop(struct http *http);
