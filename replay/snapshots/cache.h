/* What replays of one recording by one build leave for each other: checkpoints, landmarks and results. All of it can
 * be made again, so a failure to keep or find an item is never an error.
 *
 * A confined replay cannot open files. It reads and writes one exchange file, and asks its parent, by numbers alone, to
 * copy an item into that file or out of it. What a replay wrote is read only by confined replays of that recording. */
#pragma once

#include "store/store.h"

enum cache_kind { CACHE_CHECKPOINT, CACHE_LANDMARK, CACHE_RESULT, CACHE_LAST_READS, CACHE_KINDS };

/* The confined side. Without a cache nothing is found and nothing is kept. */

/* The greatest key up to `*key` that an item of this kind has. */
bool cache_find_latest(enum cache_kind kind, uint64_t *key);
/* A descriptor at the start of the item, or -1. Both descriptors are void at the next call; do not close them. */
int cache_open(enum cache_kind kind, uint64_t key);
/* An empty descriptor to write an item to, or -1. */
int cache_begin(enum cache_kind kind);
void cache_keep(enum cache_kind kind, uint64_t key);
void cache_drop(enum cache_kind kind, uint64_t key);

/* For small items, with a checksum. */
bool cache_load(enum cache_kind kind, uint64_t key, struct buffer *content);
void cache_store(enum cache_kind kind, uint64_t key, struct span content);

/* The parent's side. */

struct cache_request {
    uint64_t action, kind, key;
};

struct cache_answer {
    uint64_t done, key;
};

struct cache {
    struct store *store;
    struct recording_key key;
    int directory, exchange;
    uint64_t limit_bytes; /* of the whole directory; the items that were used longest ago make room */
    bool has_other_heap;  /* than the recorded one, so that only the last reads apply */
    uint64_t variant;     /* 0, or what tells the items of a cut recording from those of its other windows */
    char prefix[64];
};

/* Creates the directory if it is missing. False if there can be no cache. */
bool cache_create(struct cache *cache, const char *directory, struct store *store, const struct recording_key *key,
                  uint64_t limit_bytes);
void cache_close(struct cache *cache);
struct cache_answer cache_serve(const struct cache *cache, struct cache_request request);
/* In the child: how it reaches its parent. */
void cache_connect(int exchange, bool (*ask)(struct cache_request request, struct cache_answer *answer));

/* Removes the items of one recording, or of all for NULL. Returns 0, or an errno if some may be left. */
int cache_remove(const char *directory, const struct recording_key *key);
