/* The disk space of a store.
 *
 * Writers stop short of the disk's last bytes, the *reserve*, which are for other programs. Those may fill the disk all
 * the same, and LMDB needs room even to delete; so the store also holds a small file, the *ballast*, to give up then.
 */
#pragma once

#include "store/database.h"

/* Whether this many more bytes leave the reserve on the disk of an open file or directory. */
bool disk_has_room(int descriptor, uint64_t bytes);

/* Whether anything can be added: the store is writable, and its disk is not down to the reserve. */
bool disk_check_room(const struct store *store, struct problem *problem);

/* What the disk has above its reserve. */
uint64_t disk_spare_bytes(const struct store *store);

/* Of all tables, with the transaction's changes so far. */
struct disk_usage {
    uint64_t bytes, tree_bytes, rows; /* the trees lack the values that have pages of their own */
};

struct disk_usage disk_used(struct transaction *transaction);

/* LMDB changes a page by copying it. The old one stays in the file, and is free two commits later. */
struct disk_growth {
    uint64_t added_bytes, copied_bytes; /* the second is an estimate */
};

/* What the transaction has added since `before`. Fails it if that does not leave the reserve. */
struct disk_growth disk_claim(struct transaction *transaction, struct disk_usage before);

/* If there is room for it. */
void disk_fill_ballast(struct store *store);

/* Deletes about `rows` rows at most, and says whether that was all. Each call that is committed must make progress. */
typedef bool deletion(struct transaction *transaction, size_t rows, const void *subject);
/* In one transaction if the disk has room for that, and else in several, of which each makes room for the next. */
bool disk_delete(struct store *store, deletion *delete_some, const void *subject, struct problem *problem);

/* Both wipe what was deleted, and give its space back to the file system, even on a full disk. Afterwards the store can
 * only be closed. The first also shortens the file if that is cheap; the second whenever there is room for a copy, and
 * it refuses while another process uses the store. */
bool disk_give_back(struct store *store, struct problem *problem);
bool disk_compact(struct store *store, uint64_t *before_bytes, uint64_t *after_bytes, struct problem *problem);
