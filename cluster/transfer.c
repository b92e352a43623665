/* For each batch: read chunks here, ask which of their blobs are missing there, read those, and deliver both. */
#include "cluster/transfer.h"

#include "cluster/waiting.h"

#include <sodium.h>
#include <stdio.h>

/* The recorder commits twice a second. */
static const double follow_seconds = 0.1;

/* Appends the id of each blob that the chunks use, once, and returns the number of chunks. */
static uint64_t list_blobs(struct span chunks, struct buffer *ids)
{
    struct blob_set listed = {0};
    uint64_t count = 0;
    for (struct span events, uses; span_take_frame(&chunks, &events) && span_take_frame(&chunks, &uses); count++)
        for (size_t i = 0; i < blob_id_count(uses); i++)
            if (blob_set_add(&listed, blob_id_at(uses, i)))
                buffer_append(ids, blob_id_at(uses, i), sizeof(struct blob_id));
    blob_set_free(&listed);
    return count;
}

static StoreReply *read_missing_blobs(struct transfer *transfer, struct span ids, struct problem *problem)
{
    LOCAL_REPLY(missing) = peer_ask(transfer->to, REQUEST(LIST_MISSING, list_missing, wire_bytes(ids)), problem);
    if (!missing)
        return NULL;
    transfer->blobs_sent += blob_id_count(wire_span(missing->frames));
    return peer_ask(transfer->from, REQUEST(READ_BLOBS, read_blobs, missing->frames), problem);
}

static bool copy_batch(struct transfer *transfer, const RecordingHeader *header, struct problem *problem)
{
    ChunkRange range = CHUNK_RANGE__INIT;
    range.id = header->id;
    range.first = transfer->chunks_there;
    range.end = transfer->chunk_count;
    LOCAL_REPLY(chunks) = peer_ask(transfer->from, REQUEST(READ_CHUNKS, read_chunks, &range), problem);
    if (!chunks)
        return false;
    LOCAL_BUFFER(ids);
    uint64_t count = list_blobs(wire_span(chunks->frames), &ids);
    if (count > range.end - range.first || (!count && range.first < range.end))
        return problem_set(problem, "other chunks came than were asked for");
    LOCAL_REPLY(blobs) = read_missing_blobs(transfer, buffer_span(&ids), problem);
    if (!blobs)
        return false;

    Delivery delivery = DELIVERY__INIT;
    delivery.id = header->id;
    delivery.first = range.first;
    delivery.chunks = chunks->frames;
    delivery.checksum = chunks->checksum;
    delivery.blobs = blobs->frames;
    delivery.summary = range.first + count == range.end ? header->summary : NULL;
    if (!peer_tell(transfer->to, REQUEST(DELIVER, deliver, &delivery), problem))
        return false;
    transfer->chunks_there += count;
    transfer->chunks_sent += count;
    transfer->bytes_sent += chunks->frames.len + blobs->frames.len;
    if (transfer->advanced)
        transfer->advanced(transfer);
    return true;
}

static bool copy_as_described(struct transfer *transfer, RecordingHeader *header, struct problem *problem)
{
    LOCAL_REPLY(copy) = peer_ask(transfer->to, REQUEST(BEGIN_COPY, begin_copy, header), problem);
    if (!copy)
        return false;
    transfer->chunk_count = header->summary->chunks;
    transfer->chunks_there = copy->count < transfer->chunk_count ? copy->count : transfer->chunk_count;
    /* Even with all the chunks there, their summary may not be. */
    do {
        if (!copy_batch(transfer, header, problem))
            return false;
    } while (transfer->chunks_there < transfer->chunk_count);
    return true;
}

bool transfer_run(struct transfer *transfer, const char *reference, struct problem *problem)
{
    struct recording_id_text id;
    for (bool is_first = true;; is_first = false) {
        LOCAL_REPLY(found) =
            peer_ask(transfer->from, REQUEST(FIND_RECORDING, find_recording, (char *)reference), problem);
        if (!found)
            return false;
        RecordingHeader *header = found->recording;
        if (!header || header->id.len != RECORDING_ID_BYTES)
            return problem_set(problem, "the answer does not describe a recording");
        snprintf(transfer->name, sizeof transfer->name, "%s", header->summary->name);
        if ((is_first || header->summary->chunks > transfer->chunk_count) &&
            !copy_as_described(transfer, header, problem))
            return false;
        if (!transfer->follows || !header->is_running || header->summary->state == SUMMARY__STATE__complete)
            return true;
        /* "last" may come to mean another. */
        reference = sodium_bin2hex(id.text, sizeof id.text, header->id.data, header->id.len);
        if (!waiting_sleep(follow_seconds, problem))
            return false;
    }
}
