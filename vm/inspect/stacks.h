/* A thread's Java frames, for reading. Nothing here collects or runs Java.
 *
 * A reader sees the frames that the interpreter would have, whichever tier runs them and whatever it has inlined. A
 * walk, and all that it points to, holds until the machine runs on. */
#pragma once

#include "vm/arena/text.h"
#include "vm/inspect/classes.h"

/* for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);) visits frames from the innermost out. */
struct stack_walk {
    struct method *method;
    union value *frame; /* the locals; also identifies the frame in struct held_lock */
    uint32_t offset;    /* of the bytecode that it is at; 0 in a native method */

    const struct activation *activation;
    const struct instruction *at;
};

struct stack_walk stack_walk(const struct thread *thread);
bool stack_next(struct stack_walk *walk);

/* The frames of a jdk.internal.vm.Continuation that is not running, such as an unmounted virtual thread's. They are
 * copied to the caller's `memory`, of stack_frozen_bytes; that is 0 if there are none. */
size_t stack_frozen_bytes(jref continuation);
struct stack_walk stack_walk_frozen(jref continuation, void *memory);

static inline bool stack_is_exhausted(const struct stack_walk *walk)
{
    return !walk->activation;
}

/* What a frame's locals hold where it now stands. All zero for a native method, and for one that has yet to begin. */
struct frame_map {
    const uint32_t *references; /* a bit for each local that holds a reference which is still kept */
    uint32_t local_count;
    uint32_t first_offset; /* of the bytecodes that run as one step with the one that it is at */
};

struct frame_map stack_frame_map(const struct stack_walk *walk);
/* Null unless the frame has that local, and it holds a reference. */
jref stack_local_reference(const struct stack_walk *walk, uint32_t index);

/* The method of the current thread's innermost frame, which it must have. Quicker than a walk. */
struct method *stack_running_method(void);

/* Whether caller-sensitive methods look past this frame: reflection's and method handles' own. */
bool stack_is_plumbing(const struct method *method);
/* Appends Class.method(File.java:12). */
void stack_describe_frame(struct text *text, struct method *method, uint32_t offset);
/* Appends a line "\tat Class.method(File.java:12)" for each frame that a stack trace would show, up to `limit`. */
void stack_describe(struct text *text, const struct thread *thread, uint32_t limit);
/* Appends the thread's name. */
void stack_describe_thread_name(struct text *text, const struct thread *thread);
