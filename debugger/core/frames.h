/* Frames, lines and local variables as a debugger shows them. Nothing here changes the run. */
#pragma once

#include "base/bytes.h"
#include "vm/inspect/stacks.h"

struct frame {
    struct method *method;
    union value *locals;
    uint32_t depth, offset;
    struct frame_map map;
};

/* Greater for a frame that is further in, and the same in every replay. */
static inline uint32_t frame_depth(const struct thread *thread, const union value *locals)
{
    return (uint32_t)(locals - thread->stack_base);
}

/* Appends a struct frame for each of the thread's, the innermost first. */
void frames_list(const struct thread *thread, struct buffer *frames);
/* False if the thread has no frame of this index. */
bool frames_find(const struct thread *thread, uint32_t index, struct frame *frame);

/* -1 without line numbers. */
int frames_line(const struct method *method, uint32_t offset);
/* Whether a return is at this offset, which may be PROBE_ANY_OFFSET. */
bool frames_is_return(const struct method *method, uint32_t offset);
/* Whether it is the JDK's, or made by the JDK. */
bool frames_is_library(const struct class *class);
/* Whether it is neither that nor hidden, and so one that the user has source for. */
bool frames_is_own(const struct class *class);
/* Own, and neither a test framework's nor a proxy: where a user wants to begin looking. */
bool frames_is_subject(const struct class *class);

/* False for a reference that the frame no longer keeps. */
bool frame_read(const struct frame *frame, uint32_t slot, char type, union value *value);
/* Null in a static or native method. */
jref frame_receiver(const struct frame *frame);

/* for (struct variable each = variables_of(method); variables_next(&each);) visits its LocalVariableTable. */
struct variable {
    const char *name, *type;
    uint32_t start, length, slot;
    struct code_table table;
};

struct variable variables_of(const struct method *method);
/* The same for the generic types, which only some variables have. */
struct variable variables_generic_of(const struct method *method);
bool variables_next(struct variable *variable);

static inline bool variable_is_live(const struct variable *variable, uint32_t offset)
{
    return offset - variable->start < variable->length;
}

/* The handler that will catch an exception that the thread is throwing; false if none will. */
bool frames_find_handler(const struct thread *thread, jref exception, struct frame *handler);
