/* The debugger's checkpoints in memory, as a list by tick.
 *
 * TAKING. A move backwards costs the replay from the checkpoint before its goal, so regular ones are spaced by time and
 * not by ticks: SPACING_SECONDS of plain replay, or more if saving would take over its share. The time is estimated
 * from ticks, at the speed of strides in which the debugger did little. Each notes its `reach`, how far the run after
 * it has been judged already, so that ground which is covered again gets no more. Rungs are extra ones that travel.c
 * leaves just before a goal.
 *
 * DROPPING. Past RUNG_LIMIT the furthest rung goes. Past the budget of memory, that checkpoint goes whose loss leaves
 * the smallest gap for its distance from the machine. So gaps grow in proportion to that distance, and a move costs
 * about as much as it is long.
 *
 * RESTORING. The start is the latest of the machine itself, a checkpoint in memory and one on disk (seeking.h leaves
 * those); each must save enough ticks to be worth its higher cost. With none, it is the first pause of the run.
 *
 * INVARIANTS
 *
 *   1. Ticks rise strictly along the list, and each checkpoint is of the pause at its tick.
 *   2. The one at the machine's tick is never dropped, nor the only one, even if it exceeds the budget.
 *   3. Any may be missing. Where they fall depends on the host's speed, which changes nothing but waiting. */
#include "debugger/core/checkpoint_ladder.h"

#include "base/buffer_items.h"
#include "base/host_clock.h"
#include "base/printable.h"
#include "replay/snapshots/cache.h"
#include "replay/snapshots/checkpoint.h"
#include "replay/snapshots/seeking.h"
#include "replay/snapshots/snapshot.h"
#include "vm/gc/statistics.h"
#include "vm/inspect/heap.h"
#include "vm/machine.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum {
    RUNG_LIMIT = 12,
    SAVING_SHARE = 8,             /* saving takes at most one part in so many of the time */
    WORTH_RESTORING = 1 << 22,    /* ticks that a checkpoint in memory must save */
    WORTH_READING = 1 << 26,      /* and one on disk */
    SPEED_MEMORY_TICKS = 1 << 27, /* the speed is an average over about so many */
};

#define SPACING_SECONDS 0.25

/* A checkpoint in the list, be it a regular one or a rung. */
struct milestone {
    uint64_t tick, allocations;
    uint64_t reach; /* up to here it is near enough */
    bool is_rung;
    struct checkpoint *checkpoint;
};

static struct {
    struct replayer *replayer;
    uint64_t budget_bytes;
    struct buffer list;
    double timed_seconds, timed_ticks, saving_seconds;
    struct {
        double seconds;
        uint64_t tick, collections;
    } stride_start;
} milestones;

#define FIRST BUFFER_ITEMS(&milestones.list, struct milestone)
#define COUNT BUFFER_COUNT(&milestones.list, struct milestone)

void ladder_give_up(const struct problem *problem)
{
    fflush(stdout);
    fputs("reprise: ", stderr);
    printable_print_lines(stderr, problem->text);
    fputc('\n', stderr);
    _exit(EXIT_REPRISE_FAILED);
}

void ladder_begin(struct replayer *replayer, uint64_t budget_bytes)
{
    milestones.replayer = replayer;
    milestones.budget_bytes = budget_bytes;
}

static struct milestone *latest(uint64_t tick, bool with_rungs)
{
    for (size_t i = COUNT; i-- > 0;)
        if (FIRST[i].tick <= tick && (with_rungs || !FIRST[i].is_rung))
            return &FIRST[i];
    return NULL;
}

static void drop(struct milestone *milestone)
{
    checkpoint_free(milestone->checkpoint);
    milestones.list.length -= sizeof *milestone;
    memmove(milestone, milestone + 1, (size_t)(FIRST + COUNT - milestone) * sizeof *milestone);
}

/* The one whose loss leaves the smallest gap for its distance from the machine; never one at the machine's tick. */
static struct milestone *least_useful(bool among_rungs)
{
    struct milestone *found = NULL;
    double least = 0, now = machine_tick();
    for (struct milestone *each = FIRST; each < FIRST + COUNT; each++) {
        if (each->tick == machine_tick() || (among_rungs && !each->is_rung))
            continue;
        double before = each > FIRST ? each[-1].tick : 0, after = each + 1 < FIRST + COUNT ? each[1].tick : each->reach;
        double use = (among_rungs ? 1 : after - before) / MAX(now - each->tick, each->tick - now);
        if (!found || use < least) {
            found = each;
            least = use;
        }
    }
    return found;
}

static void thin_out(void)
{
    size_t rungs = 0;
    BUFFER_EACH (struct milestone, each, &milestones.list)
        rungs += each->is_rung;
    if (rungs > RUNG_LIMIT)
        drop(least_useful(true));
    while (snapshot_total_bytes() > milestones.budget_bytes && COUNT > 1)
        drop(least_useful(false));
}

static void add(bool is_rung)
{
    uint64_t tick = machine_tick();
    struct milestone *before = latest(tick, true);
    if (before && before->tick == tick) {
        before->is_rung &= is_rung;
        return;
    }
    size_t index = before ? (size_t)(before - FIRST) + 1 : 0;
    double start = host_clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    struct milestone added = {tick, heap_allocation_count(), tick, is_rung, checkpoint_save(milestones.replayer)};
    milestones.saving_seconds = (milestones.saving_seconds + host_clock_seconds(CLOCK_THREAD_CPUTIME_ID) - start) / 2;
    buffer_extend(&milestones.list, sizeof added);
    memmove(FIRST + index + 1, FIRST + index, (COUNT - 1 - index) * sizeof added);
    FIRST[index] = added;
    thin_out();
}

void ladder_add_nearby(void)
{
    add(true);
}

void ladder_start_stride(void)
{
    milestones.stride_start.seconds = host_clock_seconds(CLOCK_THREAD_CPUTIME_ID);
    milestones.stride_start.tick = machine_tick();
    milestones.stride_start.collections = replayer_progress(milestones.replayer).collections;
}

static void time_stride(void)
{
    double kept = milestones.timed_ticks > SPEED_MEMORY_TICKS ? 0.9 : 1;
    milestones.timed_ticks = kept * milestones.timed_ticks + (machine_tick() - milestones.stride_start.tick);
    milestones.timed_seconds =
        kept * milestones.timed_seconds + host_clock_seconds(CLOCK_THREAD_CPUTIME_ID) - milestones.stride_start.seconds;
}

void ladder_end_stride(bool is_plain)
{
    uint64_t tick = machine_tick();
    if (is_plain && tick > milestones.stride_start.tick)
        time_stride();
    struct milestone *last = latest(tick, false);
    if (!last) {
        add(false);
    } else if (tick > last->reach) {
        last->reach = tick;
        double seconds_a_tick = milestones.timed_ticks > 0 ? milestones.timed_seconds / milestones.timed_ticks : 1e-8;
        double spacing = MAX(SPACING_SECONDS, milestones.saving_seconds * SAVING_SHARE);
        /* Just after a collection there is least to save, so that is worth waiting for. */
        bool has_collected = replayer_progress(milestones.replayer).collections != milestones.stride_start.collections;
        if ((tick - last->tick) * seconds_a_tick >= (has_collected ? spacing : 2 * spacing))
            add(false);
    }
    ladder_start_stride();
}

bool ladder_restore(uint64_t tick, bool can_run_there)
{
    const struct milestone *best = latest(tick, true), *regular = latest(tick, false);
    uint64_t start = MAX(best ? best->tick : 0, can_run_there ? machine_tick() : 0), on_disk = tick;
    if ((!regular || regular->reach < tick) && tick > start + WORTH_READING &&
        cache_find_latest(CACHE_CHECKPOINT, &on_disk) && on_disk > start + WORTH_READING) {
        if (checkpoint_read_cached(milestones.replayer, on_disk)) {
            add(false);
            return true;
        }
        can_run_there = false;
    }
    if (can_run_there && (!best || best->tick < machine_tick() + WORTH_RESTORING))
        return false;
    struct problem problem = {"cannot go back to the start of the recording"};
    if (best ? !checkpoint_restore(best->checkpoint, milestones.replayer, &problem)
             : seeking_rewind(milestones.replayer) != REPLAY_PAUSED)
        ladder_give_up(&problem);
    if (!best)
        add(false);
    return true;
}

uint64_t ladder_before_allocation(uint64_t allocation)
{
    for (size_t i = COUNT; i-- > 0;)
        if (FIRST[i].allocations < allocation)
            return FIRST[i].tick;
    return 0;
}
