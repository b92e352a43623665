/* The recorder fills one chunk while the committing thread stores the other.
 *
 * A checkpoint's pieces are stored between those chunks. The summary lists it only once they all are, and so is the
 * event that follows it; and nothing is dropped before that. So the recording replays whenever the process is killed.
 */
#include "store/writer.h"

#include "base/host_clock.h"
#include "store/disk.h"
#include "store/locks.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/user.h>
#include <time.h>

enum {
    COMMIT_BYTES = 1 << 20,  /* a chunk this large is committed at once */
    BACKLOG_BYTES = 4 << 20, /* and the recorder waits rather than let it grow beyond this */
    COMMIT_INTERVAL_NANOS = 500 * 1000 * 1000,
    RETRY_MILLIS = 1000,
    RETRY_FACTOR = 10,
};

struct write_batch {
    struct plain_chunk chunk;
    uint32_t blob_count;
    uint64_t last_tick;
    Summary summary;
    bool has_mark; /* a checkpoint comes before one of its events */
    Checkpoint mark;
};

enum checkpoint_stage { NO_CHECKPOINT, SAVING, SAVED, GIVEN_UP };

struct writer {
    /* The committing thread's. */
    struct store *store;
    struct recording_key key;
    uint64_t room;
    Summary stored;
    struct write_batch committing;
    struct retention retention;
    bool has_mark; /* of the checkpoint that is being taken */
    Checkpoint checkpoint;
    uint64_t logged_before_checkpoint, next_try_millis;
    atomic_bool wants_checkpoint;

    pthread_t thread;
    void (*stopped)(const char *reason);

    pthread_mutex_t lock; /* covers the rest */
    pthread_cond_t filled, emptied;
    struct write_batch filling;
    bool is_finishing, has_stopped;
    enum checkpoint_stage stage;
    bool marks_next_event, piece_failed, has_left;
    Checkpoint mark;
    struct span piece; /* that waits to be stored */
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
    pthread_cond_broadcast(&writer->emptied);
}

static bool cut(struct writer *writer, bool must, struct problem *problem)
{
    if (!retention_cut(&writer->retention, writer->stored.millis, must))
        return false;
    uint64_t freed;
    retention_describe(&writer->retention, &writer->stored);
    bool is_cut = store_cut(writer->store, &writer->key, &writer->stored, &freed, problem);
    writer->retention.held_bytes -= MIN(freed, writer->retention.held_bytes);
    writer->room += MIN(freed, UINT64_MAX - writer->room);
    return is_cut;
}

/* False if there was nothing to drop, somebody is reading it, or it failed. */
static bool drop_oldest_part(struct writer *writer, bool must, struct problem *problem)
{
    if (!writer->retention.checkpoints.length)
        return false;
    bool is_cut = (locks_bar_holders(writer->store, &writer->key, true) || must) && cut(writer, must, problem);
    locks_bar_holders(writer->store, &writer->key, false);
    return is_cut;
}

/* Returns through `added` what that took of the store. */
static bool append(struct writer *writer, struct plain_chunk *chunk, Summary summary, uint64_t *added,
                   struct problem *problem)
{
    for (struct span rest = chunk ? buffer_span(&chunk->blobs) : (struct span){0}, content;
         span_take_frame(&rest, &content);) {
        struct blob_id id = blob_id_of(content);
        buffer_append(&chunk->blob_ids, &id, sizeof id);
    }
    summary.chunks = writer->stored.chunks;
    summary.bytes = writer->stored.bytes;
    do {
        uint64_t room = writer->room;
        writer->store->was_full = false;
        retention_describe(&writer->retention, &summary);
        if (store_append(writer->store, &writer->key, chunk, &summary, &writer->room, problem)) {
            writer->stored = summary;
            writer->retention.held_bytes += *added = room - writer->room;
            return true;
        }
    } while (writer->store->was_full && drop_oldest_part(writer, true, problem));
    return false;
}

static bool commit(struct writer *writer, struct problem *problem)
{
    struct write_batch *batch = &writer->committing;
    struct plain_chunk *chunk = &batch->chunk;
    uint64_t added = 0;
    bool stored = append(writer, chunk, batch->summary, &added, problem);
    writer->retention.logged_bytes += added;
    if (batch->has_mark) {
        writer->has_mark = true;
        writer->checkpoint = batch->mark;
        writer->checkpoint.chunk = writer->stored.chunks - 1;
        writer->checkpoint.first_piece = writer->stored.chunks;
        writer->logged_before_checkpoint = writer->retention.logged_bytes;
    }
    chunk->events.length = chunk->blob_ids.length = chunk->blobs.length = 0;
    *batch = (struct write_batch){.chunk = *chunk};
    return stored;
}

static bool commit_piece(struct writer *writer, struct span piece)
{
    struct plain_chunk chunk = {0};
    struct problem ignored;
    buffer_append_frame(&chunk.blobs, piece.data, piece.length);
    bool stored = append(writer, &chunk, writer->stored, &(uint64_t){0}, &ignored);
    writer->checkpoint.bytes += piece.length;
    writer->checkpoint.end_piece = writer->stored.chunks;
    plain_chunk_free(&chunk);
    return stored;
}

/* After one that failed the next waits, or its remains could fill the store. */
static bool close_checkpoint(struct writer *writer, bool is_whole, struct problem *problem)
{
    writer->has_mark = false;
    if (!is_whole) {
        writer->next_try_millis =
            writer->stored.millis + RETRY_FACTOR * (writer->stored.millis - writer->checkpoint.millis + RETRY_MILLIS);
        return true;
    }
    retention_add(&writer->retention, &writer->checkpoint, writer->logged_before_checkpoint);
    return append(writer, NULL, writer->stored, &(uint64_t){0}, problem);
}

/* What the committing thread does in one turn, without the lock. */
struct turn {
    bool has_batch;
    struct span piece;
    enum checkpoint_stage stage;
};

static bool has_checkpoint_work(const struct writer *writer)
{
    return writer->has_mark && (writer->piece.data || writer->stage >= SAVED);
}

static struct turn take_turn(struct writer *writer, struct timespec *deadline)
{
    bool is_due = false;
    while (
        !(is_due = writer->is_finishing || batch_bytes(&writer->filling) >= COMMIT_BYTES || writer->filling.has_mark) &&
        !has_checkpoint_work(writer) &&
        pthread_cond_clockwait(&writer->filled, &writer->lock, CLOCK_MONOTONIC, deadline) == 0)
        continue;
    int64_t deadline_millis = deadline->tv_sec * 1000 + deadline->tv_nsec / 1000000;
    is_due |= host_clock_millis(CLOCK_MONOTONIC) >= deadline_millis;
    struct turn turn = {is_due && batch_bytes(&writer->filling), .stage = writer->stage};
    if (is_due)
        *deadline = host_clock_after(CLOCK_MONOTONIC, COMMIT_INTERVAL_NANOS);
    if (turn.has_batch) {
        struct write_batch empty = writer->committing;
        writer->committing = writer->filling;
        writer->filling = empty;
        pthread_cond_broadcast(&writer->emptied);
    }
    if (writer->has_mark)
        turn.piece = writer->piece;
    return turn;
}

static void *commit_until_finished(void *argument)
{
    struct writer *writer = argument;
    struct timespec deadline = host_clock_after(CLOCK_MONOTONIC, COMMIT_INTERVAL_NANOS);
    pthread_mutex_lock(&writer->lock);
    while (!writer->has_stopped || batch_bytes(&writer->filling)) {
        if (writer->is_finishing && !batch_bytes(&writer->filling))
            break;
        struct turn turn = take_turn(writer, &deadline);
        pthread_mutex_unlock(&writer->lock);

        struct problem problem;
        bool closes = writer->has_mark && turn.stage >= SAVED;
        bool stored = (!closes || close_checkpoint(writer, turn.stage == SAVED, &problem)) &&
                      (!turn.has_batch || commit(writer, &problem));
        bool piece_failed = turn.piece.data && !(stored && commit_piece(writer, turn.piece));
        while (stored && writer->stored.state != SUMMARY__STATE__complete && drop_oldest_part(writer, false, &problem))
            continue;
        bool wants =
            stored && writer->stored.millis >= writer->next_try_millis &&
            retention_wants_checkpoint(&writer->retention, writer->stored.millis, disk_spare_bytes(writer->store));

        pthread_mutex_lock(&writer->lock);
        writer->stage = closes ? NO_CHECKPOINT : writer->stage;
        writer->wants_checkpoint = wants && writer->stage == NO_CHECKPOINT;
        if (turn.piece.data) {
            writer->piece = (struct span){0};
            writer->piece_failed = piece_failed;
            pthread_cond_broadcast(&writer->emptied);
        }
        if (!stored) {
            stop(writer, problem.text);
            break;
        }
    }
    writer->wants_checkpoint = false;
    writer->has_left = true;
    pthread_cond_broadcast(&writer->emptied);
    pthread_mutex_unlock(&writer->lock);
    return NULL;
}

struct writer *writer_start(struct store *store, const struct recording_key *key, uint64_t max_bytes,
                            struct retention_goal keep, void (*stopped)(const char *reason), struct problem *problem)
{
    struct writer *writer = problem_require_memory(malloc(sizeof *writer));
    *writer = (struct writer){.store = store,
                              .key = *key,
                              .room = max_bytes,
                              .retention.goal = keep,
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
    if (writer->marks_next_event && !writer->has_stopped) {
        batch->has_mark = true;
        batch->mark = writer->mark;
        batch->mark.offset = batch->chunk.events.length;
        batch->mark.previous_tick = batch->last_tick;
        writer->marks_next_event = false;
    }
    if (!writer->has_stopped) {
        add_to_batch(batch, event, share_output);
        batch->summary = *summary;
    }
    bool is_due = batch_bytes(batch) >= COMMIT_BYTES || batch->has_mark;
    pthread_mutex_unlock(&writer->lock);
    if (is_due)
        pthread_cond_signal(&writer->filled);
}

bool writer_wants_checkpoint(const struct writer *writer)
{
    return writer->wants_checkpoint;
}

void writer_begin_checkpoint(struct writer *writer, const Checkpoint *checkpoint)
{
    pthread_mutex_lock(&writer->lock);
    writer->wants_checkpoint = false;
    writer->stage = SAVING;
    writer->marks_next_event = true;
    writer->mark = *checkpoint;
    pthread_mutex_unlock(&writer->lock);
}

bool writer_add_piece(struct writer *writer, struct span piece)
{
    pthread_mutex_lock(&writer->lock);
    writer->piece = piece;
    pthread_cond_signal(&writer->filled);
    while (writer->piece.data && !writer->has_left)
        pthread_cond_wait(&writer->emptied, &writer->lock);
    bool stored = !writer->piece.data && !writer->piece_failed;
    pthread_mutex_unlock(&writer->lock);
    return stored;
}

void writer_end_checkpoint(struct writer *writer, bool is_whole)
{
    pthread_mutex_lock(&writer->lock);
    writer->stage = is_whole ? SAVED : GIVEN_UP;
    pthread_mutex_unlock(&writer->lock);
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
    retention_free(&writer->retention);
    free(writer);
    return whole;
}
