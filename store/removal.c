/* Removing recordings. Blobs have no counts, which every recording would have to rewrite: a removal looks for their
 * other users instead. */
#include "store/catalog.h"

#include "base/buffer_items.h"
#include "store/disk.h"
#include "store/wiping.h"

#include <string.h>

/* Takes them from `*rows`. False if that did not cover them. */
static bool delete_under(struct transaction *transaction, enum table table, struct span prefix, size_t *rows)
{
    bool was_all = true;
    for (struct scan scan = scan_begin(transaction, table, prefix); scan_next(&scan);)
        if (*rows) {
            --*rows;
            scan_delete(&scan);
        } else {
            was_all = false;
        }
    return was_all;
}

/* Appends the ids of the blobs that no other recording uses. */
static void find_own_blobs(struct transaction *transaction, const struct recording_key *key, struct buffer *own)
{
    LOCAL_BUFFER(candidates);
    struct blob_set unshared = {0};
    struct span ids;
    /* A damaged list is taken as it is: most of its ids are still right. */
    for (struct scan scan = scan_begin(transaction, TABLE_uses, KEY(*key)); scan_next(&scan);) {
        scan_value(&scan, &ids);
        for (size_t i = 0; i < blob_id_count(ids); i++)
            if (blob_set_add(&unshared, blob_id_at(ids, i)))
                buffer_append(&candidates, blob_id_at(ids, i), sizeof(struct blob_id));
    }
    for (struct scan scan = scan_begin(transaction, TABLE_uses, (struct span){0}); scan_next(&scan);) {
        if (!unshared.count || (scan.key.length >= sizeof *key && memcmp(scan.key.data, key, sizeof *key) == 0))
            continue;
        scan_value(&scan, &ids);
        for (size_t i = 0; i < blob_id_count(ids); i++)
            blob_set_remove(&unshared, blob_id_at(ids, i));
    }
    BUFFER_EACH (struct blob_id, id, &candidates)
        if (blob_set_has(&unshared, id))
            buffer_append(own, id, sizeof *id);
    blob_set_free(&unshared);
}

static int by_id(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct blob_id));
}

/* In the table's order, since each page that a transaction changes takes a new one. */
static bool delete_own_blobs(struct transaction *transaction, const struct recording_key *key, size_t *rows)
{
    LOCAL_BUFFER(own);
    find_own_blobs(transaction, key, &own);
    BUFFER_SORT(&own, struct blob_id, by_id);
    BUFFER_EACH (struct blob_id, id, &own)
        if (!delete_under(transaction, TABLE_blobs, KEY(*id), rows))
            return false;
    return true;
}

/* The lists of blobs outlast the blobs, so that the next step, or the next process, finds the rest. */
static bool delete_recording(struct transaction *transaction, size_t rows, const void *subject)
{
    const struct recording_key *key = subject;
    if (!delete_under(transaction, TABLE_chunks, KEY(*key), &rows) || !delete_own_blobs(transaction, key, &rows) ||
        !delete_under(transaction, TABLE_uses, KEY(*key), &rows)) {
        catalog_hide(transaction, key);
        return false;
    }
    rows = SIZE_MAX;
    delete_under(transaction, TABLE_meta, KEY(*key), &rows);
    delete_under(transaction, TABLE_launches, KEY(*key), &rows);
    return delete_under(transaction, TABLE_summaries, KEY(*key), &rows);
}

bool store_remove(struct store *store, const struct recording_key *key, struct problem *problem)
{
    return disk_delete(store, delete_recording, key, problem);
}

bool store_discard(struct store *store, const struct recording_key *key, struct problem *problem)
{
    return store_remove(store, key, problem) && wipe_unused(store, &(struct wiped){0}, problem);
}

/* An import ends by changing its state and then lets go of its lock, so the state is read after the lock is tested. */
static bool is_abandoned(struct store *store, const struct recording_key *key)
{
    struct problem ignored;
    struct recording recording = {0};
    bool abandoned = !store_is_writing(store, key) && store_load(store, key, &recording, &ignored) &&
                     recording.summary->state == SUMMARY__STATE__importing;
    recording_free(&recording);
    return abandoned;
}

bool store_remove_abandoned(struct store *store, struct problem *problem)
{
    LOCAL_BUFFER(importing);
    struct transaction transaction = transaction_read(store, problem);
    for (struct catalog_scan each = catalog_scan(&transaction); catalog_next(&each);)
        if (each.is_importing)
            buffer_append(&importing, &each.key, sizeof each.key);
    if (!transaction_end(&transaction))
        return false;
    const struct recording_key *keys = (const struct recording_key *)importing.data;
    for (size_t i = 0; i < importing.length / sizeof *keys; i++)
        if (is_abandoned(store, &keys[i]) && !store_discard(store, &keys[i], problem))
            return false;
    return true;
}
