/* Seeking in a replay.
 *
 * A throw or the end has no tick until a replay has met it. Its search is kept in the cache as a landmark: where it is,
 * or how far it is known not to be, so that a recording that is still growing is searched only once. */
#include "replay/snapshots/seeking.h"

#include "base/host_clock.h"
#include "base/key_map.h"
#include "replay/snapshots/cache.h"
#include "replay/snapshots/checkpoint.h"
#include "replay/snapshots/snapshot.h"
#include "vm/control/pausing.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/probes.h"
#include "vm/machine.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <xxhash.h>

enum {
    STRIDE_TICKS = 1 << 22, /* between two looks at the processor's clock */
    SAVING_SHARE = 10,      /* saving takes at most one part in so many of the time */
    MAIN_THREAD = 1,
    REMEMBERED_THROWS = 1 << 16,  /* at least so many exceptions, and at most twice that */
    OBJECTS_OF_A_THROW = 1 << 12, /* an exception is new if fewer were made after it, such as its message */
};

enum finding { NOT_FOUND, FOUND_THROW, FOUND_ENDING };

struct landmark {
    uint64_t finding;
    uint64_t tick;  /* where it is; or, while it is not found, a stop point that it does not precede */
    uint64_t count; /* of the throws that matched up to there */
};

static struct {
    struct observer observer;
    double least_seconds, interval_seconds, checkpoint_at_seconds;
    uint64_t checkpoint_tick, collections_seen;
    bool shows_progress, is_progress_shown;
    bool is_in_callback, has_ended;
    void (*at_pause)(void);

    /* The first stop point, which is small, and is there without a cache. */
    struct checkpoint *origin;

    const struct instant *wanted; /* NULL unless it is being looked for */
    struct landmark landmark;
    bool is_known; /* the landmark was found before, and is being returned to */

    /* A finally block or a test framework throws an exception again, maybe much later and in another thread, but the
     * failure is where it began. From an exception's number to that tick; the first map has the later ones. */
    struct key_map first_throws[2];
    struct {
        uint64_t tick; /* where it began */
        uint32_t number;
    } main_throw; /* the last */
} seeking;

void seeking_pause_here(void)
{
    seeking.is_in_callback = true;
    context_pause();
}

void seeking_call_at_pauses(void (*function)(void))
{
    seeking.at_pause = function;
}

static void arrive(enum finding finding, uint64_t tick)
{
    seeking.landmark.finding = finding;
    seeking.landmark.tick = tick;
    seeking.wanted = NULL;
    seeking_pause_here();
}

static bool is_named(struct class *class, const char *wanted)
{
    for (; class; class = class->super) {
        const char *name = class_external_name(class);
        size_t length = strlen(name), suffix = strlen(wanted);
        if (suffix <= length && strcmp(name + length - suffix, wanted) == 0 &&
            (suffix == length || strchr(".$", name[length - suffix - 1])))
            return true;
    }
    return false;
}

static void forget_throws(void)
{
    key_map_free(&seeking.first_throws[0]);
    key_map_free(&seeking.first_throws[1]);
    seeking.main_throw = (typeof(seeking.main_throw)){0};
}

/* One that is kept for throwing again and again is old, or has no stack trace. */
static bool is_made_for_this_throw(jref exception)
{
    struct method *method;
    uint32_t offset;
    return (uint32_t)heap_allocation_count() - object_at(exception)->number < OBJECTS_OF_A_THROW &&
           backtrace_at(exception, 0, &method, &offset) && method->name != SYMBOL("<clinit>");
}

static void note_throw(jref exception)
{
    struct key_map *maps = seeking.first_throws;
    uint32_t number = object_at(exception)->number;
    uint64_t first = key_map_get(&maps[0], number) ?: key_map_get(&maps[1], number);
    if (!first && is_made_for_this_throw(exception)) {
        if (maps[0].count == REMEMBERED_THROWS) {
            key_map_free(&maps[1]);
            maps[1] = maps[0];
            maps[0] = (struct key_map){0};
        }
        *key_map_at(&maps[0], number) = machine_tick();
    }
    bool goes_on = seeking.main_throw.number == number && seeking.main_throw.tick + STRIDE_TICKS > machine_tick();
    if (current_thread->id == MAIN_THREAD && (first || !goes_on)) {
        seeking.main_throw.tick = first ?: machine_tick();
        seeking.main_throw.number = number;
    }
}

static void on_thrown(struct observer *observer, jref exception)
{
    (void)observer;
    const struct instant *wanted = seeking.wanted;
    if (!wanted ||
        (seeking.is_known && (seeking.landmark.finding != FOUND_THROW || machine_tick() < seeking.landmark.tick)))
        return;
    if (wanted->kind == INSTANT_THROW) {
        if (is_named(class_of(exception), wanted->class_name) &&
            (seeking.is_known || ++seeking.landmark.count == wanted->ordinal))
            arrive(FOUND_THROW, machine_tick());
    } else if (seeking.is_known) {
        arrive(FOUND_THROW, machine_tick());
    } else {
        note_throw(exception);
    }
}

static bool is_end_wanted(void)
{
    return seeking.wanted && seeking.wanted->kind == INSTANT_END &&
           (!seeking.is_known || (seeking.landmark.finding == FOUND_ENDING && machine_tick() >= seeking.landmark.tick));
}

static bool has_others_to_wait_for(const struct thread *leaving)
{
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (!thread->daemon && thread != leaving && thread->id != MAIN_THREAD)
            return true;
    return false;
}

static void on_ending(struct observer *observer, bool by_exit)
{
    (void)observer;
    if (!is_end_wanted())
        return;
    jref uncaught = current_thread->exception;
    if (uncaught && !seeking.is_known && seeking.main_throw.tick &&
        seeking.main_throw.number == object_at(uncaught)->number)
        arrive(FOUND_THROW, seeking.main_throw.tick);
    else if (seeking.is_known || by_exit || uncaught || !has_others_to_wait_for(current_thread))
        arrive(FOUND_ENDING, machine_tick());
}

static void on_thread_ended(struct observer *observer, struct thread *thread)
{
    (void)observer;
    const struct thread *main = thread_by_id(MAIN_THREAD);
    bool has_main_returned = !main || !thread_has_frames(main);
    if (is_end_wanted() && !thread->daemon && thread != main && has_main_returned && !has_others_to_wait_for(thread))
        arrive(FOUND_ENDING, machine_tick());
}

struct observer *seeking_observer(double checkpoint_seconds, bool shows_progress)
{
    seeking.observer = (struct observer){
        .thrown = on_thrown, .ending = on_ending, .thread_ended = on_thread_ended, .keeps_no_metadata = true};
    seeking.least_seconds = seeking.interval_seconds = checkpoint_seconds;
    seeking.shows_progress = shows_progress;
    return &seeking.observer;
}

static void note_checkpoint(uint64_t tick)
{
    seeking.checkpoint_tick = tick;
    seeking.checkpoint_at_seconds = host_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
}

static enum replay_outcome run_once(struct replayer *replayer, uint64_t tick)
{
    seeking.is_in_callback = false;
    enum replay_outcome outcome = replayer_run(replayer, tick);
    seeking.has_ended = outcome != REPLAY_PAUSED;
    return outcome;
}

static enum replay_outcome begin(struct replayer *replayer)
{
    if (replayer_has_run(replayer))
        return REPLAY_PAUSED;
    enum replay_outcome outcome = run_once(replayer, 0);
    if (outcome == REPLAY_PAUSED) {
        seeking.origin = checkpoint_save(replayer);
        note_checkpoint(0);
    }
    return outcome;
}

static void note_restored(uint64_t tick)
{
    if (probe_kinds)
        probe_select(0, NULL);
    seeking.is_in_callback = seeking.has_ended = false;
    note_checkpoint(tick);
}

enum replay_outcome seeking_rewind(struct replayer *replayer)
{
    if (!seeking.origin)
        return replayer_has_run(replayer) ? run_once(replayer, 0) : begin(replayer);
    snapshot_discard_machine();
    struct problem problem;
    bool is_restored = checkpoint_restore(seeking.origin, replayer, &problem);
    note_restored(0);
    return is_restored ? REPLAY_PAUSED : REPLAY_FAILED;
}

static uint64_t landmark_key(const struct instant *instant)
{
    return XXH3_64bits_withSeed(instant->class_name, strlen(instant->class_name), instant->ordinal);
}

static void store_landmark(const struct instant *instant)
{
    struct span content = {(const uint8_t *)&seeking.landmark, sizeof seeking.landmark};
    cache_store(CACHE_LANDMARK, landmark_key(instant), content);
}

static void offer_checkpoint(const struct replayer *replayer)
{
    double start = host_clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
    /* Just after a collection there is least to save, so that is worth waiting for. */
    uint64_t collections = replayer_progress(replayer).collections;
    double patience = collections == seeking.collections_seen ? 1.5 : 1;
    seeking.collections_seen = collections;
    if (start - seeking.checkpoint_at_seconds < patience * seeking.interval_seconds)
        return;
    uint64_t tick = machine_tick(), latest = tick;
    bool is_near_one = cache_find_latest(CACHE_CHECKPOINT, &latest) && latest > seeking.checkpoint_tick;
    int descriptor = is_near_one ? -1 : cache_begin(CACHE_CHECKPOINT);
    struct problem ignored;
    if (descriptor >= 0 && checkpoint_write(replayer, descriptor, "a checkpoint", &ignored))
        cache_keep(CACHE_CHECKPOINT, tick);
    if (seeking.wanted && !seeking.is_known) {
        seeking.landmark.tick = tick;
        store_landmark(seeking.wanted);
    }
    note_checkpoint(tick);
    if (seeking.least_seconds > 0)
        seeking.interval_seconds = MAX(seeking.least_seconds, (seeking.checkpoint_at_seconds - start) * SAVING_SHARE);
}

static void show_progress(const struct replayer *replayer, bool is_done)
{
    if (is_done && seeking.is_progress_shown)
        fputs("\r\033[K", stderr);
    seeking.is_progress_shown = !is_done && seeking.shows_progress && host_clock_seconds(CLOCK_PROCESS_CPUTIME_ID) > 1;
    if (seeking.is_progress_shown)
        fprintf(stderr, "\rreplaying: %3.0f%%",
                100.0 * machine_tick() / MAX(replayer_recording(replayer)->summary->ticks, 1));
}

enum replay_outcome seeking_run(struct replayer *replayer, uint64_t tick)
{
    enum replay_outcome outcome = begin(replayer);
    if (outcome != REPLAY_PAUSED || (machine_tick() >= tick && !seeking.is_in_callback && !seeking.has_ended))
        return outcome;
    while ((outcome = run_once(replayer, MIN(tick, machine_tick() + STRIDE_TICKS))) == REPLAY_PAUSED &&
           !seeking.is_in_callback) {
        offer_checkpoint(replayer);
        if (seeking.at_pause)
            seeking.at_pause();
        if (machine_tick() >= tick)
            break;
        show_progress(replayer, false);
    }
    show_progress(replayer, true);
    return outcome;
}

/* Leaves the machine at a stop point that is not after `tick`, or else at the first; and as late as is cheap. */
static enum replay_outcome move_before(struct replayer *replayer, uint64_t tick)
{
    bool can_run_there = !seeking.has_ended && machine_tick() + seeking.is_in_callback <= tick;
    for (uint64_t latest = tick; cache_find_latest(CACHE_CHECKPOINT, &latest); latest--) {
        if (can_run_there && latest <= machine_tick())
            break;
        if (checkpoint_read_cached(replayer, latest)) {
            note_restored(latest);
            return REPLAY_PAUSED;
        }
        can_run_there = false;
        if (!latest)
            break;
    }
    return can_run_there ? REPLAY_PAUSED : seeking_rewind(replayer);
}

static enum replay_outcome reach_tick(struct replayer *replayer, uint64_t tick)
{
    enum replay_outcome outcome = move_before(replayer, tick);
    return outcome == REPLAY_PAUSED ? seeking_run(replayer, tick) : outcome;
}

static enum replay_outcome listen_for(struct replayer *replayer, const struct instant *instant)
{
    seeking.is_known = seeking.landmark.finding != NOT_FOUND;
    uint64_t tick = seeking.landmark.tick;
    /* What happens inside a bytecode may precede a stop point of the same tick. */
    enum replay_outcome outcome =
        seeking.is_known ? move_before(replayer, tick - (tick > 0)) : reach_tick(replayer, tick);
    if (outcome != REPLAY_PAUSED)
        return outcome;
    seeking.wanted = instant;
    forget_throws();
    while (seeking.wanted && outcome == REPLAY_PAUSED)
        outcome = seeking_run(replayer, REPLAY_TO_THE_END);
    seeking.wanted = NULL;
    return outcome;
}

enum replay_outcome seeking_reach(struct replayer *replayer, const struct instant *instant)
{
    seeking.landmark = (struct landmark){0};
    enum replay_outcome outcome = begin(replayer);
    if (outcome != REPLAY_PAUSED)
        return outcome;
    if (instant->kind == INSTANT_TICK)
        return reach_tick(replayer, instant->tick);

    LOCAL_BUFFER(kept);
    if (cache_load(CACHE_LANDMARK, landmark_key(instant), &kept) && kept.length == sizeof seeking.landmark)
        memcpy(&seeking.landmark, kept.data, kept.length);
    outcome = listen_for(replayer, instant);
    if (outcome != REPLAY_PAUSED || seeking.is_known)
        return outcome;
    store_landmark(instant);
    /* That a throw ends the main thread is known only afterwards. */
    bool is_past = instant->kind == INSTANT_END && seeking.landmark.finding == FOUND_THROW;
    return is_past ? listen_for(replayer, instant) : outcome;
}

void seeking_watch(const struct instant *instant)
{
    seeking.landmark = (struct landmark){0};
    seeking.is_known = false;
    forget_throws();
    seeking.wanted = instant && instant->kind != INSTANT_TICK ? instant : NULL;
}

uint64_t seeking_found_tick(void)
{
    return seeking.landmark.tick;
}

bool seeking_found(uint64_t *count)
{
    *count = seeking.landmark.count;
    return seeking.landmark.finding != NOT_FOUND;
}
