/* Where a server is: tcp://HOST:PORT, or tcp://KEY@HOST:PORT with the server's public key. */
#pragma once

#include "cluster/network/keys.h"

enum { HOST_BYTES_LIMIT = 255 };

struct endpoint {
    char host[HOST_BYTES_LIMIT + 1]; /* a name, or an address; one of IPv6 has its brackets */
    unsigned port;
    bool has_key;
    struct key key;
};

struct endpoint_text {
    char text[sizeof "tcp://@:65535" + sizeof(struct key_text) + HOST_BYTES_LIMIT];
};

bool endpoint_parse(const char *text, struct endpoint *endpoint, struct problem *problem);
bool endpoint_is_loopback(const struct endpoint *endpoint);

/* As endpoint_parse takes it. */
struct endpoint_text endpoint_text(const struct endpoint *endpoint);
/* Without the key: for ZeroMQ and for messages. */
struct endpoint_text endpoint_address(const struct endpoint *endpoint);
