/* A continuation is one activation of the interpreter, on the stacks of the thread that runs it. Java calls do not
 * recurse in C, so unless a native has called back into Java, all of its state is in its Java frames, and it needs no C
 * stack of its own. Freezing packs those frames into two arrays, which its StackChunk holds, and leaves the activation.
 * Thawing unpacks them all, and begins a new one.
 *
 * Invariants:
 * - A frame is either on a stack or in a chunk. Thawing clears the chunk's references, and keeps its arrays for the
 * next time.
 * - Frozen frames are reached only through their Continuation, so they are collected with it. */
#include "vm/threads/continuation.h"

#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/java_virtual_thread.h"
#include "vm/classlib/upcalls.h"
#include "vm/inspect/stacks.h"
#include "vm/interp/frozen_frames.h"
#include "vm/interp/interpreter.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/reentry.h"

#define CHUNK(continuation) object_ref(continuation, LIBRARY_FIELD(continuation_chunk))
#define REFERENCES(chunk) object_ref(chunk, LIBRARY_FIELD(chunk_references))
#define WORDS(chunk) object_ref(chunk, LIBRARY_FIELD(chunk_words))
#define REFERENCE_COUNT(chunk) OBJECT_FIELD(int32_t, chunk, LIBRARY_FIELD(chunk_reference_count))

/* Frames that just fitted one carrier's stack must fit another's, which has a few more of its own. */
enum { SPARE_SLOTS = FRAME_MOST_SLOTS / 2 };

static void thaw(struct activation *activation)
{
    struct thread *thread = current_thread;
    jref chunk = CHUNK(*thread->continuation->object), references = REFERENCES(chunk);
    frozen_frames_unpack(activation, references, WORDS(chunk));
    for (int32_t i = 0; i < REFERENCE_COUNT(chunk); i++)
        array_set_ref(references, i, 0);
    REFERENCE_COUNT(chunk) = 0;
    if (!thread->continuation->is_virtual_thread)
        return;
    for (struct held_lock *lock = thread->locks.items; lock < thread->locks.items + thread->locks.count; lock++)
        if (lock->frame)
            lock->frame = activation->outermost + (lock->frame - thread->frozen_at);
    void (*resume)(void) = thread->resume;
    thread->resume = NULL;
    if (resume)
        resume();
}

bool continuation_run(const jref *object, bool is_virtual_thread)
{
    struct thread *thread = current_thread;
    struct continuation continuation = {.object = object,
                                        .below = thread->activation,
                                        .locks_below = is_virtual_thread ? 0 : thread->locks.count,
                                        .is_virtual_thread = is_virtual_thread,
                                        .outer = thread->continuation};
    thread->continuation = &continuation;
    if (is_reentering())
        interpreter_reenter();
    else if (!CHUNK(*object))
        upcall(UPCALL_continuation_enter, *object, false);
    else if (frame_stack_top() + frozen_frames_extent(WORDS(CHUNK(*object))) > thread->stack_limit + SPARE_SLOTS)
        throw_stack_overflow();
    else
        interpreter_resume(thaw);
    thread->continuation = continuation.outer;
    if (continuation.is_frozen)
        exception_take();
    return continuation.is_frozen;
}

enum pinning continuation_pinning(jref scope)
{
    const struct thread *thread = current_thread;
    const struct activation *innermost = thread->activation;
    for (const struct continuation *each = thread->continuation; each; each = each->outer) {
        if (each->critical_sections)
            return PINNED_BY_CRITICAL_SECTION;
        bool keeps_locks = each->is_virtual_thread && java_virtual_unmounts_in_monitors();
        if (thread->locks.count > each->locks_below && !keeps_locks)
            return PINNED_BY_MONITOR;
        if (innermost->outer != each->below)
            return PINNED_BY_NATIVE_FRAME;
        if (!scope || object_ref(*each->object, LIBRARY_FIELD(continuation_scope)) == scope)
            break;
        innermost = each->below;
    }
    return NOT_PINNED;
}

static bool has_room(jref array, uint32_t length)
{
    return array && (uint32_t)array_length(array) >= length;
}

/* The continuation gets a new chunk only once that is whole, since to Java having one means that it has started. */
static jref chunk_with_room(const jref *continuation, struct frozen_size size)
{
    jref chunk = CHUNK(*continuation) ?: object_new(KNOWN_CLASS("jdk/internal/vm/StackChunk"));
    ROOTED(chunk);
    if (chunk && !has_room(REFERENCES(chunk), size.references)) {
        jref references = array_new_of(KNOWN_CLASS("java/lang/Object"), (int32_t)size.references);
        object_set_ref(chunk, LIBRARY_FIELD(chunk_references), references);
    }
    if (!exception_pending() && !has_room(WORDS(chunk), size.words)) {
        jref words = array_new_primitive('I', (int32_t)size.words);
        object_set_ref(chunk, LIBRARY_FIELD(chunk_words), words);
    }
    if (exception_pending())
        return 0;
    object_set_ref(*continuation, LIBRARY_FIELD(continuation_chunk), chunk);
    return chunk;
}

bool continuation_freeze(void)
{
    struct thread *thread = current_thread;
    struct continuation *continuation = thread->continuation;
    reentry_require(continuation && !is_reentering());
    struct activation *activation = thread->activation;
    struct frozen_size size = frozen_frames_measure(activation);
    jref chunk = chunk_with_room(continuation->object, size);
    if (!chunk)
        return false;
    frozen_frames_pack(activation, REFERENCES(chunk), WORDS(chunk));
    REFERENCE_COUNT(chunk) = (int32_t)size.references;
    thread->frozen_at = activation->outermost;
    continuation->is_frozen = activation->is_frozen = true;
    throw_object(*continuation->object);
    return true;
}

size_t stack_frozen_bytes(jref continuation)
{
    jref chunk = CHUNK(continuation);
    if (!chunk || REFERENCE_COUNT(chunk) == 0)
        return 0;
    return sizeof(struct activation) + (FRAME_HEADER_SLOTS + frozen_frames_extent(WORDS(chunk))) * sizeof(union value);
}

struct stack_walk stack_walk_frozen(jref continuation, void *memory)
{
    if (!stack_frozen_bytes(continuation))
        return (struct stack_walk){0};
    struct activation *activation = memory;
    *activation = (struct activation){.outermost = (union value *)(activation + 1) + FRAME_HEADER_SLOTS};
    frozen_frames_unpack(activation, REFERENCES(CHUNK(continuation)), WORDS(CHUNK(continuation)));
    return (struct stack_walk){.activation = activation};
}
