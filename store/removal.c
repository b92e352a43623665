/* Removing recordings. Blobs have no counts, which every recording would have to rewrite: a removal looks for their
 * other users instead. */
#include "store/catalog.h"

#include "base/buffer_items.h"
#include "store/disk.h"
#include "store/window.h"
#include "store/wiping.h"

#include <endian.h>
#include <string.h>

static struct span recording_of(const struct chunk_key *key)
{
    return (struct span){(const uint8_t *)key, sizeof(struct recording_key)};
}

/* Whether a row is of a recording's chunks before the one of this index. */
static bool is_before(struct span row_key, const struct chunk_key *end)
{
    return row_key.length >= sizeof(struct recording_key) &&
           memcmp(row_key.data, end, sizeof(struct recording_key)) == 0 &&
           (row_key.length != sizeof *end || memcmp(row_key.data, end, sizeof *end) < 0);
}

/* Takes them from `*rows`. False if that did not cover them. Spares those from `end` on, unless that is NULL. */
static bool delete_under(struct transaction *transaction, enum table table, struct span prefix,
                         const struct chunk_key *end, size_t *rows)
{
    bool was_all = true;
    for (struct scan scan = scan_begin(transaction, table, prefix); scan_next(&scan);)
        if (end && !is_before(scan.key, end)) {
            continue;
        } else if (*rows) {
            --*rows;
            scan_delete(&scan);
        } else {
            was_all = false;
        }
    return was_all;
}

/* Appends the ids of the blobs that no other chunks use. */
static void find_own_blobs(struct transaction *transaction, const struct chunk_key *end, struct buffer *own)
{
    LOCAL_BUFFER(candidates);
    struct blob_set unshared = {0};
    struct span ids;
    /* A damaged list is taken as it is: most of its ids are still right. */
    for (struct scan scan = scan_begin(transaction, TABLE_uses, recording_of(end)); scan_next(&scan);) {
        if (!is_before(scan.key, end))
            continue;
        scan_value(&scan, &ids);
        for (size_t i = 0; i < blob_id_count(ids); i++)
            if (blob_set_add(&unshared, blob_id_at(ids, i)))
                buffer_append(&candidates, blob_id_at(ids, i), sizeof(struct blob_id));
    }
    for (struct scan scan = scan_begin(transaction, TABLE_uses, (struct span){0}); scan_next(&scan);) {
        if (!unshared.count || is_before(scan.key, end))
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
static bool delete_own_blobs(struct transaction *transaction, const struct chunk_key *end, size_t *rows)
{
    LOCAL_BUFFER(own);
    find_own_blobs(transaction, end, &own);
    BUFFER_SORT(&own, struct blob_id, by_id);
    BUFFER_EACH (struct blob_id, id, &own)
        if (!delete_under(transaction, TABLE_blobs, KEY(*id), NULL, rows))
            return false;
    return true;
}

/* The lists of blobs outlast the blobs, so that the next step, or the next process, finds the rest. */
static bool delete_chunks(struct transaction *transaction, size_t rows, const void *subject)
{
    const struct chunk_key *end = subject;
    return delete_under(transaction, TABLE_chunks, recording_of(end), end, &rows) &&
           delete_own_blobs(transaction, end, &rows) &&
           delete_under(transaction, TABLE_uses, recording_of(end), end, &rows);
}

static bool delete_recording(struct transaction *transaction, size_t rows, const void *subject)
{
    const struct recording_key *key = subject;
    if (!delete_chunks(transaction, rows, &(struct chunk_key){*key, UINT64_MAX})) {
        catalog_hide(transaction, key);
        return false;
    }
    rows = SIZE_MAX;
    delete_under(transaction, TABLE_meta, KEY(*key), NULL, &rows);
    delete_under(transaction, TABLE_launches, KEY(*key), NULL, &rows);
    return delete_under(transaction, TABLE_summaries, KEY(*key), NULL, &rows);
}

bool store_remove(struct store *store, const struct recording_key *key, struct problem *problem)
{
    return disk_delete(store, delete_recording, key, problem);
}

static uint64_t used_bytes(struct store *store)
{
    struct problem ignored;
    struct transaction transaction = transaction_read(store, &ignored);
    uint64_t bytes = disk_used(&transaction).bytes;
    transaction_end(&transaction);
    return bytes;
}

/* The summary goes first, so that a kill in between leaves only chunks that nobody reads. */
bool store_cut(struct store *store, const struct recording_key *key, Summary *summary, uint64_t *freed_bytes,
               struct problem *problem)
{
    uint64_t before = used_bytes(store);
    struct transaction transaction = transaction_write(store, problem);
    if (!catalog_has(&transaction, key))
        transaction_fail(&transaction, "it has been removed from the store");
    transaction_put_message(&transaction, TABLE_summaries, KEY(*key), &summary->base);
    struct chunk_key end = {*key, htobe64(window_source(summary).first.chunk)};
    bool is_done = transaction_end(&transaction) && disk_delete(store, delete_chunks, &end, problem);
    uint64_t after = used_bytes(store);
    *freed_bytes = before > after ? before - after : 0;
    store->reusable_bytes += *freed_bytes;
    return is_done;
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
