/* Finds cycles of waiting. A thread waits for at most one other, so following the chains once finds them all. */
#include "vm/inspect/locks.h"

#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/objects/object.h"
#include "vm/threads/monitor.h"

#define SYNCHRONIZER "java/util/concurrent/locks/AbstractOwnableSynchronizer"

jref deadlock_awaited_lock(const struct thread *thread)
{
    if (thread->state == THREAD_PARKED)
        return object_ref(thread->object, LIBRARY_FIELD(thread_park_blocker));
    return thread->state == THREAD_BLOCKED || thread->state == THREAD_WAITING ? thread->blocker : 0;
}

jref deadlock_synchronizer_owner(jref object)
{
    /* By name, since the class must not be loaded just for this. It extends Object, and so has the depth 1. */
    const struct class *ancestor = object ? class_of(object)->display[1] : NULL;
    if (!ancestor || ancestor->name != SYMBOL(SYNCHRONIZER) || ancestor->loader != loader_boot())
        return 0;
    return object_ref(object, LIBRARY_FIELD(synchronizer_owner));
}

struct thread *deadlock_lock_owner(const struct thread *thread)
{
    jref lock = deadlock_awaited_lock(thread);
    if (lock && thread->state != THREAD_PARKED)
        return monitor_owner(lock);
    jref owner = deadlock_synchronizer_owner(lock);
    return owner ? thread_of(owner) : NULL;
}

static struct thread *held_up_by(const struct thread *thread, enum deadlock_scope scope)
{
    if (thread->state == THREAD_IN_VM && thread->awaited_class && scope == DEADLOCK_INITIALISERS)
        return thread->awaited_class->initialiser;
    bool counts = thread->state == THREAD_BLOCKED || (scope != DEADLOCK_MONITORS && thread->state == THREAD_PARKED);
    struct thread *owner = counts ? deadlock_lock_owner(thread) : NULL;
    return owner == thread && thread->state == THREAD_BLOCKED ? NULL : owner;
}

struct thread *deadlock_held_up_by(const struct thread *thread)
{
    return held_up_by(thread, DEADLOCK_INITIALISERS);
}

struct deadlocks deadlock_find(enum deadlock_scope scope)
{
    uint32_t slots = 0;
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (thread->slot >= slots)
            slots = thread->slot + 1;
    /* For each slot, the id of the thread whose chain came by first. */
    uint32_t *reached_from = meta_allocate(slots * sizeof *reached_from);

    struct deadlocks found = {0};
    for (struct thread *start = thread_oldest(); start; start = start->younger) {
        struct thread *at = start;
        for (; at && !reached_from[at->slot]; at = held_up_by(at, scope))
            reached_from[at->slot] = start->id;
        if (!at || reached_from[at->slot] != start->id)
            continue;
        struct thread *member = at;
        do {
            vector_push(&found.threads, member);
            member = held_up_by(member, scope);
        } while (member != at);
        vector_push(&found.threads, NULL);
        found.cycle_count++;
    }
    meta_free(reached_from);
    return found;
}
