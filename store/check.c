/* Checks a recording's contents. */
#include "store/check.h"

#include <inttypes.h>
#include <string.h>

bool check_blob(const struct blob_id *id, struct span content)
{
    struct blob_id actual = blob_id_of(content);
    return content.length && memcmp(&actual, id, sizeof actual) == 0;
}

static bool check_blobs(const struct event_reader *reader, struct blob_set *sound_blobs, struct problem *problem)
{
    LOCAL_BUFFER(content);
    for (size_t i = 0; i < blob_id_count(reader->chunk.blob_ids); i++) {
        const struct blob_id *id = blob_id_at(reader->chunk.blob_ids, i);
        if (blob_set_has(sound_blobs, id))
            continue;
        if (!chunk_read_blob(&reader->chunk, i, &content, problem))
            return false;
        if (!check_blob(id, buffer_span(&content)))
            return problem_set(problem, "a blob of chunk %" PRIu64 " does not match its hash", reader->position.chunk);
        blob_set_add(sound_blobs, id);
    }
    return true;
}

bool check_events(struct store *store, const struct recording *recording, struct blob_set *sound_blobs,
                  struct problem *problem)
{
    struct stored_chunks chunks = store_chunks(store, recording);
    struct event_reader reader = {.source = &chunks.source, .with_blobs = sound_blobs != NULL};
    uint64_t count = 0;
    bool sound, has_ended = false;
    while ((sound = event_reader_next(&reader, problem)) && reader.event) {
        count++;
        has_ended = reader.event->kind_case == EVENT__KIND_END;
        if (sound_blobs && reader.position.offset == 0 && !(sound = check_blobs(&reader, sound_blobs, problem)))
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
