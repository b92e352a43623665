/* Writing and importing exports.
 *
 * The frames are the id, the Summary and the Launch, and then for each chunk that it has the three parts of a struct
 * plain_chunk. Nothing in them is compressed, so that the file's one stream finds what the blobs have in common. */
#include "store/export.h"

#include "base/packed_file.h"
#include "store/check.h"
#include "store/window.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>

static const struct packed_format export_format = {"reprise recording\n", "an export", STORE_FORMAT, 6};

static bool write_chunk(struct packed_writer *file, const struct open_chunk *chunk, struct blob_set *written,
                        struct problem *problem)
{
    LOCAL_BUFFER(blobs);
    LOCAL_BUFFER(content);
    for (size_t i = 0; i < blob_id_count(chunk->blob_ids); i++) {
        content.length = 0;
        if (blob_set_add(written, blob_id_at(chunk->blob_ids, i)) && !chunk_read_blob(chunk, i, &content, problem))
            return false;
        buffer_append_frame(&blobs, content.data, content.length);
    }
    packed_write(file, chunk->events.data, chunk->events.length);
    packed_write(file, chunk->blob_ids.data, chunk->blob_ids.length);
    packed_write(file, blobs.data, blobs.length);
    return true;
}

bool export_write(struct chunk_source *source, const struct recording *recording, int descriptor, const char *file_name,
                  struct problem *problem)
{
    struct packed_writer *file = packed_writer_open(descriptor, file_name, &export_format);
    packed_write(file, recording->key.id, sizeof recording->key.id);
    packed_write_message(file, &recording->summary->base);
    packed_write_message(file, &recording->launch->base);

    struct open_chunk chunk = {0};
    struct blob_set written = {0};
    bool whole = true;
    for (uint64_t i = source->first.chunk; whole && i < source->chunk_count; i++)
        whole = chunk_open(&chunk, source, i, true, problem) && write_chunk(file, &chunk, &written, problem);
    blob_set_free(&written);
    chunk_close(&chunk);

    struct problem closing;
    bool closed = packed_writer_close(file, &closing);
    if (!whole)
        return problem_set(problem, "cannot export \"%s\": %s", recording->summary->name, problem->text);
    return closed || problem_set(problem, "%s", closing.text);
}

struct import {
    struct store *store;
    struct packed_reader *file;
    struct recording declared;
    Summary stored;
    struct blob_set blobs_read;
    bool is_created;
};

static bool read_description(struct import *import)
{
    struct recording *declared = &import->declared;
    if (!packed_read_fixed(import->file, declared->key.id, sizeof declared->key.id) ||
        !(declared->summary = packed_read_message(import->file, &summary__descriptor)) ||
        !(declared->launch = packed_read_message(import->file, &launch__descriptor)))
        return false;
    if (!window_is_sound(declared->summary))
        return packed_reject(import->file, "its checkpoints do not lie within it");
    Summary__State state = declared->summary->state;
    return state == SUMMARY__STATE__complete || state == SUMMARY__STATE__incomplete ||
           packed_reject(import->file, "its state is unknown");
}

/* A blob must have the content that its id promises, and the file must bring each blob that it uses. */
static bool check_blobs(struct import *import, const struct plain_chunk *chunk)
{
    struct span ids = buffer_span(&chunk->blob_ids), rest = buffer_span(&chunk->blobs), content;
    for (size_t i = 0; i < blob_id_count(ids); i++) {
        if (!span_take_frame(&rest, &content))
            return packed_reject(import->file, "a blob is missing");
        bool is_new = blob_set_add(&import->blobs_read, blob_id_at(ids, i));
        if ((is_new || content.length) && !check_blob(blob_id_at(ids, i), content))
            return packed_reject(import->file, "a blob does not match its hash");
    }
    return (!rest.length && ids.length % sizeof(struct blob_id) == 0) ||
           packed_reject(import->file, "a list of blobs has the wrong length");
}

static bool read_chunk(struct import *import, struct plain_chunk *chunk)
{
    size_t limit = CHUNK_BYTES_LIMIT;
    return packed_read(import->file, &chunk->events, limit) &&
           packed_read(import->file, &chunk->blob_ids, limit -= chunk->events.length) &&
           packed_read(import->file, &chunk->blobs, limit - chunk->blob_ids.length) && check_blobs(import, chunk);
}

/* Creates the hidden recording, unless the store has this one already. */
static bool make_room(struct import *import, const char *new_name, struct problem *problem)
{
    struct recording_key *key = &import->declared.key;
    import->stored = *import->declared.summary;
    if (new_name) {
        randombytes_buf(key->id, sizeof key->id);
        import->stored.name = (char *)new_name;
    }
    struct recording_key found;
    if (store_find(import->store, recording_id_text(key).text, &found, problem) &&
        memcmp(found.id, key->id, sizeof key->id) == 0) {
        struct recording existing = {0};
        *key = found;
        bool covers = store_load(import->store, key, &existing, problem) &&
                      existing.summary->chunks >= import->stored.chunks &&
                      window_first_tick(existing.summary) <= window_first_tick(&import->stored);
        recording_free(&existing);
        return covers ||
               problem_set(problem, "the store has a shorter copy of recording %s; remove it, or give a --name",
                           recording_id_text(key).text);
    }
    import->stored.state = SUMMARY__STATE__importing;
    import->stored.chunks = window_source(&import->stored).first.chunk;
    import->stored.bytes = 0;
    import->is_created = store_remove_abandoned(import->store, problem) &&
                         store_create(import->store, key, &import->stored, import->declared.launch, problem);
    return import->is_created;
}

static bool append(struct import *import, const struct plain_chunk *chunk, struct problem *problem)
{
    uint64_t room = UINT64_MAX;
    return store_append(import->store, &import->declared.key, chunk, &import->stored, &room, problem);
}

enum { READ_AHEAD_BYTES = 256 << 10 }; /* a smaller chunk is stored sooner than a thread starts */

struct chunk_reading {
    struct import *import;
    struct plain_chunk chunk;
    bool is_sound;
};

static void *read_ahead(void *reading)
{
    struct chunk_reading *self = reading;
    self->is_sound = read_chunk(self->import, &self->chunk);
    return NULL;
}

/* False only if the store fails; what is wrong with the file is kept for packed_reader_close. Unpacking and checking a
 * chunk take as long as storing it, so a thread does that for the next one meanwhile. */
static bool copy_chunks(struct import *import, struct problem *problem)
{
    const Summary *summary = import->declared.summary;
    uint64_t index = window_source(summary).first.chunk;
    struct chunk_reading readings[2] = {{.import = import}, {.import = import}};
    bool stored = true;
    if (index < summary->chunks)
        read_ahead(&readings[index % 2]);
    for (; stored && index < summary->chunks && readings[index % 2].is_sound; index++) {
        struct chunk_reading *next = index + 1 < summary->chunks ? &readings[(index + 1) % 2] : NULL;
        pthread_t thread;
        bool is_large = readings[index % 2].chunk.blobs.length >= READ_AHEAD_BYTES;
        bool has_thread = next && is_large && pthread_create(&thread, NULL, read_ahead, next) == 0;
        stored = !import->is_created || append(import, &readings[index % 2].chunk, problem);
        if (has_thread)
            pthread_join(thread, NULL);
        else if (next)
            read_ahead(next);
    }
    plain_chunk_free(&readings[0].chunk);
    plain_chunk_free(&readings[1].chunk);
    return stored;
}

static bool publish(struct import *import, const char *file_name, struct problem *problem)
{
    import->stored.state = import->declared.summary->state;
    struct recording stored = {import->declared.key, &import->stored, import->declared.launch};
    if (!check_events(import->store, &stored, NULL, problem))
        return problem_set(problem, "%s is damaged: %s", file_name, problem->text);
    return append(import, NULL, problem);
}

bool export_import(struct store *store, int descriptor, const char *file_name, const char *new_name,
                   struct recording_key *key, struct problem *problem)
{
    struct import import = {.store = store, .file = packed_reader_open(descriptor, file_name, &export_format)};
    struct problem ignored;
    bool is_described = read_description(&import);
    /* The file is read to its end even if it is refused, since the cause may be damage to its name or its id. */
    bool has_room = is_described && make_room(&import, new_name, problem);
    bool is_copied = !is_described || copy_chunks(&import, problem);
    bool done = packed_reader_close(import.file, is_copied ? problem : &ignored) && is_copied && has_room;
    if (import.is_created) {
        done = done && publish(&import, file_name, problem);
        /* If this fails too, the remains stay hidden until store_remove_abandoned finds them. */
        if (!done)
            store_discard(store, &import.declared.key, &ignored);
    }
    *key = import.declared.key;
    blob_set_free(&import.blobs_read);
    recording_free(&import.declared);
    return done;
}
