/* A recording's chunks and blobs: putting them into the store, and taking them out. */
#include "store/catalog.h"

#include "store/disk.h"
#include "store/footprint.h"
#include "store/window.h"

#include <endian.h>
#include <inttypes.h>

/* Asking and adding share a transaction, or a removal could come between them. */
static void put_new_blobs(struct transaction *transaction, const struct plain_chunk *chunk)
{
    LOCAL_BUFFER(compressed);
    struct span rest = buffer_span(&chunk->blobs), content, stored;
    for (size_t i = 0; span_take_frame(&rest, &content); i++) {
        const struct blob_id *id = blob_id_at(buffer_span(&chunk->blob_ids), i);
        /* A damaged blob is replaced, which also mends the older recordings that use it. */
        if (transaction_get(transaction, TABLE_blobs, KEY(*id), &stored) == VALUE_INTACT)
            continue;
        if (!content.length)
            transaction_fail(transaction, "a blob that the recording needs is missing");
        chunk_compress(content, &compressed);
        transaction_put(transaction, TABLE_blobs, KEY(*id), buffer_span(&compressed));
    }
}

bool store_append(struct store *store, const struct recording_key *key, const struct plain_chunk *chunk,
                  Summary *summary, uint64_t *room, struct problem *problem)
{
    LOCAL_BUFFER(events);
    if (chunk)
        chunk_compress(buffer_span(&chunk->events), &events);
    Summary updated = *summary;

    struct transaction transaction = transaction_write(store, problem);
    struct disk_usage used_before = disk_used(&transaction);
    if (!catalog_has(&transaction, key))
        transaction_fail(&transaction, "it has been removed from the store");
    if (chunk) {
        struct chunk_key chunk_key = {*key, htobe64(updated.chunks++)};
        transaction_put(&transaction, TABLE_chunks, KEY(chunk_key), buffer_span(&events));
        if (chunk->blob_ids.length)
            transaction_put(&transaction, TABLE_uses, KEY(chunk_key), buffer_span(&chunk->blob_ids));
        updated.bytes += events.length + chunk->blob_ids.length;
        put_new_blobs(&transaction, chunk);
    }
    struct disk_growth growth = disk_claim(&transaction, used_before);
    if (growth.added_bytes + 2 * growth.copied_bytes > *room)
        transaction_fail(&transaction, "it has reached its --max-size");
    if (updated.state == SUMMARY__STATE__complete)
        footprint_note(&transaction, key);
    transaction_put_message(&transaction, TABLE_summaries, KEY(*key), &updated.base);
    if (!transaction_end(&transaction))
        return false;
    *summary = updated;
    *room -= growth.added_bytes;
    return true;
}

static void add_to_parcel(struct transaction *transaction, struct buffer *parcel, uint64_t index, const char *part,
                          enum lookup lookup, struct span value)
{
    if (lookup != VALUE_INTACT)
        transaction_fail(transaction, "%s of chunk %" PRIu64 " is %s", part, index,
                         lookup == VALUE_MISSING ? "missing" : "damaged");
    else if (parcel->length + value.length > CHUNK_BYTES_LIMIT)
        transaction_fail(transaction, "chunk %" PRIu64 " is over the limit of %d bytes", index, CHUNK_BYTES_LIMIT);
    else
        buffer_append_frame(parcel, value.data, value.length);
}

static bool has_dropped(struct transaction *transaction, const struct recording_key *key, uint64_t index)
{
    struct span value;
    Summary *summary = transaction_get(transaction, TABLE_summaries, KEY(*key), &value) == VALUE_INTACT
                           ? summary__unpack(NULL, value.length, value.data)
                           : NULL;
    bool is_dropped = summary && index < window_source(summary).first.chunk;
    summary__free_unpacked(summary, NULL);
    return is_dropped;
}

static bool fetch(struct chunk_source *source, uint64_t index, bool with_blobs, struct buffer *parcel,
                  struct problem *problem)
{
    struct stored_chunks *self = (struct stored_chunks *)source;
    struct chunk_key key = {self->key, htobe64(index)};
    struct span events, ids, blob;
    parcel->length = 0;

    struct transaction transaction = transaction_read(self->store, problem);
    if (!catalog_has(&transaction, &self->key))
        transaction_fail(&transaction, "it has been removed from the store");
    enum lookup lookup = transaction_get(&transaction, TABLE_chunks, KEY(key), &events);
    if (lookup == VALUE_MISSING && has_dropped(&transaction, &self->key, index))
        transaction_fail(&transaction,
                         "the part that was being read has been dropped, since the program runs on and needs the room");
    add_to_parcel(&transaction, parcel, index, "the body", lookup, events);
    lookup = transaction_get(&transaction, TABLE_uses, KEY(key), &ids);
    add_to_parcel(&transaction, parcel, index, "the list of blobs", lookup == VALUE_MISSING ? VALUE_INTACT : lookup,
                  ids);
    for (size_t i = 0; with_blobs && !transaction.failed && i < blob_id_count(ids); i++) {
        lookup = transaction_get(&transaction, TABLE_blobs, KEY(*blob_id_at(ids, i)), &blob);
        add_to_parcel(&transaction, parcel, index, "a blob", lookup, blob);
    }
    /* A replay that was suspended here goes on. */
    return transaction_end(&transaction) ||
           (transaction.was_overtaken && fetch(source, index, with_blobs, parcel, problem));
}

struct stored_chunks store_chunks(struct store *store, const struct recording *recording)
{
    struct stored_chunks chunks = {window_source(recording->summary), store, recording->key};
    chunks.source.fetch = fetch;
    return chunks;
}
