/* The new pieces follow the original's chunks. A cut leaves the others their numbers, but takes out all that is older:
 * the first chunk's earlier events and their blobs, and the pieces of earlier checkpoints. */
#include "store/amended.h"

#include "base/buffer_items.h"
#include "store/window.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum note_kind { PIECE, END, TAKEN_BACK };

/* In the file; a piece's compressed bytes follow it. */
struct note {
    uint64_t kind, plain_length, packed_length, tick;
    struct event_position position;
};

struct piece_place {
    uint64_t offset, length;
};

bool amendment_write_piece(int file, struct span piece)
{
    LOCAL_BUFFER(packed);
    chunk_compress(piece, &packed);
    struct note note = {PIECE, piece.length, packed.length, .tick = 0};
    return descriptor_write_all(file, &note, sizeof note) && descriptor_write_all(file, packed.data, packed.length);
}

bool amendment_write_end(int file, const Checkpoint *checkpoint)
{
    struct note note = {.kind = TAKEN_BACK};
    if (checkpoint)
        note = (struct note){END, .tick = checkpoint->tick,
                             .position = {checkpoint->chunk, checkpoint->offset, checkpoint->previous_tick}};
    return descriptor_write_all(file, &note, sizeof note);
}

static uint64_t piece_count(const struct amended *self)
{
    return self->pieces.length / sizeof(struct piece_place);
}

static void read_notes(struct amended *self)
{
    uint64_t stored = self->stored.source.chunk_count, at = 0;
    Checkpoint next = CHECKPOINT__INIT;
    next.first_piece = stored;
    for (struct note note; pread(self->file, &note, sizeof note, (off_t)at) == sizeof note;) {
        at += sizeof note;
        if (note.kind == PIECE && note.packed_length <= EVENT_BYTES_LIMIT) {
            buffer_append(&self->pieces, &(struct piece_place){at, note.packed_length}, sizeof(struct piece_place));
            at += note.packed_length;
            next.bytes += note.plain_length;
            continue;
        }
        if (note.kind == END) {
            next.tick = note.tick;
            next.chunk = note.position.chunk;
            next.offset = note.position.offset;
            next.previous_tick = note.position.previous_tick;
            next.end_piece = stored + piece_count(self);
            buffer_append(&self->added, &next, sizeof next);
            next.first_piece = next.end_piece;
        }
        self->pieces.length = (next.first_piece - stored) * sizeof(struct piece_place);
        next.bytes = 0;
    }
    self->pieces.length = (next.first_piece - stored) * sizeof(struct piece_place);
}

/* Fills in what came before each new checkpoint. Its time is that of the last event that has one. */
static bool count_events(struct amended *self, const Summary *original, struct problem *problem)
{
    Checkpoint *next = (Checkpoint *)self->added.data, *end = next + self->added.length / sizeof *next;
    if (next == end)
        return true;
    Summary rest = window_from(original, next->tick);
    struct stored_chunks chunks = store_chunks(self->stored.store, &(struct recording){self->stored.key, &rest, NULL});
    Checkpoint so_far = window_start(&rest) ? *window_start(&rest) : (Checkpoint)CHECKPOINT__INIT;
    struct event_reader reader = {.source = &chunks.source};
    bool is_sound = true;
    while (next < end && (is_sound = event_reader_next(&reader, problem)) && reader.event) {
        for (; next < end && next->chunk == reader.position.chunk && next->offset == reader.position.offset; next++) {
            next->millis = so_far.millis;
            next->events_before = so_far.events_before;
            next->collections_before = so_far.collections_before;
        }
        const Event *event = reader.event;
        so_far.events_before++;
        so_far.collections_before += event->kind_case == EVENT__KIND_GC;
        if (event->kind_case == EVENT__KIND_WAKE || event->kind_case == EVENT__KIND_CHECK)
            so_far.millis = event->wake->millis;
    }
    event_reader_free(&reader);
    return is_sound && (next == end || problem_set(problem, "a checkpoint is at no event of the recording"));
}

static int by_tick(const void *a, const void *b)
{
    uint64_t first = (*(Checkpoint *const *)a)->tick, second = (*(Checkpoint *const *)b)->tick;
    return (first > second) - (first < second);
}

static bool is_piece_of_any(const Summary *summary, uint64_t index)
{
    for (size_t i = 0; i < summary->n_checkpoints; i++)
        if (index >= summary->checkpoints[i]->first_piece && index < summary->checkpoints[i]->end_piece)
            return true;
    return false;
}

static void make_parcel(struct buffer *parcel, struct span events, struct span blob_ids)
{
    LOCAL_BUFFER(packed);
    chunk_compress(events, &packed);
    parcel->length = 0;
    buffer_append_frame(parcel, packed.data, packed.length);
    buffer_append_frame(parcel, blob_ids.data, blob_ids.length);
}

static bool fetch_piece(struct amended *self, uint64_t number, struct buffer *parcel, struct problem *problem)
{
    const struct piece_place *place = (const struct piece_place *)self->pieces.data + number;
    LOCAL_BUFFER(packed);
    LOCAL_BUFFER(plain);
    if (pread(self->file, buffer_extend(&packed, place->length), place->length, (off_t)place->offset) !=
            (ssize_t)place->length ||
        !chunk_decompress(buffer_span(&packed), &plain) || !plain.length)
        return problem_set(problem, "a piece of a new checkpoint cannot be read");
    struct blob_id id = blob_id_of(buffer_span(&plain));
    make_parcel(parcel, (struct span){0}, (struct span){(const uint8_t *)&id, sizeof id});
    buffer_append_frame(parcel, packed.data, packed.length);
    return true;
}

/* Events name blobs by their places, and in rising order. */
static bool count_earlier_blobs(struct amended *self, uint64_t index, size_t *count, struct problem *problem)
{
    struct event_reader reader = {.source = &self->stored.source};
    bool is_sound = event_reader_seek(&reader, (struct event_position){index, self->cut_offset, 0}, problem);
    *count = blob_id_count(reader.chunk.blob_ids);
    for (; is_sound && reader.event && reader.position.chunk == index; is_sound = event_reader_next(&reader, problem))
        if (reader.event->kind_case == EVENT__KIND_WORLD && reader.event->world->has_blob &&
            reader.event->world->blob < *count)
            *count = reader.event->world->blob;
    event_reader_free(&reader);
    return is_sound;
}

static bool fetch_first(struct amended *self, const struct open_chunk *chunk, uint64_t index, struct buffer *parcel,
                        struct problem *problem)
{
    static const struct span filler = {(const uint8_t *)"", 1};
    size_t earlier;
    if (!count_earlier_blobs(self, index, &earlier, problem))
        return false;
    LOCAL_BUFFER(ids);
    LOCAL_BUFFER(packed_filler);
    chunk_compress(filler, &packed_filler);
    struct blob_id filler_id = blob_id_of(filler);
    for (size_t i = 0; i < blob_id_count(chunk->blob_ids); i++)
        buffer_append(&ids, i < earlier ? &filler_id : blob_id_at(chunk->blob_ids, i), sizeof filler_id);
    make_parcel(parcel, (struct span){chunk->events.data + self->cut_offset, chunk->events.length - self->cut_offset},
                buffer_span(&ids));
    const struct span *blobs = (const struct span *)chunk->blob_spans.data;
    for (size_t i = 0; i < chunk->blob_spans.length / sizeof *blobs; i++) {
        struct span blob = i < earlier ? buffer_span(&packed_filler) : blobs[i];
        buffer_append_frame(parcel, blob.data, blob.length);
    }
    return true;
}

static bool fetch(struct chunk_source *source, uint64_t index, bool with_blobs, struct buffer *parcel,
                  struct problem *problem)
{
    struct amended *self = (struct amended *)source;
    struct chunk_source *stored = &self->stored.source;
    if (index >= stored->chunk_count)
        return fetch_piece(self, index - stored->chunk_count, parcel, problem);
    struct open_chunk chunk = {0};
    bool is_sound = chunk_open(&chunk, stored, index, with_blobs, problem);
    parcel->length = 0;
    if (is_sound && index == source->first.chunk && self->cut_offset)
        is_sound = fetch_first(self, &chunk, index, parcel, problem);
    else if (is_sound && !chunk.events.length && !is_piece_of_any(&self->summary, index))
        make_parcel(parcel, (struct span){0}, (struct span){0});
    else if (is_sound)
        buffer_append(parcel, chunk.parcel.data, chunk.parcel.length);
    chunk_close(&chunk);
    return is_sound;
}

/* Gives each checkpoint in the first chunk its place in what is left of that. */
static void trim_first_chunk(struct amended *self)
{
    const Checkpoint *start = window_start(&self->summary);
    self->cut_offset = start ? start->offset : 0;
    for (size_t i = 0; start && i < self->summary.n_checkpoints && self->summary.checkpoints[i]->chunk == start->chunk;
         i++)
        self->summary.checkpoints[i]->offset -= self->cut_offset;
}

bool amended_open(struct amended *amended, struct store *store, const struct recording *original, int file, bool is_cut,
                  uint64_t tick, struct problem *problem)
{
    *amended = (struct amended){.stored = store_chunks(store, original), .summary = *original->summary, .file = file};
    amended->recording = (struct recording){original->key, &amended->summary, original->launch};
    read_notes(amended);
    if (!count_events(amended, original->summary, problem))
        return false;
    for (size_t i = 0; i < original->summary->n_checkpoints; i++)
        buffer_append(&amended->added, original->summary->checkpoints[i], sizeof(Checkpoint));
    BUFFER_EACH (Checkpoint, each, &amended->added)
        buffer_append(&amended->checkpoints, &each, sizeof(Checkpoint *));
    BUFFER_SORT(&amended->checkpoints, Checkpoint *, by_tick);
    Summary *summary = &amended->summary;
    summary->checkpoints = (Checkpoint **)amended->checkpoints.data;
    summary->n_checkpoints = amended->checkpoints.length / sizeof(Checkpoint *);
    summary->chunks += piece_count(amended);
    if (!window_is_sound(summary))
        return problem_set(problem, "a new checkpoint lies outside the recording");
    if (is_cut)
        *summary = window_from(summary, tick);
    if (is_cut && summary->is_cut) {
        randombytes_buf(amended->recording.key.id, sizeof original->key.id);
        trim_first_chunk(amended);
    }
    amended->source = window_source(summary);
    amended->source.fetch = fetch;
    return true;
}

void amended_free(struct amended *amended)
{
    buffer_free(&amended->pieces);
    buffer_free(&amended->added);
    buffer_free(&amended->checkpoints);
}

bool amended_store(struct amended *amended, struct problem *problem)
{
    struct stored_chunks *stored = &amended->stored;
    struct recording now = {0};
    bool is_stored =
        store_load(stored->store, &stored->key, &now, problem) &&
        ((!store_is_writing(stored->store, &stored->key) && now.summary->chunks == stored->source.chunk_count) ||
         problem_set(problem, "it is still being recorded"));
    struct open_chunk chunk = {0};
    struct plain_chunk plain = {0};
    LOCAL_BUFFER(piece);
    uint64_t room = UINT64_MAX;
    for (uint64_t index = stored->source.chunk_count; is_stored && index < amended->source.chunk_count; index++) {
        plain.blob_ids.length = plain.blobs.length = 0;
        is_stored =
            chunk_open(&chunk, &amended->source, index, true, problem) && chunk_read_blob(&chunk, 0, &piece, problem);
        buffer_append(&plain.blob_ids, chunk.blob_ids.data, is_stored ? chunk.blob_ids.length : 0);
        buffer_append_frame(&plain.blobs, piece.data, piece.length);
        is_stored = is_stored && store_append(stored->store, &stored->key, &plain, now.summary, &room, problem);
    }
    amended->summary.bytes = is_stored ? now.summary->bytes : 0;
    is_stored = is_stored && store_append(stored->store, &stored->key, NULL, &amended->summary, &room, problem);
    plain_chunk_free(&plain);
    chunk_close(&chunk);
    recording_free(&now);
    return is_stored;
}
