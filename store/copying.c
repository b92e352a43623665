/* Reads and writes chunks and blobs as they are stored. */
#include "store/copying.h"

#include "store/catalog.h"
#include "store/check.h"
#include "store/disk.h"
#include "store/footprint.h"
#include "store/window.h"

#include <endian.h>
#include <inttypes.h>
#include <string.h>

/* False only if the store fails. */
static bool look_up(struct store *store, struct span id, struct recording_key *key, bool *found,
                    struct problem *problem)
{
    *found = false;
    if (id.length != sizeof key->id)
        return problem_set(problem, "a recording's id has %zu bytes, not %zu", sizeof key->id, id.length);
    *key = (struct recording_key){0};
    memcpy(key->id, id.data, id.length);
    struct transaction transaction = transaction_read(store, problem);
    for (struct catalog_scan each = catalog_scan(&transaction); catalog_next(&each);)
        if (!each.is_importing && memcmp(each.key.id, id.data, id.length) == 0) {
            *key = each.key;
            *found = true;
        }
    return transaction_end(&transaction);
}

bool copying_find(struct store *store, struct span id, struct recording_key *key, struct problem *problem)
{
    bool found;
    if (!look_up(store, id, key, &found, problem))
        return false;
    return found ||
           problem_set(problem, "there is no recording %s in the store %s", recording_id_text(key).text, store->path);
}

static enum lookup get_part(struct transaction *transaction, enum table table, const struct recording_key *key,
                            uint64_t index, struct span *value)
{
    struct chunk_key chunk_key = {*key, htobe64(index)};
    return transaction_get(transaction, table, KEY(chunk_key), value);
}

static struct span get_blob(struct transaction *transaction, const struct blob_id *id)
{
    struct span blob;
    if (transaction_get(transaction, TABLE_blobs, KEY(*id), &blob) != VALUE_INTACT)
        transaction_fail(transaction, "a blob that the recording needs is missing or damaged in the store %s",
                         transaction->store->path);
    return blob;
}

bool copying_read_chunks(struct store *store, const struct recording_key *key, uint64_t first, uint64_t end,
                         size_t budget, struct buffer *chunks, struct problem *problem)
{
    size_t total = 0;
    struct transaction transaction = transaction_read(store, problem);
    for (uint64_t index = first; index < end && !transaction.failed; index++) {
        struct span events, ids = {0};
        if (get_part(&transaction, TABLE_chunks, key, index, &events) != VALUE_INTACT ||
            get_part(&transaction, TABLE_uses, key, index, &ids) == VALUE_DAMAGED)
            transaction_fail(&transaction, "chunk %" PRIu64 " is missing or damaged in the store %s", index,
                             store->path);
        total += events.length + ids.length;
        for (size_t i = 0; i < blob_id_count(ids); i++)
            total += get_blob(&transaction, blob_id_at(ids, i)).length;
        if (index > first && total > budget)
            break;
        buffer_append_frame(chunks, events.data, events.length);
        buffer_append_frame(chunks, ids.data, ids.length);
    }
    return transaction_end(&transaction);
}

bool copying_read_blobs(struct store *store, struct span ids, size_t limit, struct buffer *blobs,
                        struct problem *problem)
{
    struct transaction transaction = transaction_read(store, problem);
    for (size_t i = 0; i < blob_id_count(ids) && !transaction.failed; i++) {
        struct span blob = get_blob(&transaction, blob_id_at(ids, i));
        buffer_append_frame(blobs, blob_id_at(ids, i), sizeof(struct blob_id));
        buffer_append_frame(blobs, blob.data, blob.length);
        if (blobs->length > limit)
            transaction_fail(&transaction, "one chunk's blobs are over the limit of %zu bytes", limit);
    }
    return transaction_end(&transaction);
}

static bool create_copy(struct store *store, struct recording_key *key, const char *name, const Launch *launch,
                        struct problem *problem)
{
    Summary empty = SUMMARY__INIT;
    empty.name = (char *)name;
    empty.state = SUMMARY__STATE__incomplete;
    if (!store_remove_abandoned(store, problem) || !store_create(store, key, &empty, launch, problem))
        return false;
    /* A server outlives the copy, which would seem to be running for as long. */
    store_stop_writing(store, key);
    return true;
}

bool copying_begin(struct store *store, struct span id, const char *name, const Launch *launch, uint64_t *chunk_count,
                   struct problem *problem)
{
    struct recording_key key;
    bool found;
    *chunk_count = 0;
    if (!look_up(store, id, &key, &found, problem))
        return false;
    if (!found)
        return create_copy(store, &key, name, launch, problem);

    struct recording copy = {0};
    bool loaded = store_load(store, &key, &copy, problem);
    *chunk_count = loaded ? copy.summary->chunks : 0;
    recording_free(&copy);
    if (!loaded)
        return false;
    struct span events;
    struct transaction transaction = transaction_read(store, problem);
    while (get_part(&transaction, TABLE_chunks, &key, *chunk_count, &events) == VALUE_INTACT)
        ++*chunk_count;
    return transaction_end(&transaction);
}

bool copying_list_missing(struct store *store, struct span ids, struct buffer *missing, struct problem *problem)
{
    struct span blob;
    struct transaction transaction = transaction_read(store, problem);
    for (size_t i = 0; i < blob_id_count(ids); i++)
        if (transaction_get(&transaction, TABLE_blobs, KEY(*blob_id_at(ids, i)), &blob) != VALUE_INTACT)
            buffer_append(missing, blob_id_at(ids, i), sizeof(struct blob_id));
    return transaction_end(&transaction);
}

static void put_blobs(struct transaction *transaction, struct span blobs)
{
    LOCAL_BUFFER(content);
    while (blobs.length && !transaction->failed) {
        struct span id, packed;
        if (span_take_frame(&blobs, &id) && span_take_frame(&blobs, &packed) && id.length == sizeof(struct blob_id) &&
            chunk_decompress(packed, &content) && check_blob(blob_id_at(id, 0), buffer_span(&content)))
            transaction_put(transaction, TABLE_blobs, id, packed);
        else
            transaction_fail(transaction, "a blob does not match its hash");
    }
}

/* Returns the index after the last. One that is there already stays as it is. */
static uint64_t put_chunks(struct transaction *transaction, const struct recording_key *key, uint64_t index,
                           uint64_t first_of_all, struct span chunks)
{
    struct span events, ids, stored;
    if (index != first_of_all && get_part(transaction, TABLE_chunks, key, index - 1, &stored) == VALUE_MISSING)
        transaction_fail(transaction, "chunk %" PRIu64 " came before the one that it follows", index);
    for (; chunks.length && !transaction->failed; index++) {
        if (!span_take_frame(&chunks, &events) || !span_take_frame(&chunks, &ids) ||
            ids.length % sizeof(struct blob_id)) {
            transaction_fail(transaction, "chunk %" PRIu64 " is malformed", index);
            break;
        }
        if (get_part(transaction, TABLE_chunks, key, index, &stored) == VALUE_INTACT)
            continue;
        for (size_t i = 0; i < blob_id_count(ids); i++)
            get_blob(transaction, blob_id_at(ids, i));
        struct chunk_key chunk_key = {*key, htobe64(index)};
        transaction_put(transaction, TABLE_chunks, KEY(chunk_key), events);
        if (ids.length)
            transaction_put(transaction, TABLE_uses, KEY(chunk_key), ids);
    }
    return index;
}

/* A copy that reaches back further than its original now does keeps its beginning. */
static void keep_beginning(Summary *summary, const Summary *own, struct buffer *checkpoints)
{
    for (size_t i = 0; i < own->n_checkpoints && own->checkpoints[i]->tick < window_first_tick(summary); i++)
        buffer_append(checkpoints, &own->checkpoints[i], sizeof(Checkpoint *));
    buffer_append(checkpoints, summary->checkpoints, summary->n_checkpoints * sizeof(Checkpoint *));
    summary->checkpoints = (Checkpoint **)checkpoints->data;
    summary->n_checkpoints = checkpoints->length / sizeof(Checkpoint *);
    summary->has_is_cut = summary->is_cut = own->is_cut;
}

static void put_summary(struct transaction *transaction, const struct recording_key *key, const Summary *summary,
                        const Summary *own, uint64_t chunk_count)
{
    Summary renamed = *summary;
    renamed.name = own->name;
    LOCAL_BUFFER(checkpoints);
    if (own->chunks && window_first_tick(own) < window_first_tick(summary))
        keep_beginning(&renamed, own, &checkpoints);
    struct span first;
    if (!window_is_sound(&renamed) || summary->chunks != chunk_count ||
        (chunk_count &&
         get_part(transaction, TABLE_chunks, key, window_source(&renamed).first.chunk, &first) == VALUE_MISSING) ||
        (summary->state != SUMMARY__STATE__complete && summary->state != SUMMARY__STATE__incomplete))
        transaction_fail(transaction, "the recording's summary does not fit its chunks");
    if (summary->chunks <= own->chunks)
        return;
    transaction_put_message(transaction, TABLE_summaries, KEY(*key), &renamed.base);
    if (summary->state == SUMMARY__STATE__complete)
        footprint_note(transaction, key);
}

bool copying_write(struct store *store, const struct recording_key *key, uint64_t first, uint64_t first_of_all,
                   struct span chunks, struct span blobs, const Summary *summary, struct problem *problem)
{
    struct span value;
    struct transaction transaction = transaction_write(store, problem);
    Summary *own = transaction_get(&transaction, TABLE_summaries, KEY(*key), &value) == VALUE_INTACT
                       ? summary__unpack(NULL, value.length, value.data)
                       : NULL;
    if (!own || own->state == SUMMARY__STATE__importing) {
        transaction_fail(&transaction, "the copy has been removed or damaged");
    } else if (own->chunks && own->chunks < first_of_all) {
        transaction_fail(
            &transaction,
            "the copy ends before what the recording has kept begins; remove the copy, or export the recording");
    } else if (own->state != SUMMARY__STATE__complete && !store_is_writing(store, key)) {
        struct disk_usage used_before = disk_used(&transaction);
        put_blobs(&transaction, blobs);
        uint64_t chunk_count = put_chunks(&transaction, key, first, first_of_all, chunks);
        if (summary)
            put_summary(&transaction, key, summary, own, chunk_count);
        disk_claim(&transaction, used_before);
    }
    summary__free_unpacked(own, NULL);
    return transaction_end(&transaction);
}

bool copying_keep_blob(struct store *store, struct span content, struct blob_id *id, struct problem *problem)
{
    LOCAL_BUFFER(packed);
    *id = blob_id_of(content);
    chunk_compress(content, &packed);
    struct transaction transaction = transaction_write(store, problem);
    struct disk_usage used_before = disk_used(&transaction);
    transaction_put(&transaction, TABLE_blobs, KEY(*id), buffer_span(&packed));
    disk_claim(&transaction, used_before);
    return transaction_end(&transaction);
}
