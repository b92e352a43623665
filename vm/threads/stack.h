/* Walking a thread's Java frames. Nothing here collects or runs Java, so observers may use it. */
#pragma once

#include "vm/arena/text.h"
#include "vm/classes/class.h"
#include "vm/threads/thread.h"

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

/* Whether caller-sensitive methods look past this frame: reflection's and method handles' own. */
bool stack_is_plumbing(const struct method *method);
/* The class of the frame `depth` frames out from the running native method (0), not counting plumbing; or NULL. */
struct class *stack_caller(uint32_t depth);

/* Appends Class.method(File.java:12). */
void stack_describe_frame(struct text *text, struct method *method, uint32_t offset);
/* Appends a line "\tat Class.method(File.java:12)" for each frame that a stack trace would show, up to `limit`. */
void stack_describe(struct text *text, const struct thread *thread, uint32_t limit);
/* Appends the thread's name. */
void stack_describe_thread_name(struct text *text, const struct thread *thread);
