/* Reverse execution: runs, seeks, and searches backwards by running stretches of the past forwards.
 *
 * GOING TO A MOMENT
 *
 * The machine cannot run backwards, but a replay is the same every time. So travel_to restores a checkpoint that is
 * before the moment (checkpoint_ladder.c chooses it), runs unwatched and at full speed until it is close, and then
 * listens to occurrences until one equals the moment. On the way it leaves checkpoints ever nearer to the goal, the
 * "rungs", because the next move is likely to be a small one from there.
 *
 * SEARCHING BACKWARDS
 *
 * travel_backward wants the latest moment before now at which a watcher stops. It cuts the past into stretches:
 *
 *     floor                                                       now
 *       |------------ third ------------|---- second ----|- first -|
 *
 * It runs each forwards with the watchers listening, and notes the last hit without stopping. If there was one, it goes
 * to that moment as above. If not, the stretch's start becomes the end of the next, which is longer. So a near hit is
 * found quickly, and a far one costs a bounded multiple of running from there to here.
 *
 * INVARIANTS
 *
 *   1. Watching changes nothing: ticks, stop points and the order of occurrences are the same whatever is probed or
 *      compiled. Otherwise a moment that one run noted would not come again in the next.
 *   2. Only a struct moment, a tick or what ids.h gives is carried across a restore; never an address.
 *   3. Checkpoints and stretches begin at pauses. What happens inside a bytecode may precede the pause of the same
 *      tick, so a run to a moment starts from a smaller tick.
 *   4. Each stretch ends at the very moment where the one searched before it began, so no hit is missed. It
 *      begins at a smaller tick or is the last, so a search ends.
 *   5. NOW is the moment that the machine is at: note_outcome follows every run and every restore. */
#include "debugger/core/travel.h"

#include "base/test_frameworks.h"
#include "debugger/core/checkpoint_ladder.h"
#include "debugger/core/frames.h"
#include "debugger/core/ids.h"
#include "replay/log/events.h"
#include "replay/snapshots/seeking.h"
#include "store/window.h"
#include "vm/inspect/heap.h"
#include "vm/launch/option_syntax.h"
#include "vm/machine.h"

#include <string.h>
#include <sys/param.h>

enum {
    STRIDE_TICKS = 1 << 22,
    FEW_OCCURRENCES = 1000, /* in a stride */
    /* What is wanted is mostly near, and probes are slow: so a search backwards takes ever longer stretches. */
    FIRST_STRETCH_TICKS = 1 << 18,
    LONGEST_STRETCH_TICKS = 1 << 27,
    STRETCH_GROWTH = 8,
    UNWINDING_TICKS = 1 << 24, /* enough for finally blocks, and to print a stack trace */
};

/* How far before a destination checkpoints are left, so that small moves from there are quick. */
static const uint64_t rungs[] = {1 << 25, 1 << 21, 1 << 15};

static struct {
    struct travel_options options;
    uint64_t launch_tick;
    uint64_t furthest_tick;
    struct moment start, last_hit;
    bool has_hit;
    uint64_t subject; /* that is looked for */
} travel;

#define NOW (occurrences_now.moment)

static bool is_interrupted(void)
{
    return travel.options.is_interrupted && travel.options.is_interrupted();
}

/* Whether an occurrence stopped the run. */
static bool note_outcome(enum replay_outcome outcome)
{
    travel.options.check(travel.options.replayer, outcome);
    bool has_stopped = occurrences_has_paused(outcome == REPLAY_PAUSED ? MOMENT_PAUSE : MOMENT_END);
    travel.furthest_tick = MAX(travel.furthest_tick, NOW.tick);
    return has_stopped;
}

/* Runs to the pause at `tick`, which must lie ahead; that, like the end, is TRAVEL_EXHAUSTED. */
static enum travel_outcome run_until(uint64_t tick, bool may_be_interrupted)
{
    ladder_start_stride();
    while (NOW.kind != MOMENT_END && machine_tick() < tick) {
        uint64_t until = MIN(tick, machine_tick() + STRIDE_TICKS);
        occurrences_resume();
        /* Only on new ground is it worth leaving checkpoints on disk. */
        if (note_outcome((until > travel.furthest_tick ? seeking_run : replayer_run)(travel.options.replayer, until)))
            return TRAVEL_STOPPED;
        if (NOW.kind == MOMENT_PAUSE)
            ladder_end_stride(occurrences_count() < FEW_OCCURRENCES);
        if (may_be_interrupted && NOW.kind == MOMENT_PAUSE && machine_tick() < tick && is_interrupted())
            return TRAVEL_INTERRUPTED;
    }
    return TRAVEL_EXHAUSTED;
}

static void run_unwatched(uint64_t tick)
{
    occurrences_set((struct subscription){0});
    run_until(tick, false);
}

/* Leaves the machine before `tick` if the run has such a moment, and else at its first. */
static void get_before(uint64_t tick)
{
    if (!ladder_restore(tick - (tick > 0), NOW.kind != MOMENT_END && machine_tick() < tick))
        return;
    occurrences_resume();
    note_outcome(REPLAY_PAUSED);
}

/* As get_before, but close. */
static void approach(uint64_t tick)
{
    get_before(tick);
    for (size_t i = 0; i < COUNT_OF(rungs); i++) {
        if (machine_tick() + 2 * rungs[i] >= tick)
            continue;
        run_unwatched(tick - rungs[i]);
        /* A long way without a stop point can lead past it. */
        if (machine_tick() >= tick || NOW.kind == MOMENT_END) {
            get_before(tick);
            return;
        }
        ladder_add_nearby();
    }
}

static bool go_on(void)
{
    return false;
}

static bool note_hit(void)
{
    travel.last_hit = NOW;
    travel.has_hit = true;
    return false;
}

static enum travel_outcome run_to(const struct moment *goal, struct moment_watcher *watchers, bool (*on_hit)(void),
                                  bool may_be_interrupted)
{
    occurrences_set((struct subscription){.watchers = watchers, .on_hit = on_hit, .goal = goal});
    return run_until(goal->tick + (goal->kind != MOMENT_PAUSE), may_be_interrupted);
}

void travel_to(struct moment moment)
{
    approach(moment.tick);
    run_to(&moment, NULL, NULL, false);
}

struct moment travel_end(void)
{
    return (struct moment){.tick = replayer_recording(travel.options.replayer)->summary->ticks, .kind = MOMENT_END};
}

void travel_to_tick(uint64_t tick)
{
    if (NOW.kind != MOMENT_PAUSE || NOW.tick != tick)
        travel_to(tick < travel_end().tick ? (struct moment){.tick = tick} : travel_end());
}

static void clear_hits(struct moment_watcher *watchers)
{
    for (struct moment_watcher *each = watchers; each; each = each->next)
        each->has_hit = false;
}

enum travel_outcome travel_forward(struct subscription listening)
{
    clear_hits(listening.watchers);
    occurrences_set(listening);
    return travel_onward();
}

enum travel_outcome travel_onward(void)
{
    return run_until(REPLAY_TO_THE_END, true);
}

bool travel_survey(struct moment_watcher *watchers, uint64_t from, struct moment to)
{
    get_before(from + 1);
    run_unwatched(from);
    return run_to(&to, watchers, go_on, true) != TRAVEL_INTERRUPTED;
}

/* To a pause about `length` before `end`, or to a later checkpoint; never before the floor. */
static void begin_stretch(uint64_t end, uint64_t length, uint64_t floor)
{
    if (length == 0)
        approach(end);
    else
        get_before(end);
    if (length && machine_tick() + 2 * length < end)
        run_unwatched(end - length);
    /* A long way without a stop point can lead past it. */
    if (machine_tick() >= end)
        get_before(end);
    if (machine_tick() < floor)
        run_unwatched(floor);
}

enum travel_outcome travel_backward(struct moment_watcher *watchers, uint64_t floor)
{
    clear_hits(watchers);
    travel.has_hit = false;
    struct moment end = NOW;
    for (uint64_t length = 0; end.tick > floor;
         length = MIN(MAX(length * STRETCH_GROWTH, FIRST_STRETCH_TICKS), LONGEST_STRETCH_TICKS)) {
        begin_stretch(end.tick, length, floor);
        struct moment start = NOW;
        for (struct moment_watcher *each = watchers; each; each = each->next)
            if (each->begin_stretch)
                each->begin_stretch(each);
        run_to(&end, watchers, note_hit, false);
        if (travel.has_hit) {
            travel_to(travel.last_hit);
            return TRAVEL_STOPPED;
        }
        /* No pause lies between the floor and here. */
        if (start.tick >= end.tick)
            break;
        end = start;
        if (length && end.tick > floor && is_interrupted()) {
            travel_to(end);
            return TRAVEL_INTERRUPTED;
        }
    }
    travel_to_tick(MIN(end.tick, floor));
    return TRAVEL_EXHAUSTED;
}

/* Before a test, its framework runs libraries of its own, which look like the program's. */
static bool may_start_in(struct class *class)
{
    const Launch *launch = replayer_recording(travel.options.replayer)->launch;
    size_t first = test_frameworks_first_test(launch->command, launch->n_command);
    for (size_t i = first; i < launch->n_command; i++) {
        const char *rest = option_after(launch->command[i], class_external_name(class));
        if (rest && strchr("#$", *rest))
            return true;
    }
    return first == launch->n_command && frames_is_subject(class);
}

static bool wants_own_entry(struct moment_watcher *watcher, struct method *method, uint32_t offset)
{
    (void)watcher;
    return (offset == 0 || offset == PROBE_ANY_OFFSET) && may_start_in(method->holder);
}

void travel_to_start(void)
{
    if (!travel.start.tick) {
        static struct moment_watcher entry = {.kinds = MOMENTS(ARRIVAL), .wants_bytecode = wants_own_entry};
        travel_to_tick(travel.launch_tick);
        travel.start = NOW;
        occurrences_set((struct subscription){.watchers = &entry});
        /* The program may be one of the JDK's own. */
        if (run_until(travel.launch_tick + LONGEST_STRETCH_TICKS, false) == TRAVEL_STOPPED) {
            travel.start = NOW;
            return;
        }
    }
    travel_to(travel.start);
}

static void keep_seeking_milestones(void)
{
    ladder_end_stride(true);
}

static bool has_same_subject(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    (void)watcher;
    return occurrence->moment.subject == travel.subject;
}

static bool try_backward(struct moment_watcher *watcher)
{
    struct moment origin = NOW;
    if (travel_backward(watcher, MAX(travel.launch_tick, NOW.tick - MIN(NOW.tick, UNWINDING_TICKS))) == TRAVEL_STOPPED)
        return true;
    travel_to(origin);
    return false;
}

/* A hunt ends a run when any thread has died of an exception. The failure is where that was first thrown. */
static void return_to_fatal_throw(void)
{
    static struct moment_watcher death = {.kinds = MOMENTS(UNCAUGHT)};
    static struct moment_watcher throwing = {.kinds = MOMENTS(THROW), .stops_at = has_same_subject};
    if (!try_backward(&death))
        return;
    travel.subject = NOW.subject;
    while (try_backward(&throwing))
        continue;
}

bool travel_to_instant(const struct instant *instant)
{
    if (instant->kind == INSTANT_TICK) {
        travel_to_tick(instant->tick);
        return true;
    }
    /* A seek knows nothing of the moves that were made without it, so it is given a machine that can run. */
    if (NOW.kind != MOMENT_PAUSE)
        get_before(NOW.tick);
    occurrences_set((struct subscription){0});
    occurrences_resume();
    seeking_call_at_pauses(keep_seeking_milestones);
    enum replay_outcome outcome = seeking_reach(travel.options.replayer, instant);
    seeking_call_at_pauses(NULL);
    if (outcome != REPLAY_PAUSED) {
        note_outcome(outcome);
        return instant->kind == INSTANT_END;
    }
    /* The seek's observer comes first, so this one has yet to hear of what it paused at. */
    NOW.kind = MOMENT_ENDING;
    static struct moment_watcher same = {.kinds = MOMENTS(THROW) | MOMENTS(ENDING) | MOMENTS(THREAD_END)};
    travel_forward((struct subscription){.watchers = &same});
    if (instant->kind == INSTANT_END && !NOW.method &&
        replayer_recording(travel.options.replayer)->summary->exit_status != 0)
        return_to_fatal_throw();
    return true;
}

/* Of the allocations that have had this number, the first. */
uint64_t travel_tick_before_birth(uint32_t id)
{
    return ladder_before_allocation(id);
}

static bool try_allocation(uint64_t allocation, uint32_t shape)
{
    uint64_t before = ladder_before_allocation(allocation);
    get_before(before + 1);
    for (; heap_allocation_count() < allocation && NOW.kind != MOMENT_END; run_unwatched(before + STRIDE_TICKS))
        before = machine_tick();
    uint64_t after = machine_tick();
    approach(before + 1);
    /* Of two that are alike, the older has outlived billions, and is the likelier to be there still. */
    jref elder = allocation > UINT32_MAX && heap_allocation_count() < allocation ? ids_object((uint32_t)allocation) : 0;
    if (elder && ids_shape(elder) == shape)
        return false;
    travel.subject = (uint32_t)allocation;
    static struct moment_watcher birth = {.kinds = MOMENTS(ALLOCATION), .stops_at = has_same_subject};
    occurrences_set((struct subscription){.watchers = &birth});
    return run_until(after + 1, false) == TRAVEL_STOPPED && ids_shape(occurrences_now.object) == shape;
}

enum travel_birth travel_to_allocation(jref object)
{
    const uint64_t round = UINT32_MAX + 1UL, count = heap_allocation_count();
    uint32_t shape = ids_shape(object);
    struct moment origin = NOW;
    bool is_cut = window_start(replayer_recording(travel.options.replayer)->summary);
    enum travel_birth birth = BIRTH_UNSEEN;
    for (uint64_t allocation = count - (uint32_t)(count - object_at(object)->number); allocation <= count;
         allocation -= round) {
        if (is_cut && !ladder_before_allocation(allocation)) {
            birth = BIRTH_BEFORE_CUT;
            break;
        }
        if (try_allocation(allocation, shape))
            return BIRTH_FOUND;
    }
    travel_to(origin);
    return birth;
}

/* Boot has its own schedule, so the first switch that is recorded ends it. */
static uint64_t find_end_of_boot(struct chunk_source *source)
{
    struct event_reader reader = {.source = source};
    struct problem ignored; /* the replay will meet it too */
    uint64_t tick = 0;
    while (!tick && event_reader_next(&reader, &ignored) && reader.event)
        tick = reader.event->kind_case == EVENT__KIND_SWITCH ? reader.event->tick : 0;
    event_reader_free(&reader);
    return tick;
}

void travel_begin(const struct travel_options *options)
{
    travel.options = *options;
    ladder_begin(options->replayer, options->memory_bytes);
    uint64_t end_of_boot = find_end_of_boot(options->source);
    occurrences_resume();
    enum replay_outcome outcome = seeking_run(options->replayer, end_of_boot + 1);
    options->check(options->replayer, outcome);
    if (outcome != REPLAY_PAUSED)
        ladder_give_up(&(struct problem){"the recording ends before its program begins: there is nothing to debug"});
    note_outcome(outcome);
    ladder_end_stride(false);
    travel.launch_tick = machine_tick();
}

uint64_t travel_launch_tick(void)
{
    return travel.launch_tick;
}
