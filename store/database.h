/* The store's own view of LMDB: tables of checksummed values, and transactions that remember their first failure. */
#pragma once

#include "store/store.h"

#include <lmdb.h>
#include <pthread.h>

/* name; the comment gives its key and its value */
#define TABLES(X)                                                            \
    X(meta)      /* "format": STORE_FORMAT, as four bytes; and see below */  \
    X(summaries) /* struct recording_key: Summary */                         \
    X(launches)  /* struct recording_key: Launch */                          \
    X(chunks)    /* struct chunk_key: its events, compressed */              \
    X(uses)      /* struct chunk_key: the ids of its blobs, if it has any */ \
    X(sweeps)    /* its name: Sweep */                                       \
    X(results)   /* the hash of a Cell: Measurement */                       \
    X(blobs)     /* struct blob_id: its content, compressed */

/* `meta` may also have, as eight bytes each, "deletion": the last commit that deleted rows; and for a struct
 * recording_key: its footprint. */

#define TABLE_ENUMERATOR(name) TABLE_##name,
enum table { TABLES(TABLE_ENUMERATOR) TABLE_COUNT };
#undef TABLE_ENUMERATOR

struct chunk_key {
    struct recording_key recording;
    uint64_t big_endian_index;
};

#define KEY(object) ((struct span){(const uint8_t *)&(object), sizeof(object)})

struct store {
    char *path;
    int directory;
    int presence, lmdb_locks; /* see store/locks.h */
    bool uses_lmdb_locks;
    const char *why_read_only; /* NULL if it is not */
    MDB_env *environment;
    MDB_dbi tables[TABLE_COUNT];
    /* What has been read through LMDB's map since its pages were last given back. */
    uintptr_t read_low, read_high;
    size_t read_bytes;
    uint64_t reusable_bytes; /* that this process has freed in the file, and not filled again */
    bool was_full;           /* the last claim did not leave the reserve */
    bool has_written;        /* since `environment` was opened */
    uint64_t last_deletion;  /* that its last write saw */
};

/* Runs `body` in a thread that has the store to itself, in a table of descriptors of its own: whatever native code
 * closes, replaces or writes to elsewhere in the process, it is not the store's. The thread also has standard error.
 * Its locks go when it ends, and joining it opens the store anew. */
bool database_start_thread(struct store *store, pthread_t *thread, void *(*body)(void *argument), void *argument,
                           struct problem *problem);
void database_join_thread(struct store *store, pthread_t thread);

/* Opens `environment` anew, and keeps the locks. */
void database_renew(struct store *store);

/* Takes a lock, F_RDLCK or F_WRLCK, on a byte of `presence`, without waiting. */
bool database_lock(struct store *store, uint64_t byte, short type);
bool database_is_locked(struct store *store, uint64_t byte);

/* Once it has failed, every call on it does nothing, and transaction_end undoes it. */
struct transaction {
    struct store *store;
    struct problem *problem;
    MDB_txn *handle;
    bool writing, failed;
    /* A reader's: see store/locks.h. One that failed because it was overtaken can be tried again. */
    uint64_t commit, lease_start_millis;
    bool was_overtaken;
};

struct transaction transaction_read(struct store *store, struct problem *problem);
struct transaction transaction_write(struct store *store, struct problem *problem);
/* Tells every process's next write to forget what it has in memory of the rows that this one deletes. */
void transaction_note_deletion(struct transaction *transaction);
/* Commits it unless it has failed. Values that it returned are void. */
bool transaction_end(struct transaction *transaction);
void transaction_fail(struct transaction *transaction, const char *format, ...) __attribute__((format(printf, 2, 3)));

enum lookup { VALUE_INTACT, VALUE_DAMAGED, VALUE_MISSING };

/* `value` is valid until the transaction changes or ends. It is empty if missing. */
enum lookup transaction_get(struct transaction *transaction, enum table table, struct span key, struct span *value);
void transaction_put(struct transaction *transaction, enum table table, struct span key, struct span value);
void transaction_put_message(struct transaction *transaction, enum table table, struct span key,
                             const ProtobufCMessage *message);

/* for (struct scan scan = scan_begin(...); scan_next(&scan);) visits, in order, the keys that start with a prefix. */
struct scan {
    struct span key;

    struct transaction *transaction;
    MDB_cursor *cursor;
    struct span prefix;
    MDB_val sealed;
    bool started;
};

struct scan scan_begin(struct transaction *transaction, enum table table, struct span prefix);
/* The scan must be taken to its end. */
bool scan_next(struct scan *scan);
enum lookup scan_value(struct scan *scan, struct span *value);
void scan_delete(struct scan *scan);
