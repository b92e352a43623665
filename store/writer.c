/* The recorder fills one chunk while the committing thread stores the other. */
#include "store/writer.h"

#include "base/host_clock.h"
#include "store/database.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/user.h>
#include <time.h>

enum {
    COMMIT_BYTES = 1 << 20,  /* a chunk this large is committed at once */
    BACKLOG_BYTES = 4 << 20, /* and the recorder waits rather than let it grow beyond this */
    COMMIT_INTERVAL_NANOS = 500 * 1000 * 1000,
};

struct write_batch {
    struct plain_chunk chunk;
    uint32_t blob_count;
    uint64_t last_tick;
    Summary summary;
};

struct writer {
    /* The committing thread's. */
    struct store *store;
    struct recording_key key;
    uint64_t room, chunks, bytes;
    struct write_batch committing;

    pthread_t thread;
    void (*stopped)(const char *reason);

    pthread_mutex_t lock; /* covers the rest */
    pthread_cond_t filled, emptied;
    struct write_batch filling;
    bool is_finishing, has_stopped;
};

/* However short a blob is, storing it rewrites a page. */
static size_t batch_bytes(const struct write_batch *batch)
{
    return batch->chunk.events.length + MAX(batch->chunk.blobs.length, batch->blob_count * PAGE_SIZE);
}

/* With the lock held. */
static void stop(struct writer *writer, const char *reason)
{
    if (!writer->has_stopped)
        writer->stopped(reason);
    writer->has_stopped = true;
    pthread_cond_signal(&writer->emptied);
}

static bool commit(struct writer *writer, struct problem *problem)
{
    struct write_batch *batch = &writer->committing;
    struct plain_chunk *chunk = &batch->chunk;
    for (struct span rest = buffer_span(&chunk->blobs), content; span_take_frame(&rest, &content);) {
        struct blob_id id = blob_id_of(content);
        buffer_append(&chunk->blob_ids, &id, sizeof id);
    }
    batch->summary.chunks = writer->chunks;
    batch->summary.bytes = writer->bytes;
    bool stored = store_append(writer->store, &writer->key, chunk, &batch->summary, &writer->room, problem);
    writer->chunks = batch->summary.chunks;
    writer->bytes = batch->summary.bytes;

    chunk->events.length = chunk->blob_ids.length = chunk->blobs.length = 0;
    *batch = (struct write_batch){.chunk = *chunk};
    return stored;
}

static void *commit_until_finished(void *argument)
{
    struct writer *writer = argument;
    struct timespec deadline = host_clock_after(CLOCK_MONOTONIC, COMMIT_INTERVAL_NANOS);
    pthread_mutex_lock(&writer->lock);
    while (!writer->is_finishing || batch_bytes(&writer->filling)) {
        if (!writer->is_finishing && batch_bytes(&writer->filling) < COMMIT_BYTES &&
            pthread_cond_clockwait(&writer->filled, &writer->lock, CLOCK_MONOTONIC, &deadline) == 0)
            continue;
        deadline = host_clock_after(CLOCK_MONOTONIC, COMMIT_INTERVAL_NANOS);
        if (!batch_bytes(&writer->filling))
            continue;
        struct write_batch empty = writer->committing;
        writer->committing = writer->filling;
        writer->filling = empty;
        pthread_cond_signal(&writer->emptied);
        pthread_mutex_unlock(&writer->lock);

        struct problem problem;
        bool stored = commit(writer, &problem);
        pthread_mutex_lock(&writer->lock);
        if (!stored) {
            stop(writer, problem.text);
            break;
        }
    }
    pthread_mutex_unlock(&writer->lock);
    return NULL;
}

struct writer *writer_start(struct store *store, const struct recording_key *key, uint64_t max_bytes,
                            void (*stopped)(const char *reason), struct problem *problem)
{
    struct writer *writer = problem_require_memory(malloc(sizeof *writer));
    *writer = (struct writer){.store = store,
                              .key = *key,
                              .room = max_bytes,
                              .stopped = stopped,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .filled = PTHREAD_COND_INITIALIZER,
                              .emptied = PTHREAD_COND_INITIALIZER};
    /* Signals are the program's, but for those that report a fault of this thread. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = database_start_thread(store, &writer->thread, commit_until_finished, writer, problem);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        return writer;
    free(writer);
    return NULL;
}

static void add_to_batch(struct write_batch *batch, const Event *event, bool share_output)
{
    Event stored = *event;
    WorldEvent world;
    stored.tick -= batch->last_tick;
    batch->last_tick = event->tick;
    if (share_output) {
        world = *event->world;
        buffer_append_frame(&batch->chunk.blobs, world.output.data, world.output.len);
        world.has_output = false;
        world.has_blob = true;
        world.blob = batch->blob_count++;
        stored.world = &world;
    }
    event_encode(&batch->chunk.events, &stored);
}

static const char *refusal(const struct write_batch *batch, const Event *event)
{
    if (event->tick < batch->last_tick)
        return "internal error: the machine's clock went back";
    if (event->kind_case == EVENT__KIND_WORLD && event->world->output.len > EVENT_BYTES_LIMIT)
        return "one input is over the limit of 256 MiB";
    return NULL;
}

void writer_append(struct writer *writer, const Event *event, bool share_output, const Summary *summary)
{
    struct write_batch *batch = &writer->filling;
    pthread_mutex_lock(&writer->lock);
    while (batch_bytes(batch) >= BACKLOG_BYTES && !writer->has_stopped)
        pthread_cond_wait(&writer->emptied, &writer->lock);
    const char *reason = refusal(batch, event);
    if (reason)
        stop(writer, reason);
    if (!writer->has_stopped) {
        add_to_batch(batch, event, share_output);
        batch->summary = *summary;
    }
    bool is_due = batch_bytes(batch) >= COMMIT_BYTES;
    pthread_mutex_unlock(&writer->lock);
    if (is_due)
        pthread_cond_signal(&writer->filled);
}

bool writer_finish(struct writer *writer)
{
    pthread_mutex_lock(&writer->lock);
    writer->is_finishing = true;
    pthread_mutex_unlock(&writer->lock);
    pthread_cond_signal(&writer->filled);
    database_join_thread(writer->store, writer->thread);

    bool whole = !writer->has_stopped;
    plain_chunk_free(&writer->filling.chunk);
    plain_chunk_free(&writer->committing.chunk);
    free(writer);
    return whole;
}
