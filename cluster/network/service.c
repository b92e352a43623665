/* One case for each request of protocol.proto. */
#include "cluster/network/service.h"

#include "store/copying.h"
#include "store/sweeps.h"

#include <xxhash.h>

/* Large enough that commits cost little, and small enough to cross a slow link within a client's patience. */
enum { BATCH_BYTES = 4 << 20 };

/* A reply and what it points to. */
struct answer {
    StoreReply reply;
    RecordingHeader header;
    struct recording recording;
    struct buffer frames;
};

static bool find_recording(struct store *store, const char *reference, struct answer *answer, struct problem *problem)
{
    struct recording *recording = &answer->recording;
    struct recording_key key;
    if (!store_find(store, reference, &key, problem))
        return false;
    /* Asked first, so that a recording that is said to have stopped is described as it stays. */
    answer->header.is_running = store_is_writing(store, &key);
    if (!store_load(store, &key, recording, problem))
        return false;
    answer->header.id = (ProtobufCBinaryData){sizeof recording->key.id, recording->key.id};
    answer->header.summary = recording->summary;
    answer->header.launch = recording->launch;
    answer->reply.recording = &answer->header;
    return true;
}

static bool read_chunks(struct store *store, const ChunkRange *range, struct answer *answer, struct problem *problem)
{
    struct recording_key key;
    if (!copying_find(store, wire_span(range->id), &key, problem) ||
        !copying_read_chunks(store, &key, range->first, range->end, BATCH_BYTES, &answer->frames, problem))
        return false;
    answer->reply.has_checksum = true;
    answer->reply.checksum = XXH3_64bits(answer->frames.data, answer->frames.length);
    return true;
}

static bool deliver(struct store *store, const Delivery *delivery, struct problem *problem)
{
    if (XXH3_64bits(delivery->chunks.data, delivery->chunks.len) != delivery->checksum)
        return problem_set(problem, "the chunks do not match their checksum");
    struct recording_key key;
    return copying_find(store, wire_span(delivery->id), &key, problem) &&
           copying_write(store, &key, delivery->first, delivery->first_of_all, wire_span(delivery->chunks),
                         wire_span(delivery->blobs), delivery->summary, problem);
}

static bool are_cells(ProtobufCBinaryData ids, size_t most, struct problem *problem)
{
    return (ids.len && ids.len % sizeof(struct blob_id) == 0 && blob_id_count(wire_span(ids)) <= most) ||
           problem_set(problem, "the request must name from 1 to %zu cells", most);
}

static bool perform(struct store *store, const StoreRequest *request, struct answer *answer, struct problem *problem)
{
    switch (request->kind_case) {
    case STORE_REQUEST__KIND_HELLO:
        return true;
    case STORE_REQUEST__KIND_FIND_RECORDING:
        return find_recording(store, request->find_recording, answer, problem);
    case STORE_REQUEST__KIND_READ_CHUNKS:
        return read_chunks(store, request->read_chunks, answer, problem);
    case STORE_REQUEST__KIND_READ_BLOBS:
        return copying_read_blobs(store, wire_span(request->read_blobs), MESSAGE_BYTES_LIMIT - BATCH_BYTES,
                                  &answer->frames, problem);
    case STORE_REQUEST__KIND_BEGIN_COPY:
        answer->reply.has_count = true;
        return copying_begin(store, wire_span(request->begin_copy->id), request->begin_copy->summary->name,
                             request->begin_copy->launch, &answer->reply.count, problem);
    case STORE_REQUEST__KIND_LIST_MISSING:
        return copying_list_missing(store, wire_span(request->list_missing), &answer->frames, problem);
    case STORE_REQUEST__KIND_DELIVER:
        return deliver(store, request->deliver, problem);
    case STORE_REQUEST__KIND_PUT_SWEEP:
        return sweeps_put(store, request->put_sweep, problem);
    case STORE_REQUEST__KIND_FIND_SWEEP:
        return (answer->reply.sweep = sweeps_find(store, request->find_sweep, problem)) != NULL;
    case STORE_REQUEST__KIND_PUT_RESULT:
        return are_cells(request->put_result->cell, 1, problem) &&
               sweeps_put_result(store, blob_id_at(wire_span(request->put_result->cell), 0),
                                 wire_span(request->put_result->report), problem);
    case STORE_REQUEST__KIND_GET_RESULTS:
        return are_cells(request->get_results, CELLS_PER_REQUEST, problem) &&
               sweeps_get_results(store, wire_span(request->get_results), &answer->frames, problem);
    case STORE_REQUEST__KIND_FORGET_RESULTS:
        return are_cells(request->forget_results, CELLS_PER_REQUEST, problem) &&
               sweeps_forget_results(store, wire_span(request->forget_results), problem);
    default:
        return problem_set(problem, "the request is of no kind that this release knows");
    }
}

void service_refuse(const char *reason, struct buffer *frame)
{
    StoreReply reply = STORE_REPLY__INIT;
    reply.refusal = (char *)reason;
    wire_pack(&reply.base, frame);
}

void service_answer(struct store *store, const StoreRequest *request, struct buffer *frame)
{
    struct answer answer = {.reply = STORE_REPLY__INIT, .header = RECORDING_HEADER__INIT};
    struct problem problem;
    bool done = perform(store, request, &answer, &problem);
    answer.reply.has_frames = answer.frames.length > 0;
    answer.reply.frames = wire_bytes(buffer_span(&answer.frames));
    if (done)
        wire_pack(&answer.reply.base, frame);
    if (!done || frame->length > MESSAGE_BYTES_LIMIT)
        service_refuse(done ? "the answer is over the limit of 32 MiB for a message" : problem.text, frame);
    sweep__free_unpacked(answer.reply.sweep, NULL);
    recording_free(&answer.recording);
    buffer_free(&answer.frames);
}
