/* Compressing chunks, opening parcels and decoding events. */
#include "store/chunk.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

/* Negative levels leave out the entropy coder, which would cost a recording more than all else together. */
enum { COMPRESSION_LEVEL = -1 };

void plain_chunk_free(struct plain_chunk *chunk)
{
    buffer_free(&chunk->events);
    buffer_free(&chunk->blob_ids);
    buffer_free(&chunk->blobs);
}

void chunk_compress(struct span plain, struct buffer *into)
{
    static ZSTD_CCtx *context;
    if (!context)
        context = problem_require_memory(ZSTD_createCCtx());
    size_t bound = ZSTD_compressBound(plain.length);
    into->length = 0;
    size_t length =
        ZSTD_compressCCtx(context, buffer_extend(into, bound), bound, plain.data, plain.length, COMPRESSION_LEVEL);
    /* With room for the worst case, memory is all that it can lack. */
    problem_require_memory(ZSTD_isError(length) ? NULL : into->data);
    into->length = length;
}

bool chunk_decompress(struct span packed, struct buffer *into)
{
    static ZSTD_DCtx *context;
    if (!context)
        context = problem_require_memory(ZSTD_createDCtx());
    /* Its two error values are above the limit too. */
    unsigned long long length = ZSTD_getFrameContentSize(packed.data, packed.length);
    if (length > CHUNK_BYTES_LIMIT)
        return false;
    into->length = 0;
    return ZSTD_decompressDCtx(context, buffer_extend(into, length), length, packed.data, packed.length) == length;
}

bool chunk_open(struct open_chunk *chunk, struct chunk_source *source, uint64_t index, bool with_blobs,
                struct problem *problem)
{
    chunk->blob_spans.length = 0;
    if (!source->fetch(source, index, with_blobs, &chunk->parcel, problem))
        return false;
    struct span rest = buffer_span(&chunk->parcel), events, blob;
    if (!span_take_frame(&rest, &events) || !span_take_frame(&rest, &chunk->blob_ids) ||
        !chunk_decompress(events, &chunk->events))
        return problem_set(problem, "chunk %" PRIu64 " cannot be unpacked", index);
    while (span_take_frame(&rest, &blob))
        buffer_append(&chunk->blob_spans, &blob, sizeof blob);
    return true;
}

bool chunk_read_blob(const struct open_chunk *chunk, size_t index, struct buffer *into, struct problem *problem)
{
    const struct span *blobs = (const struct span *)chunk->blob_spans.data;
    if (index >= chunk->blob_spans.length / sizeof *blobs || !chunk_decompress(blobs[index], into))
        return problem_set(problem, "blob %zu of a chunk cannot be unpacked", index);
    return true;
}

void chunk_close(struct open_chunk *chunk)
{
    buffer_free(&chunk->parcel);
    buffer_free(&chunk->events);
    buffer_free(&chunk->blob_spans);
}

static void *scratch_allocate(void *context, size_t size)
{
    struct event_reader *reader = context;
    if (size >= sizeof reader->scratch - reader->scratch_used)
        return allowance_allocate(&reader->allowance, size);
    void *block = reader->scratch + reader->scratch_used;
    reader->scratch_used += (size + 15) & ~(size_t)15;
    return block;
}

static void scratch_free(void *context, void *block)
{
    struct event_reader *reader = context;
    if ((uintptr_t)block - (uintptr_t)reader->scratch >= sizeof reader->scratch)
        free(block);
}

static void drop_event(struct event_reader *reader)
{
    if (reader->event != &reader->decoded.event)
        event__free_unpacked(reader->event, &(ProtobufCAllocator){scratch_allocate, scratch_free, reader});
    reader->event = NULL;
    reader->scratch_used = 0;
    reader->allowance = CHUNK_BYTES_LIMIT;
}

static bool decode_event(struct event_reader *reader, uint64_t previous_tick, struct problem *problem)
{
    uint64_t offset = reader->chunk.events.length - reader->unread.length;
    reader->position = (struct event_position){reader->next_chunk - 1, offset, previous_tick};
    struct span frame;
    Event *event = NULL;
    if (span_take_frame(&reader->unread, &frame))
        event = event_decode(frame, &reader->decoded)
                    ? &reader->decoded.event
                    : event__unpack(&(ProtobufCAllocator){scratch_allocate, scratch_free, reader}, frame.length,
                                    frame.data);
    reader->event = event;

    const char *fault = NULL;
    if (!event)
        fault = reader->allowance ? "cannot be decoded" : "is over the size limit";
    else if (event->kind_case == EVENT__KIND__NOT_SET)
        fault = "is of a kind that this release does not know";
    else if (__builtin_add_overflow(event->tick, previous_tick, &event->tick) || event->tick >= INT64_MAX)
        fault = "has an impossible tick";
    else if (event->kind_case == EVENT__KIND_WORLD && event->world->has_blob &&
             event->world->blob >= blob_id_count(reader->chunk.blob_ids))
        fault = "refers to a blob that is missing";
    if (!fault)
        return true;
    drop_event(reader);
    return problem_set(problem, "the event at byte %" PRIu64 " of chunk %" PRIu64 " %s", offset, reader->position.chunk,
                       fault);
}

static bool open_next_chunk(struct event_reader *reader, struct problem *problem)
{
    if (!chunk_open(&reader->chunk, reader->source, reader->next_chunk++, reader->with_blobs, problem))
        return false;
    reader->unread = buffer_span(&reader->chunk.events);
    return true;
}

bool event_reader_next(struct event_reader *reader, struct problem *problem)
{
    if (!reader->next_chunk && reader->source->first_tick)
        return event_reader_seek(reader, reader->source->first, problem);
    uint64_t previous_tick = reader->event && reader->unread.length ? reader->event->tick : 0;
    drop_event(reader);
    while (!reader->unread.length) {
        if (reader->next_chunk >= reader->source->chunk_count)
            return true;
        if (!open_next_chunk(reader, problem))
            return false;
    }
    return decode_event(reader, previous_tick, problem);
}

bool event_reader_seek(struct event_reader *reader, struct event_position position, struct problem *problem)
{
    drop_event(reader);
    reader->next_chunk = position.chunk;
    if (!open_next_chunk(reader, problem))
        return false;
    if (position.offset >= reader->unread.length)
        return problem_set(problem, "chunk %" PRIu64 " has no event at byte %" PRIu64, position.chunk, position.offset);
    reader->unread.data += position.offset;
    reader->unread.length -= position.offset;
    return decode_event(reader, position.previous_tick, problem);
}

void event_reader_free(struct event_reader *reader)
{
    drop_event(reader);
    chunk_close(&reader->chunk);
}
