/* One thread's state, frames and locks, for the dumps that the library writes itself from JDK 25 on. */
#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/reflection.h"
#include "vm/inspect/locks.h"
#include "vm/inspect/thread_view.h"
#include "vm/natives/native.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"
#include "vm/threads/stack.h"

#define SNAPSHOT "jdk/internal/vm/ThreadSnapshot"
#define ELEMENT "java/lang/StackTraceElement"
#define LOCK SNAPSHOT "$ThreadLock"

/* As the library's BlockerLockType has them. */
enum { PARK_BLOCKER, WAITING_TO_LOCK, WAITING_ON };

/* Among the frames that a stack trace shows; -1 if it has none. */
static int32_t depth_of(const struct thread *thread, const struct held_lock *lock)
{
    int32_t depth = 0;
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk); depth += !(walk.method->marks & MARK_HIDDEN))
        if (walk.frame == lock->frame)
            return depth;
    return -1;
}

/* A monitor that it waits on is not its own meanwhile. */
static bool is_owned(const struct thread *thread, const struct held_lock *lock)
{
    return lock->object != thread->blocker;
}

static jref new_locks(const struct thread *thread, struct class *class)
{
    int32_t count = 0;
    for (uint32_t i = 0; thread && i < thread->locks.count; i++)
        count += is_owned(thread, &thread->locks.items[i]);
    jref locks = array_new_of(class, count);
    ROOTED(locks);
    for (int32_t i = 0; i < count && !exception_pending(); i++) {
        jref lock = object_new(class);
        array_set_ref(locks, i, lock);
    }
    return locks;
}

static void fill_in(jref snapshot, const struct thread *thread, jref locks)
{
    int32_t filled = 0;
    for (uint32_t i = thread->locks.count; i-- > 0 && filled < array_length(locks);) {
        if (!is_owned(thread, &thread->locks.items[i]))
            continue;
        jref lock = array_ref(locks, filled++);
        OBJECT_FIELD(int32_t, lock, KNOWN_FIELD(LOCK, "depth")) = depth_of(thread, &thread->locks.items[i]);
        object_set_ref(lock, KNOWN_FIELD(LOCK, "obj"), thread->locks.items[i].object);
    }
    object_set_ref(snapshot, KNOWN_FIELD(SNAPSHOT, "locks"), locks);
    object_set_ref(snapshot, KNOWN_FIELD(SNAPSHOT, "name"), object_ref(thread->object, LIBRARY_FIELD(thread_name)));
    object_set_ref(snapshot, KNOWN_FIELD(SNAPSHOT, "carrierThread"), thread->carrier ? thread->carrier->object : 0);
    object_set_ref(snapshot, KNOWN_FIELD(SNAPSHOT, "blockerObject"), deadlock_awaited_lock(thread));
    const struct field *owner = class_declared_field(class_of(snapshot), SYMBOL("parkBlockerOwner"));
    if (owner && thread->state == THREAD_PARKED) /* early updates lack the field */
        object_set_ref(snapshot, owner->offset, deadlock_synchronizer_owner(deadlock_awaited_lock(thread)));
    OBJECT_FIELD(int32_t, snapshot, KNOWN_FIELD(SNAPSHOT, "blockerTypeOrdinal")) =
        thread->state == THREAD_BLOCKED   ? WAITING_TO_LOCK
        : thread->state == THREAD_WAITING ? WAITING_ON
                                          : PARK_BLOCKER;
    OBJECT_FIELD(int32_t, snapshot, KNOWN_FIELD(SNAPSHOT, "threadStatus")) =
        thread_status_bits(thread->mounted ? &(struct thread){.state = THREAD_PARKED} : thread);
}

/* Whatever runs Java comes first or last, so that the thread stands still between. Allocating may move what a view
 * holds, so it is taken anew each time. */
NATIVE_SINCE(later_jdks, thread_snapshot, SNAPSHOT ".create(Ljava/lang/Thread;)L" SNAPSHOT ";")
{
    struct class *lock_class = KNOWN_CLASS(LOCK), *element = KNOWN_CLASS(ELEMENT);
    if (!lock_class || !element || !class_initialise(lock_class) || !class_initialise(element))
        return NO_VALUE;
    jref snapshot = reflection_allocate(KNOWN_CLASS(SNAPSHOT));
    ROOTED(snapshot);
    LOCAL_THREAD_VIEW(view);
    if (!snapshot || !thread_view_of(&view, args[0].ref))
        return ref_value(0);
    jref trace = backtrace_of_thread(thread_view_of(&view, args[0].ref), false);
    object_set_ref(snapshot, KNOWN_FIELD(SNAPSHOT, "stackTrace"), trace);
    jref locks = trace ? new_locks(thread_view_of(&view, args[0].ref), lock_class) : 0;
    const struct thread *thread = thread_view_of(&view, args[0].ref);
    if (exception_pending() || !thread)
        return ref_value(0);
    fill_in(snapshot, thread, locks);
    call_static(ELEMENT, "of", "([L" ELEMENT ";)[L" ELEMENT ";",
                object_ref(snapshot, KNOWN_FIELD(SNAPSHOT, "stackTrace")));
    return ref_value(snapshot);
}
