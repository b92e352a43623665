/* A thread spins if it comes to a point again with the same stack. Looking at that is dear, so only some points are
 * watched. */
#include "analysis/hunt/spinning.h"

#include "analysis/hunt/turns.h"
#include "base/buffer_items.h"
#include "replay/worlds/simulated/simulated.h"
#include "vm/inspect/progress.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/threads.h"

#include <sys/param.h>

enum {
    POINTS_PER_TEST = 16,
    TESTS_PER_WATCH = 16, /* before a site that has not come again is given up */
    SPIN_NANOS = 1000000,
    FREE_IDLE_YIELDS = 1000,
    POINTS_BETWEEN_IDLE_YIELDS = 64,
    TICKS_PER_IDLE_YIELD = 250,
};

struct spinner {
    uint64_t spin_state, yield_state, points_since_yield;
};

static struct {
    struct buffer threads;
    uint64_t points, watched_site, watched_state, idle_yields;
    uint32_t idle_spinners;
    struct spinning_debt debt;
} spinning;

void spinning_begin(void)
{
    spinning = (typeof(spinning)){.threads = spinning.threads};
    spinning.threads.length = 0;
}

struct spinning_debt spinning_debt(void)
{
    return spinning.debt;
}

static struct spinner *running(void)
{
    while (BUFFER_COUNT(&spinning.threads, struct spinner) <= current_thread->id)
        BUFFER_PUSH(&spinning.threads, struct spinner, {0});
    return &BUFFER_ITEMS(&spinning.threads, struct spinner)[current_thread->id];
}

/* Threads that all spin may be waiting for a timer, which would cost a billion ticks a second. */
static void note_spin(uint64_t state)
{
    struct spinner *spinner = running();
    spinning.idle_spinners = spinner->spin_state == state ? spinning.idle_spinners + 1 : 0;
    spinner->spin_state = state;
    if (spinning.idle_spinners < 2 * scheduling_runnable_count())
        return;
    spinning.idle_spinners = 0;
    if (turns_held_nanos() >= 0) {
        turns_release_all();
        return;
    }
    int64_t wait = simulated_next_deadline();
    simulated_advance(wait < 0 ? SPIN_NANOS : MIN(wait, SPIN_NANOS));
    spinning.debt.clock_jumps++;
}

bool spinning_note_point(uint64_t site)
{
    if (++running()->points_since_yield > POINTS_BETWEEN_IDLE_YIELDS)
        spinning.idle_yields = 0;
    if (site == spinning.watched_site) {
        spinning.watched_site = 0;
        if (stack_fingerprint() == spinning.watched_state) {
            note_spin(spinning.watched_state);
            return true;
        }
    }
    if (++spinning.points % (spinning.watched_site ? TESTS_PER_WATCH * POINTS_PER_TEST : POINTS_PER_TEST) == 0) {
        spinning.watched_site = site;
        spinning.watched_state = stack_fingerprint();
    }
    return false;
}

/* Threads that only yield to each other switch every few ticks, and would take millions of switches to reach a hang or
 * a timer. So once that has gone on for long, each yield is charged what it costs. */
void spinning_note_yield(void)
{
    struct spinner *spinner = running();
    uint64_t state = stack_fingerprint();
    spinning.idle_yields = spinner->yield_state == state ? spinning.idle_yields + 1 : 0;
    spinner->yield_state = state;
    spinner->points_since_yield = 0;
    if (spinning.idle_yields > FREE_IDLE_YIELDS)
        spinning.debt.ticks += TICKS_PER_IDLE_YIELD;
}

void spinning_note_turn(void)
{
    spinning.watched_site = spinning.points = 0;
}

void spinning_note_progress(bool has_blocked)
{
    spinning.idle_yields = 0;
    if (has_blocked)
        spinning.idle_spinners = 0;
}
