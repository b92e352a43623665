/* Removing recordings. Blobs have no counts, which every recording would have to rewrite: a removal looks for their
 * other users instead. */
#include "store/catalog.h"

#include "store/space.h"

static void delete_all(struct transaction *transaction, enum table table, struct span prefix)
{
    for (struct scan scan = scan_begin(transaction, table, prefix); scan_next(&scan);)
        scan_delete(&scan);
}

static bool remove_once(struct store *store, const struct recording_key *key, struct problem *problem)
{
    LOCAL_BUFFER(candidates);
    struct blob_set unused = {0};
    struct span ids;
    struct transaction transaction = transaction_write(store, problem);
    /* A damaged list is taken as it is: most of its ids are still right. */
    for (struct scan scan = scan_begin(&transaction, TABLE_uses, KEY(*key)); scan_next(&scan);) {
        scan_value(&scan, &ids);
        for (size_t i = 0; i < blob_id_count(ids); i++)
            if (blob_set_add(&unused, blob_id_at(ids, i)))
                buffer_append(&candidates, blob_id_at(ids, i), sizeof(struct blob_id));
        scan_delete(&scan);
    }
    for (struct scan scan = scan_begin(&transaction, TABLE_uses, (struct span){0}); scan_next(&scan);) {
        if (!unused.count)
            continue;
        scan_value(&scan, &ids);
        for (size_t i = 0; i < blob_id_count(ids); i++)
            blob_set_remove(&unused, blob_id_at(ids, i));
    }
    ids = buffer_span(&candidates);
    for (size_t i = 0; i < blob_id_count(ids); i++)
        if (blob_set_has(&unused, blob_id_at(ids, i)))
            delete_all(&transaction, TABLE_blobs, KEY(*blob_id_at(ids, i)));
    blob_set_free(&unused);

    delete_all(&transaction, TABLE_chunks, KEY(*key));
    delete_all(&transaction, TABLE_launches, KEY(*key));
    delete_all(&transaction, TABLE_summaries, KEY(*key));
    return transaction_end(&transaction);
}

bool store_remove(struct store *store, const struct recording_key *key, struct problem *problem)
{
    if (!store_check_writable(store, problem))
        return false;
    if (remove_once(store, key, problem))
        return true;
    database_release_reserve(store);
    return remove_once(store, key, problem);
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
        if (is_abandoned(store, &keys[i]) && !store_remove(store, &keys[i], problem))
            return false;
    return true;
}
