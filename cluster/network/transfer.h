/* Copies a recording from one peer to another. Only the chunks and blobs that the other lacks travel. */
#pragma once

#include "cluster/network/peer.h"

struct transfer {
    struct peer *from, *to;
    bool follows;         /* goes on for as long as the recording is being made */
    const char *new_name; /* of a copy that does not exist yet; NULL for the original's */
    /* Told after each batch; may be NULL. */
    void (*advanced)(const struct transfer *transfer);

    /* So far. */
    char name[RECORDING_NAME_LIMIT + 1];
    uint64_t chunks_there, chunk_count;
    uint64_t chunks_sent, blobs_sent, bytes_sent;
};

/* `reference` is a name, a prefix of an id, or "last". After a failure, doing it again goes on where it stopped. */
bool transfer_run(struct transfer *transfer, const char *reference, struct problem *problem);
