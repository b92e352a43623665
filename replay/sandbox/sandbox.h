/* Runs a replay, or an analysis that replays, in a confined child process.
 *
 * The child never has the store. It asks this process for chunks of the one recording, so a program that takes over the
 * machine can neither damage the store nor read the other recordings' events. */
#pragma once

#include "replay/snapshots/cache.h"
#include "store/store.h"

enum { SANDBOX_DESCRIPTOR_LIMIT = 4 };

struct sandbox {
    /* Runs in the child and returns its exit status. It may use memory, standard output, standard error and the
     * descriptors below, and nothing else: no file, no time zone, no exit(). It may leave by _exit. */
    int (*body)(struct chunk_source *source, void *context);
    void *context;
    int readable[SANDBOX_DESCRIPTOR_LIMIT], writable[SANDBOX_DESCRIPTOR_LIMIT];
    size_t readable_count, writable_count;
    uint32_t gc_threads;       /* see heap_workers_wanted; 0 for none */
    const struct cache *cache; /* or NULL */
};

/* False if the child crashed, broke its confinement or could not be started. Call it before starting any thread. */
bool sandbox_run(struct store *store, const struct recording *recording, const struct sandbox *sandbox, int *status,
                 struct problem *problem);
