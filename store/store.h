/* The store: a directory of recordings that any number of processes may use at once.
 *
 * Caveats: open a store only once in a process, use it from one thread at a time, and fork only with store_fork. A
 * damaged file can crash LMDB; store_is_being_read tells a signal handler when that is the likely cause.
 *
 * A function that returns false or NULL has said why in `problem`, and has changed nothing. */
#pragma once

#include "store/chunk.h"
#include "store/recording.pb-c.h"

#include <sys/stat.h>
#include <sys/types.h>

/* Of the store's tables and of an export. */
enum { STORE_FORMAT = 1 };

enum { RECORDING_ID_BYTES = 8, RECORDING_NAME_LIMIT = 200 };

struct store;

/* Creates the directory and the store in it if they are missing, for their owner alone. One that cannot be written
 * to, or not safely, is opened for reading. */
struct store *store_open(const char *path, struct problem *problem);
bool store_exists(const char *path);
bool store_check_writable(const struct store *store, struct problem *problem);
/* Of the file that recordings are written to. */
bool store_stat_data(const struct store *store, struct stat *status);
/* Gives a new file or directory in the store to those who may write to the store, as far as this user can. What root or
 * a group's member leaves there is then not beyond the others' reach. */
void store_share(const struct store *store, int descriptor);
/* Whether writing over this file would destroy a store or its key. */
bool store_owns_file(const char *path);
void store_close(struct store *store);

/* As fork(). The child has no part of the store, neither a descriptor nor a mapping, unless it calls store_reopen. If
 * either fails, the store can only be closed. */
pid_t store_fork(struct store *store, struct problem *problem);
bool store_reopen(struct store *store, struct problem *problem);

/* Whether the calling thread is inside LMDB or reading what it returned. */
bool store_is_being_read(void);

struct recording_key {
    uint64_t big_endian_number; /* orders the recordings of one store by their arrival */
    uint8_t id[RECORDING_ID_BYTES];
};

struct recording_id_text {
    char text[2 * RECORDING_ID_BYTES + 1];
};

struct recording_id_text recording_id_text(const struct recording_key *key);

/* A recording as it was at one commit. All zero is none. */
struct recording {
    struct recording_key key;
    Summary *summary;
    Launch *launch;
};

void recording_free(struct recording *recording);

/* Appends each recording's struct recording_key to `keys`, the oldest first. */
bool store_list(struct store *store, struct buffer *keys, struct problem *problem);
/* The recording that a user means by a name, a prefix of an id, or "last". */
bool store_find(struct store *store, const char *reference, struct recording_key *key, struct problem *problem);
/* If only the launch is damaged, the summary is loaded all the same. Call recording_free either way. */
bool store_load(struct store *store, const struct recording_key *key, struct recording *recording,
                struct problem *problem);
/* Until the store is closed, its recorder drops nothing of it unless the disk is full. Call it before store_load. */
void store_hold(struct store *store, const struct recording_key *key);
/* Whether it is still in the store; true if that cannot be told. */
bool store_has(struct store *store, const struct recording_key *key);
/* Whether the process that created it still has the store open. */
bool store_is_writing(struct store *store, const struct recording_key *key);
/* Makes that false, for a creator that has finished and lives on. */
void store_stop_writing(struct store *store, const struct recording_key *key);

/* Whether store_create would take this name now. */
bool store_check_new_name(struct store *store, const char *name, struct problem *problem);
bool store_is_valid_name(const char *name);
/* Adds a recording with no chunks. `key->id` is given; the rest of `key` is filled in. The name must be new. */
bool store_create(struct store *store, struct recording_key *key, const Summary *summary, const Launch *launch,
                  struct problem *problem);

/* In one transaction: adds `chunk`, unless it is NULL, with those of its blobs that the store lacks; counts it in
 * `summary`; and replaces the recording's summary. What that adds is taken from `*room`, which must cover it. */
bool store_append(struct store *store, const struct recording_key *key, const struct plain_chunk *chunk,
                  Summary *summary, uint64_t *room, struct problem *problem);

/* Replaces the recording's summary with one that is cut later, and deletes the chunks before that. */
bool store_cut(struct store *store, const struct recording_key *key, Summary *summary, uint64_t *freed_bytes,
               struct problem *problem);

/* The chunks of a recording, straight from the store. */
struct stored_chunks {
    struct chunk_source source;
    struct store *store;
    struct recording_key key;
};

struct stored_chunks store_chunks(struct store *store, const struct recording *recording);

/* Removes a recording, even a damaged one, and the blobs that no other uses. On a full disk a failure may leave it
 * hidden and half removed. Its bytes stay in the file until disk_give_back. */
bool store_remove(struct store *store, const struct recording_key *key, struct problem *problem);
/* Also wipes them, for a process that goes on using the store. */
bool store_discard(struct store *store, const struct recording_key *key, struct problem *problem);
/* Discards what killed imports and removals left behind. */
bool store_remove_abandoned(struct store *store, struct problem *problem);
