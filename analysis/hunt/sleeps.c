/* A platform thread's sleep is a wait in the world. A virtual thread's is a timer of the library's scheduler: it shows
 * as a reading of the clock, and ends when the scheduler's thread, which waits for the same instant, is woken. */
#include "analysis/hunt/sleeps.h"

#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "replay/worlds/simulated/simulated.h"
#include "vm/inspect/stacks.h"

enum {
    PLACE_FRAMES = 3, /* of the program's, since tests sleep through helpers */
    TIMER_SLACK_NANOS = 5000000,
};

struct sleeper {
    uint32_t thread;
    uint64_t place;
    int64_t virtual_end; /* as simulated_elapsed and all stalls together; 0 for a platform thread */
};

static struct {
    struct buffer sleepers;
    struct key_map spent_places;
    int64_t budget, left, last_stall, shifted;
    bool hides_stalls, have_occurred, were_too_long;
} sleeps;

void sleeps_begin(int64_t budget_nanos, bool hides_stalls)
{
    key_map_free(&sleeps.spent_places);
    sleeps = (typeof(sleeps)){
        .sleepers = sleeps.sleepers, .budget = budget_nanos, .left = budget_nanos, .hides_stalls = hides_stalls};
    sleeps.sleepers.length = 0;
}

bool sleeps_have_occurred(void)
{
    return sleeps.have_occurred;
}

bool sleeps_were_too_long(void)
{
    return sleeps.were_too_long;
}

int64_t sleeps_last_stall(void)
{
    return sleeps.last_stall;
}

/* 0 unless it is the program that sleeps. */
static uint64_t place_of_sleep(void)
{
    uint64_t place = current_thread->id;
    int count = 0;
    for (struct stack_walk walk = stack_walk(current_thread); count < PLACE_FRAMES && stack_next(&walk);)
        if (!walk.method->holder->is_hidden && origin_is_program(walk.method->holder)) {
            place = origin_mix(origin_mix(place, origin_method_key(walk.method)), walk.offset);
            count++;
        }
    return count ? place | 1 : 0;
}

static struct sleeper *sleeper_of(uint32_t thread)
{
    BUFFER_EACH (struct sleeper, sleeper, &sleeps.sleepers)
        if (sleeper->thread == thread)
            return sleeper;
    return NULL;
}

static void remove_sleeper(struct sleeper *sleeper)
{
    if (!sleeper)
        return;
    sleeps.sleepers.length -= sizeof *sleeper;
    *sleeper = BUFFER_ITEMS(&sleeps.sleepers, struct sleeper)[BUFFER_COUNT(&sleeps.sleepers, struct sleeper)];
}

static void add_sleeper(int64_t nanos, int64_t virtual_end)
{
    remove_sleeper(sleeper_of(current_thread->id));
    uint64_t place = place_of_sleep();
    if (!place)
        return;
    sleeps.have_occurred = true;
    sleeps.were_too_long |= nanos > sleeps.budget + TIMER_SLACK_NANOS;
    if (nanos > 0 && !key_map_get(&sleeps.spent_places, place))
        BUFFER_PUSH(&sleeps.sleepers, struct sleeper, {current_thread->id, place, virtual_end});
}

void sleeps_note_sleep(void)
{
    add_sleeper(simulated_deadline_of(current_thread->id), 0);
}

/* VirtualThread.sleepNanos(long) reads the clock once as it begins, and then each time that it wakes. */
static void note_virtual_reading(const struct stack_walk *caller)
{
    static uint32_t first_offset;
    if (caller->method->name != SYMBOL("sleepNanos") ||
        caller->method->holder->name != SYMBOL("java/lang/VirtualThread"))
        return;
    if (!first_offset)
        first_offset = caller->offset;
    int64_t nanos = caller->frame[1].j;
    if (caller->offset == first_offset && nanos < INT64_MAX / 2)
        add_sleeper(nanos, simulated_elapsed() + sleeps.shifted + nanos);
    else
        remove_sleeper(sleeper_of(current_thread->id));
}

void sleeps_note_reading(struct world_call *call)
{
    bool hides = sleeps.hides_stalls && sleeps.shifted;
    if (!hides && !current_thread->is_virtual)
        return;
    struct stack_walk walk = stack_walk(current_thread);
    while (stack_next(&walk) && walk.method->access & ACC_NATIVE)
        continue;
    if (stack_is_exhausted(&walk))
        return;
    if (hides && (call->operation == WORLD_wall_clock || origin_is_program(walk.method->holder)))
        call->result -= sleeps.shifted;
    else if (current_thread->is_virtual)
        note_virtual_reading(&walk);
}

/* The thread that waits in the world for the sleep's end, or NULL. */
static const struct thread *timer_of(const struct sleeper *sleeper)
{
    if (!sleeper->virtual_end) {
        const struct thread *thread = thread_by_id(sleeper->thread);
        return thread && thread->state == THREAD_SLEEPING ? thread : NULL;
    }
    int64_t left = sleeper->virtual_end - simulated_elapsed() - sleeps.shifted;
    for (const struct thread *thread = thread_oldest(); thread && left > 0; thread = thread->younger) {
        if (thread->state != THREAD_PARKED || !thread->timed || !thread->daemon)
            continue;
        int64_t later = simulated_deadline_of(thread->id) - left;
        if (later >= 0 && later < TIMER_SLACK_NANOS)
            return thread;
    }
    return NULL;
}

/* How long the stall would be; 0 if there can be none. */
static int64_t stall_for(const struct sleeper *sleeper)
{
    const struct thread *timer = sleeper && scheduling_runnable_count() ? timer_of(sleeper) : NULL;
    int64_t nanos = timer ? simulated_deadline_of(timer->id) : 0;
    return nanos > 0 && nanos <= sleeps.left + TIMER_SLACK_NANOS ? nanos : 0;
}

uint32_t sleeps_choose(uint64_t random)
{
    size_t count = BUFFER_COUNT(&sleeps.sleepers, struct sleeper);
    for (size_t i = 0; i < count; i++) {
        const struct sleeper *sleeper = &BUFFER_ITEMS(&sleeps.sleepers, struct sleeper)[(random % count + i) % count];
        if (stall_for(sleeper))
            return sleeper->thread;
    }
    return 0;
}

bool sleeps_end(uint32_t thread)
{
    struct sleeper *sleeper = sleeper_of(thread);
    int64_t nanos = stall_for(sleeper);
    if (!nanos)
        return false;
    simulated_expire(timer_of(sleeper)->id);
    /* The library ends a virtual thread's sleep by the clock, so that stall is hidden only from the program. */
    if (!sleeps.hides_stalls || sleeper->virtual_end) {
        simulated_shift_clocks(nanos, nanos);
        sleeps.shifted += nanos;
    }
    sleeps.left -= sleeps.last_stall = nanos;
    *key_map_at(&sleeps.spent_places, sleeper->place) = true;
    remove_sleeper(sleeper);
    return true;
}
