/* For each batch: read chunks here, ask which of their blobs are missing there, read those, and deliver both.
 *
 * While one batch is delivered, a second thread reads the next one's blobs, and the chunks of the one after that. So
 * both sides work at once, and neither peer is ever used by two threads. */
#include "cluster/network/transfer.h"

#include "base/waiting.h"
#include "store/window.h"

#include <pthread.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

/* The recorder commits twice a second. */
static const double follow_seconds = 0.1;

struct chunk_range {
    uint64_t first, end;
    StoreReply *chunks; /* NULL for no batch */
    struct buffer ids;  /* of the blobs that the chunks use, unless the batch before does too */
    struct blob_set used;
    StoreReply *missing, *blobs;
};

struct pipeline {
    struct transfer *transfer;
    const RecordingHeader *header;
    struct chunk_range ready, asked, ahead; /* has its blobs; knows which are missing; has only its chunks */
    bool has_read;
    struct problem reading_problem;
};

static void batch_free(struct chunk_range *batch)
{
    peer_free_reply(&batch->chunks);
    peer_free_reply(&batch->missing);
    peer_free_reply(&batch->blobs);
    buffer_free(&batch->ids);
    blob_set_free(&batch->used);
}

static bool read_chunks(struct pipeline *pipeline, uint64_t first, struct problem *problem)
{
    ChunkRange range = CHUNK_RANGE__INIT;
    range.id = pipeline->header->id;
    range.first = first;
    range.end = pipeline->header->summary->chunks;
    struct chunk_range *batch = &pipeline->ahead;
    *batch = (struct chunk_range){
        first, first, .chunks = peer_ask(pipeline->transfer->from, REQUEST(READ_CHUNKS, read_chunks, &range), problem)};
    if (!batch->chunks)
        return false;
    struct span rest = wire_span(batch->chunks->frames), events, uses;
    for (; span_take_frame(&rest, &events) && span_take_frame(&rest, &uses); batch->end++)
        for (size_t i = 0; i < blob_id_count(uses); i++) {
            const struct blob_id *id = blob_id_at(uses, i);
            if (blob_set_add(&batch->used, id) && !blob_set_has(&pipeline->asked.used, id))
                buffer_append(&batch->ids, id, sizeof *id);
        }
    return (batch->end - first <= range.end - first && (batch->end > first || first == range.end)) ||
           problem_set(problem, "other chunks came than were asked for");
}

static void *read_ahead(void *argument)
{
    struct pipeline *pipeline = argument;
    struct chunk_range *asked = &pipeline->asked;
    struct problem *problem = &pipeline->reading_problem;
    asked->blobs = peer_ask(pipeline->transfer->from, REQUEST(READ_BLOBS, read_blobs, asked->missing->frames), problem);
    pipeline->has_read =
        asked->blobs && (asked->end == pipeline->header->summary->chunks || read_chunks(pipeline, asked->end, problem));
    return NULL;
}

static bool deliver(struct pipeline *pipeline, struct problem *problem)
{
    struct transfer *transfer = pipeline->transfer;
    const struct chunk_range *batch = &pipeline->ready;
    Delivery delivery = DELIVERY__INIT;
    delivery.id = pipeline->header->id;
    delivery.first = batch->first;
    delivery.first_of_all = window_source(pipeline->header->summary).first.chunk;
    delivery.has_first_of_all = delivery.first_of_all != 0;
    delivery.chunks = batch->chunks->frames;
    delivery.checksum = batch->chunks->checksum;
    delivery.blobs = batch->blobs->frames;
    delivery.summary = batch->end == transfer->chunk_count ? pipeline->header->summary : NULL;
    if (!peer_tell(transfer->to, REQUEST(DELIVER, deliver, &delivery), problem))
        return false;
    transfer->chunks_there = batch->end;
    transfer->chunks_sent += batch->end - batch->first;
    transfer->blobs_sent += blob_id_count(wire_span(batch->missing->frames));
    transfer->bytes_sent += delivery.chunks.len + delivery.blobs.len;
    if (transfer->advanced)
        transfer->advanced(transfer);
    return true;
}

/* Moves each batch on by one place. */
static bool advance(struct pipeline *pipeline, struct problem *problem)
{
    batch_free(&pipeline->ready);
    pipeline->ready = pipeline->asked;
    pipeline->asked = pipeline->ahead;
    pipeline->ahead = (struct chunk_range){0};
    if (!pipeline->asked.chunks)
        return deliver(pipeline, problem);
    ProtobufCBinaryData ids = wire_bytes(buffer_span(&pipeline->asked.ids));
    if (!(pipeline->asked.missing =
              peer_ask(pipeline->transfer->to, REQUEST(LIST_MISSING, list_missing, ids), problem)))
        return false;
    pthread_t reader;
    bool overlaps = pipeline->ready.chunks && pthread_create(&reader, NULL, read_ahead, pipeline) == 0;
    bool delivered = !pipeline->ready.chunks || deliver(pipeline, problem);
    if (overlaps)
        pthread_join(reader, NULL);
    else if (delivered)
        read_ahead(pipeline);
    return delivered && (pipeline->has_read || problem_set(problem, "%s", pipeline->reading_problem.text));
}

static bool copy_as_described(struct transfer *transfer, RecordingHeader *header, struct problem *problem)
{
    LOCAL_REPLY(copy) = peer_ask(transfer->to, REQUEST(BEGIN_COPY, begin_copy, header), problem);
    if (!copy)
        return false;
    transfer->chunk_count = header->summary->chunks;
    transfer->chunks_there = MIN(MAX(copy->count, window_source(header->summary).first.chunk), transfer->chunk_count);
    /* Even with all the chunks there, their summary may not be; an empty batch then carries it. */
    struct pipeline pipeline = {transfer, .header = header};
    bool sound = read_chunks(&pipeline, transfer->chunks_there, problem);
    while (sound && (pipeline.ahead.chunks || pipeline.asked.chunks))
        sound = advance(&pipeline, problem);
    batch_free(&pipeline.ready);
    batch_free(&pipeline.asked);
    batch_free(&pipeline.ahead);
    return sound;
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
        if (transfer->new_name) {
            free(header->summary->name);
            header->summary->name = problem_require_memory(strdup(transfer->new_name));
        }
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
