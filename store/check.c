/* Checks a recording's contents. */
#include "store/check.h"
#include "store/window.h"

#include <inttypes.h>
#include <string.h>

bool check_blob(const struct blob_id *id, struct span content)
{
    struct blob_id actual = blob_id_of(content);
    return content.length && memcmp(&actual, id, sizeof actual) == 0;
}

static bool check_blobs(const struct open_chunk *chunk, uint64_t index, struct blob_set *sound_blobs,
                        struct problem *problem)
{
    LOCAL_BUFFER(content);
    for (size_t i = 0; i < blob_id_count(chunk->blob_ids); i++) {
        const struct blob_id *id = blob_id_at(chunk->blob_ids, i);
        if (blob_set_has(sound_blobs, id))
            continue;
        if (!chunk_read_blob(chunk, i, &content, problem))
            return false;
        if (!check_blob(id, buffer_span(&content)))
            return problem_set(problem, "a blob of chunk %" PRIu64 " does not match its hash", index);
        blob_set_add(sound_blobs, id);
    }
    return true;
}

static bool check_pieces(struct chunk_source *source, const Checkpoint *checkpoint, struct blob_set *sound_blobs,
                         struct problem *problem)
{
    struct piece_reader reader = {source, .checkpoint = checkpoint};
    uint64_t bytes = 0;
    bool sound;
    while ((sound = piece_reader_next(&reader, problem)) && reader.piece.length) {
        bytes += reader.piece.length;
        if (!(sound =
                  check_blobs(&reader.chunk, checkpoint->first_piece + reader.chunks_read - 1, sound_blobs, problem)))
            break;
    }
    piece_reader_free(&reader);
    return sound && (bytes == checkpoint->bytes ||
                     problem_set(problem, "the checkpoint at tick %" PRIu64 " has the wrong length", checkpoint->tick));
}

bool check_events(struct store *store, const struct recording *recording, struct blob_set *sound_blobs,
                  struct problem *problem)
{
    struct stored_chunks chunks = store_chunks(store, recording);
    struct event_reader reader = {.source = &chunks.source, .with_blobs = sound_blobs != NULL};
    const Summary *summary = recording->summary;
    if (!window_is_sound(summary))
        return problem_set(problem, "its checkpoints do not lie within it");
    for (size_t i = 0; sound_blobs && i < summary->n_checkpoints; i++)
        if (!check_pieces(&chunks.source, summary->checkpoints[i], sound_blobs, problem))
            return false;
    uint64_t count = window_start(summary) ? window_start(summary)->events_before : 0, checked_chunk = UINT64_MAX;
    bool sound, has_ended = false;
    while ((sound = event_reader_next(&reader, problem)) && reader.event) {
        count++;
        has_ended = reader.event->kind_case == EVENT__KIND_END;
        if (sound_blobs && reader.position.chunk != checked_chunk &&
            !(sound = check_blobs(&reader.chunk, checked_chunk = reader.position.chunk, sound_blobs, problem)))
            break;
    }
    event_reader_free(&reader);
    if (!sound)
        return false;
    if (count != recording->summary->events)
        return problem_set(problem, "it has %" PRIu64 " events instead of %" PRIu64, count, recording->summary->events);
    if (has_ended != (recording->summary->state == SUMMARY__STATE__complete))
        return problem_set(problem, "its summary and its last event disagree on whether it is complete");
    return true;
}
