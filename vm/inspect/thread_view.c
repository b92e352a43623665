/* A view that is made up is one block: the struct thread, its frames, and its locks, which point at those. */
#include "vm/inspect/thread_view.h"

#include "vm/classlib/java_virtual_thread.h"
#include "vm/inspect/library.h"
#include "vm/inspect/stacks.h"
#include "vm/interp/frame.h"

/* Below the outermost frame, so that a frame has the depth here that it has when it is mounted. */
enum { RESULT_SLOTS = 1 };

static bool is_whole(const struct thread *thread)
{
    return thread && (!thread->is_virtual || (thread->carrier && thread->state != THREAD_UNMOUNTED && !thread->resume));
}

bool thread_outline(jref object, struct thread *outline)
{
    const struct thread *known = object ? thread_of(object) : NULL;
    if (is_whole(known)) {
        *outline = *known;
        return true;
    }
    enum virtual_phase phase = object && java_thread_is_virtual(object) ? java_virtual_phase(object) : VIRTUAL_DEAD;
    if (phase == VIRTUAL_DEAD)
        return false;
    *outline = (struct thread){.object = object,
                               .current = object,
                               .id = java_thread_link(object),
                               .state = THREAD_UNMOUNTED,
                               .is_virtual = true,
                               .daemon = true};
    if (known)
        outline->locks = known->locks;
    if (phase == VIRTUAL_PARKED || phase == VIRTUAL_PARKED_TIMED) {
        outline->state = THREAD_PARKED;
        outline->timed = phase == VIRTUAL_PARKED_TIMED;
    } else if (known && known->resume) {
        outline->blocker = known->blocker;
        outline->timed = known->timed;
        if (phase == VIRTUAL_IN_MONITOR && known->state != THREAD_RUNNABLE)
            outline->state = known->state;
    }
    return true;
}

size_t thread_view_bytes(jref object)
{
    const struct thread *known = object ? thread_of(object) : NULL;
    if (!object || is_whole(known) || !java_thread_is_virtual(object))
        return 0;
    return sizeof *known + stack_frozen_bytes(java_virtual_continuation(object)) +
           (known ? known->locks.count * sizeof(struct held_lock) : 0);
}

const struct thread *thread_view_in(void *memory, jref object)
{
    const struct thread *known = object ? thread_of(object) : NULL;
    if (!thread_view_bytes(object))
        return known;
    struct thread *view = memory;
    if (!thread_outline(object, view))
        return NULL;
    jref continuation = java_virtual_continuation(object);
    view->locks.items = (struct held_lock *)((char *)(view + 1) + stack_frozen_bytes(continuation));
    if (stack_is_exhausted((struct stack_walk[]){stack_walk_frozen(continuation, view + 1)})) {
        view->locks.count = 0;
        return view;
    }
    view->activation = (struct activation *)(view + 1);
    view->stack_base = view->activation->outermost - FRAME_HEADER_SLOTS - RESULT_SLOTS;
    view->stack_limit = (union value *)view->locks.items;
    for (uint32_t i = 0; i < view->locks.count; i++) {
        struct held_lock *lock = &view->locks.items[i];
        *lock = known->locks.items[i];
        if (lock->frame)
            lock->frame = view->activation->outermost + (lock->frame - known->frozen_at);
    }
    return view;
}

const struct thread *thread_view_of(struct thread_view *view, jref object)
{
    size_t bytes = thread_view_bytes(object);
    thread_view_free(view);
    view->memory = bytes ? meta_allocate(bytes) : NULL;
    return thread_view_in(view->memory, object);
}

void thread_view_free(struct thread_view *view)
{
    meta_free(view->memory);
    view->memory = NULL;
}
