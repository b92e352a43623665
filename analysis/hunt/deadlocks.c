/* Searches the graph of who waits for whom. */
#include "analysis/hunt/deadlocks.h"

#include "analysis/hunt/obstacles.h"
#include "analysis/hunt/trial.h"
#include "analysis/hunt/virtual_standstill.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/inspect/thread_view.h"

enum { NAMES_SHOWN = 6 };

/* Each thread of the cycle is the obstacle of the one before it, and the last that of the first's waiter. */
static struct verdict verdict_of_cycle(const struct obstacle *cycle, size_t count)
{
    LOCAL_TEXT(text);
    LOCAL_THREAD_VIEW(view);
    verdict_describe_thread(&text, thread_view_of(&view, cycle[count - 1].thread));
    for (size_t i = 0; i < count; i++) {
        text_printf(&text, "%s %s ", i ? ", which" : "", obstacle_words(cycle[i].kind));
        verdict_describe_thread(&text, thread_view_of(&view, cycle[i].thread));
    }
    return verdict_of(VERDICT_DEADLOCK, 0, "%s", text_chars(&text));
}

static bool waits_for_good(const struct thread *thread)
{
    return !virtual_standstill_is_timed(thread) && thread->state != THREAD_RUNNABLE;
}

/* An obstacle that was met in the search, and the index of the one from whose thread it was. */
struct met_obstacle {
    struct obstacle obstacle;
    size_t from;
};

static bool is_met(const struct buffer *met, jref thread)
{
    BUFFER_EACH (const struct met_obstacle, each, met)
        if (each->obstacle.thread == thread)
            return true;
    return false;
}

/* The way from the first of those met, which is the current thread, through the one at `last` and back. */
static bool close_cycle(const struct buffer *met, size_t last, struct obstacle closing, struct verdict *verdict)
{
    const struct met_obstacle *items = BUFFER_ITEMS(met, const struct met_obstacle);
    size_t count = 1;
    for (size_t at = last; at; at = items[at].from)
        count++;
    LOCAL_BUFFER(room);
    struct obstacle *cycle = (struct obstacle *)buffer_extend(&room, count * sizeof *cycle);
    cycle[count - 1] = closing;
    for (size_t at = last, i = count - 1; at; at = items[at].from)
        cycle[--i] = items[at].obstacle;
    LOCAL_THREAD_VIEW(view);
    for (size_t i = 0; i < count; i++)
        if (obstacles_yield_to_interrupt(thread_view_of(&view, cycle[i].thread)))
            return false;
    *verdict = verdict_of_cycle(cycle, count);
    return true;
}

bool deadlocks_find_closed(struct verdict *verdict)
{
    /* Kept, since this runs at every block. */
    static struct buffer met, obstacles;
    met.length = 0;
    BUFFER_PUSH(&met, struct met_obstacle, {{OBSTACLE_OWNER, current_thread->object}, 0});
    for (size_t at = 0; at < BUFFER_COUNT(&met, struct met_obstacle); at++) {
        struct thread thread;
        obstacles.length = 0;
        if (thread_outline(BUFFER_ITEMS(&met, struct met_obstacle)[at].obstacle.thread, &thread) && !thread.timed)
            obstacles_of_lock(&thread, &obstacles);
        BUFFER_EACH (const struct obstacle, obstacle, &obstacles) {
            if (obstacle->thread == current_thread->object && close_cycle(&met, at, *obstacle, verdict))
                return true;
            if (!is_met(&met, obstacle->thread))
                BUFFER_PUSH(&met, struct met_obstacle, {*obstacle, at});
        }
    }
    return false;
}

struct waiting_thread {
    const struct thread *thread;
    struct buffer obstacles;
    bool is_stuck;
    size_t place; /* on the way that is followed, from 1 */
};

struct wait_graph {
    struct buffer waiters;
    struct key_map numbers; /* by a thread's object, from 1 */
};

/* NULL unless that thread is taken to be stuck. */
static struct waiting_thread *stuck_waiter(const struct wait_graph *graph, jref thread)
{
    uint64_t number = key_map_get(&graph->numbers, thread);
    struct waiting_thread *waiter = number ? &BUFFER_ITEMS(&graph->waiters, struct waiting_thread)[number - 1] : NULL;
    return waiter && waiter->is_stuck ? waiter : NULL;
}

/* The obstacle that keeps it stuck, or NULL. */
static const struct obstacle *lasting_obstacle(const struct wait_graph *graph, const struct waiting_thread *waiter)
{
    const struct obstacle *lasting = NULL;
    BUFFER_EACH (const struct obstacle, obstacle, &waiter->obstacles) {
        bool is_stuck = stuck_waiter(graph, obstacle->thread);
        if (!is_stuck && obstacle->kind >= OBSTACLE_PERMIT_HOLDER)
            return NULL;
        /* Another thread says more than the waiter itself. */
        if (is_stuck && (!lasting || lasting->thread == waiter->thread->object))
            lasting = obstacle;
    }
    return lasting;
}

/* Takes all that wait to be stuck, and then frees those for whom that does not hold up. */
static void find_stuck(struct wait_graph *graph, struct thread_roll *roll)
{
    BUFFER_EACH (const struct roll_entry, entry, thread_roll_entries(roll))
        if (waits_for_good(entry->thread)) {
            struct waiting_thread *waiter =
                BUFFER_PUSH(&graph->waiters, struct waiting_thread, {entry->thread, .is_stuck = true});
            obstacles_of(entry->thread, roll, &waiter->obstacles);
            *key_map_at(&graph->numbers, entry->thread->object) = BUFFER_COUNT(&graph->waiters, struct waiting_thread);
        }
    for (bool has_freed = true; has_freed;) {
        has_freed = false;
        BUFFER_EACH (struct waiting_thread, waiter, &graph->waiters)
            if (waiter->is_stuck && !lasting_obstacle(graph, waiter)) {
                waiter->is_stuck = false;
                has_freed = true;
            }
    }
}

static uint64_t follow_into_cycle(const struct wait_graph *graph, struct waiting_thread *waiter,
                                  struct verdict *verdict)
{
    LOCAL_BUFFER(way);
    uint64_t state = 0;
    while (!waiter->place) {
        const struct obstacle *obstacle = lasting_obstacle(graph, waiter);
        BUFFER_PUSH(&way, struct obstacle, *obstacle);
        waiter->place = BUFFER_COUNT(&way, struct obstacle);
        state = origin_mix(origin_mix(state, waiter->thread->id), trial_last_turn(waiter->thread->id));
        waiter = stuck_waiter(graph, obstacle->thread);
    }
    size_t first = waiter->place - 1;
    *verdict =
        verdict_of_cycle(BUFFER_ITEMS(&way, struct obstacle) + first, BUFFER_COUNT(&way, struct obstacle) - first);
    return state | 1;
}

uint64_t deadlocks_find_any(struct verdict *verdict)
{
    struct wait_graph graph = {0};
    LOCAL_THREAD_ROLL(roll);
    find_stuck(&graph, &roll);
    uint64_t state = 0;
    BUFFER_EACH (struct waiting_thread, waiter, &graph.waiters)
        if (!state && waiter->is_stuck && (!waiter->thread->daemon || waiter->thread->is_virtual))
            state = follow_into_cycle(&graph, waiter, verdict);
    BUFFER_EACH (struct waiting_thread, waiter, &graph.waiters)
        buffer_free(&waiter->obstacles);
    buffer_free(&graph.waiters);
    key_map_free(&graph.numbers);
    return state;
}

bool deadlocks_is_standstill(void)
{
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (!thread->daemon && !waits_for_good(thread))
            return false;
    return true;
}

struct verdict deadlocks_verdict_of_standstill(void)
{
    LOCAL_TEXT(names);
    if (virtual_standstill_describe_pinning(&names))
        return verdict_of(VERDICT_DEADLOCK, 0, "%s", text_chars(&names));
    struct verdict verdict;
    if (deadlocks_find_any(&verdict))
        return verdict;
    if (!deadlocks_is_standstill())
        return verdict_of(VERDICT_DEADLOCK, 0, "every thread waits for good");
    uint32_t count = 0;
    /* One without frames is only waiting to shut the machine down. */
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (!thread->daemon && thread_has_frames(thread) && count++ < NAMES_SHOWN) {
            text_printf(&names, "%s", count > 1 ? ", " : "");
            verdict_describe_thread(&names, thread);
        }
    text_printf(&names, "%s", count > NAMES_SHOWN ? ", ..." : "");
    virtual_standstill_describe_waiters(&names);
    return verdict_of(VERDICT_DEADLOCK, 0, "every thread that is no daemon waits for good: %s", text_chars(&names));
}
