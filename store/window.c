/* Where a recording begins, and reading a checkpoint. */
#include "store/window.h"

const Checkpoint *window_start(const Summary *summary)
{
    return summary->is_cut && summary->n_checkpoints ? summary->checkpoints[0] : NULL;
}

uint64_t window_first_tick(const Summary *summary)
{
    return window_start(summary) ? window_start(summary)->tick : 0;
}

uint64_t window_first_millis(const Summary *summary)
{
    return window_start(summary) ? window_start(summary)->millis : 0;
}

struct chunk_source window_source(const Summary *summary)
{
    const Checkpoint *start = window_start(summary);
    struct chunk_source source = {.chunk_count = summary->chunks};
    if (start) {
        source.first = (struct event_position){start->chunk, start->offset, start->previous_tick};
        source.first_tick = start->tick;
        source.first_millis = start->millis;
    }
    return source;
}

bool window_is_sound(const Summary *summary)
{
    uint64_t first_chunk = window_source(summary).first.chunk, tick = 0;
    for (size_t i = 0; i < summary->n_checkpoints; tick = summary->checkpoints[i++]->tick) {
        const Checkpoint *each = summary->checkpoints[i];
        if (each->tick < tick || each->chunk < first_chunk || each->chunk >= summary->chunks ||
            each->first_piece < each->chunk || each->first_piece >= each->end_piece ||
            each->end_piece > summary->chunks || each->events_before >= summary->events ||
            each->collections_before > summary->collections)
            return false;
    }
    return !summary->is_cut || summary->n_checkpoints;
}

Summary window_from(const Summary *summary, uint64_t tick)
{
    Summary rest = *summary;
    for (size_t i = 0; i < summary->n_checkpoints && summary->checkpoints[i]->tick <= tick; i++) {
        rest.has_is_cut = rest.is_cut = true;
        rest.checkpoints = summary->checkpoints + i;
        rest.n_checkpoints = summary->n_checkpoints - i;
    }
    return rest;
}

bool piece_reader_next(struct piece_reader *reader, struct problem *problem)
{
    const Checkpoint *checkpoint = reader->checkpoint;
    reader->piece.length = 0;
    while (checkpoint->first_piece + reader->chunks_read < checkpoint->end_piece) {
        if (!chunk_open(&reader->chunk, reader->source, checkpoint->first_piece + reader->chunks_read++, true, problem))
            return false;
        if (!reader->chunk.events.length)
            return chunk_read_blob(&reader->chunk, 0, &reader->piece, problem);
    }
    return true;
}

void piece_reader_free(struct piece_reader *reader)
{
    chunk_close(&reader->chunk);
    buffer_free(&reader->piece);
}
