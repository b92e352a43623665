/* CURVE keys. They are written as 64 hexadecimal digits, which need no quoting in a shell or an endpoint. */
#pragma once

#include "base/problem.h"

#include <stddef.h>
#include <stdint.h>

struct key {
    uint8_t bytes[32];
};

struct key_pair {
    struct key public, secret;
};

struct key_text {
    char text[2 * sizeof(struct key) + 1];
};

struct key_text key_text(const struct key *key);
bool key_parse(const char *text, size_t length, struct key *key);

struct key_pair keys_generate(void);

/* A store's key pair is in its file "key". This makes the file if it is missing. */
bool keys_ensure_own(const char *store_directory, struct key_pair *own, struct problem *problem);
/* The pair whose secret is $REPRISE_KEY, else the store's. `store_directory` may be NULL. */
bool keys_load_own(const char *store_directory, struct key_pair *own, struct problem *problem);

/* Reads an allow-list: a public key at the start of each line, and then any remark. */
bool keys_is_listed(const char *path, const struct key *key, bool *is_listed, struct problem *problem);
