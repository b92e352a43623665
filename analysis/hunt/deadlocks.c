/* Searches the graph of who waits for whom. */
#include "analysis/hunt/deadlocks.h"

#include "analysis/hunt/obstacles.h"
#include "analysis/hunt/virtual_standstill.h"
#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "vm/inspect/locks.h"
#include "vm/inspect/thread_view.h"
#include "vm/inspect/virtual_scheduler.h"

enum { NAMES_SHOWN = 6 };

/* Each thread of the cycle is the obstacle of the one before it, and the last that of the first's waiter. */
static struct verdict verdict_of_cycle(const struct obstacle *cycle, size_t count)
{
    LOCAL_TEXT(text);
    verdict_describe_thread(&text, cycle[count - 1].thread);
    for (size_t i = 0; i < count; i++) {
        text_printf(&text, "%s %s ", i ? ", which" : "", obstacle_words(cycle[i].kind));
        verdict_describe_thread(&text, cycle[i].thread);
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

static bool is_met(const struct buffer *met, const struct thread *thread)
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
    for (size_t i = 0; i < count; i++)
        if (obstacles_yield_to_interrupt(cycle[i].thread))
            return false;
    *verdict = verdict_of_cycle(cycle, count);
    return true;
}

static jref held_up_for_good_by(jref object)
{
    struct thread thread;
    return thread_outline(object, &thread) && !thread.timed ? deadlock_obstacle(&thread) : 0;
}

/* An unmounted thread is only an object, and of its obstacles only a lock's owner is known. */
static bool find_closed_by_objects(struct verdict *verdict)
{
    jref start = current_thread->object, at = held_up_for_good_by(start);
    for (uint32_t steps = 0; at && at != start && steps < THREAD_LIMIT; steps++)
        at = held_up_for_good_by(at);
    if (!at || at != start)
        return false;
    LOCAL_TEXT(text);
    LOCAL_THREAD_VIEW(view);
    verdict_describe_thread(&text, current_thread);
    do {
        text_printf(&text, "%s waits for ", at == start ? "" : ", which");
        const struct thread *owner = thread_view_of(&view, at = held_up_for_good_by(at));
        if (obstacles_yield_to_interrupt(owner))
            return false;
        verdict_describe_thread(&text, owner);
    } while (at != start);
    *verdict = verdict_of(VERDICT_DEADLOCK, 0, "%s", text_chars(&text));
    return true;
}

bool deadlocks_find_closed(struct verdict *verdict)
{
    /* Kept, since this runs at every block. */
    static struct buffer met, obstacles;
    met.length = 0;
    BUFFER_PUSH(&met, struct met_obstacle, {{OBSTACLE_OWNER, current_thread}, 0});
    for (size_t at = 0; at < BUFFER_COUNT(&met, struct met_obstacle); at++) {
        const struct thread *thread = BUFFER_ITEMS(&met, struct met_obstacle)[at].obstacle.thread;
        obstacles.length = 0;
        if (waits_for_good(thread))
            obstacles_of_lock(thread, &obstacles);
        BUFFER_EACH (const struct obstacle, obstacle, &obstacles) {
            if (obstacle->thread == current_thread && close_cycle(&met, at, *obstacle, verdict))
                return true;
            if (!is_met(&met, obstacle->thread))
                BUFFER_PUSH(&met, struct met_obstacle, {*obstacle, at});
        }
    }
    return virtual_scheduler_exists() && find_closed_by_objects(verdict);
}

struct waiting_thread {
    const struct thread *thread;
    struct buffer obstacles;
    bool is_stuck;
    size_t place; /* on the way that is followed, from 1 */
};

struct wait_graph {
    struct buffer waiters;
    struct key_map numbers; /* by thread, from 1 */
};

/* NULL unless that thread is taken to be stuck. */
static struct waiting_thread *stuck_waiter(const struct wait_graph *graph, const struct thread *thread)
{
    uint64_t number = key_map_get(&graph->numbers, thread->id);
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
        if (is_stuck && (!lasting || lasting->thread == waiter->thread))
            lasting = obstacle;
    }
    return lasting;
}

/* Takes all that wait to be stuck, and then frees those for whom that does not hold up. */
static void find_stuck(struct wait_graph *graph)
{
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (waits_for_good(thread)) {
            struct waiting_thread *waiter =
                BUFFER_PUSH(&graph->waiters, struct waiting_thread, {thread, .is_stuck = true});
            obstacles_of(thread, &waiter->obstacles);
            *key_map_at(&graph->numbers, thread->id) = BUFFER_COUNT(&graph->waiters, struct waiting_thread);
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
        state = origin_mix(origin_mix(state, waiter->thread->id), thread_ticks(waiter->thread));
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
    find_stuck(&graph);
    uint64_t state = 0;
    BUFFER_EACH (struct waiting_thread, waiter, &graph.waiters)
        if (!state && waiter->is_stuck && !waiter->thread->daemon)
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
