/* Finds cycles of waiting. A thread waits for at most one other, so following the chains once finds them all. */
#include "vm/inspect/locks.h"

#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/library.h"
#include "vm/inspect/thread_view.h"
#include "vm/objects/heap_search.h"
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

static jref obstacle_of(const struct thread *thread, enum deadlock_scope scope)
{
    if (thread->state == THREAD_PARKED)
        return scope == DEADLOCK_MONITORS ? 0 : deadlock_synchronizer_owner(deadlock_awaited_lock(thread));
    const struct thread *other = NULL;
    if (thread->state == THREAD_IN_VM && thread->awaited_class && scope == DEADLOCK_INITIALISERS)
        other = thread->awaited_class->initialiser;
    else if (thread->state == THREAD_BLOCKED)
        other = deadlock_lock_owner(thread);
    return other && other->id != thread->id ? other->object : 0;
}

jref deadlock_obstacle(const struct thread *thread)
{
    return obstacle_of(thread, DEADLOCK_INITIALISERS);
}

struct thread *deadlock_held_up_by(const struct thread *thread)
{
    jref obstacle = deadlock_obstacle(thread);
    return obstacle ? thread_of(obstacle) : NULL;
}

static jref next_in_chain(jref object, enum deadlock_scope scope)
{
    struct thread outline;
    return thread_outline(object, &outline) ? obstacle_of(&outline, scope) : 0;
}

struct thread_objects deadlock_platform_threads(void)
{
    struct thread_objects all = {0};
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (!thread->is_virtual && thread->object && thread_of(thread->object))
            vector_push(&all, thread->object);
    return all;
}

struct deadlock_cycles deadlock_find_among(const struct thread_objects *threads, enum deadlock_scope scope)
{
    struct deadlock_cycles found = {0};
    struct object_set reached = {0};
    for (uint32_t i = 0; i < threads->count; i++) {
        jref end = threads->items[i], member = end;
        uint32_t steps = 0;
        for (; end && object_set_add(&reached, end); end = next_in_chain(end, scope))
            steps++;
        /* It has run into itself, and not into an earlier chain, if it passed its end on the way. */
        for (; end && steps && member != end; steps--)
            member = next_in_chain(member, scope);
        if (!end || !steps)
            continue;
        for (; steps; steps--, member = next_in_chain(member, scope))
            vector_push(&found.members, member);
        vector_push(&found.members, 0);
        found.count++;
    }
    object_set_free(&reached);
    return found;
}

struct deadlocks deadlock_find(enum deadlock_scope scope)
{
    struct thread_objects platform = deadlock_platform_threads();
    struct thread_objects members = deadlock_find_among(&platform, scope).members;
    struct deadlocks found = {0};
    for (uint32_t first = 0, end = 0; first < members.count; first = ++end) {
        bool has_virtual = false;
        for (; members.items[end]; end++)
            has_virtual |= java_thread_is_virtual(members.items[end]);
        for (uint32_t i = first; i <= end && !has_virtual; i++)
            vector_push(&found.threads, i < end ? thread_of(members.items[i]) : NULL);
        found.cycle_count += !has_virtual;
    }
    meta_free(members.items);
    meta_free(platform.items);
    return found;
}
