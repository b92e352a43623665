/* The layout of a Java stack.
 *
 * A frame is a pointer to its registers; its header lies just below them. Frames are untagged: the site of the
 * instruction that a frame is at says which registers are references. */
#pragma once

#include "vm/interp/translation.h"
#include "vm/threads/thread.h"

struct frame_header {
    uint32_t call; /* the caller's struct call */
    uint32_t method;
    const void *resume; /* where compiled code returns to */
};

enum { FRAME_HEADER_SLOTS = sizeof(struct frame_header) / sizeof(union value), FRAME_MOST_SLOTS = UINT16_MAX };

/* Where a frame of a portable checkpoint waits. The numbers are in its format. */
enum stance {
    RUNNING,
    IN_CALL,
    STOPPED, /* before its bytecode; before a branch that follows lcmp, with lcmp's operands */
    ENTERING_MONITOR,
    LOCKING_METHOD,
    INITIALISING, /* a class that its bytecode names */
    IN_NATIVE,
    STANCE_COUNT
};

/* One entry from C into the interpreter. `frame` and `at` are those of its innermost frame, and are up to date whenever
 * C code other than a handler runs. */
struct activation {
    union value *frame;
    struct instruction *at;
    union value *outermost;
    bool unwinding;          /* the innermost frame's operand stack is gone */
    bool is_thawed;          /* it begins by finishing the instruction or the native call that it is at */
    bool is_frozen;          /* its frames are in the heap now: the pending exception is none, and only gets it out */
    bool is_resumable;       /* it was entered by call_resumably */
    enum stance stance;      /* RUNNING, unless it begins by a reentry */
    const jref *constructed; /* the object that its native has made, while that calls the constructor */
    struct activation *outer;
};

static inline struct frame_header *frame_header(union value *frame)
{
    return (struct frame_header *)frame - 1;
}

static inline union value *frame_caller(union value *frame)
{
    return frame - ((const struct call *)wide_pointer(frame_header(frame)->call))->frame_slots;
}

static inline struct method *frame_method(union value *frame)
{
    return wide_pointer(frame_header(frame)->method);
}

/* NULL for a frame that is at a stub. Its method may have been translated since, by a call further in. */
static inline const struct translation *frame_translation(union value *frame, const struct instruction *at)
{
    return instruction_is_stub(at) ? NULL : frame_method(frame)->translation;
}

/* The first slot above an activation's frames. */
union value *frame_top_of(const struct activation *activation);
/* The first slot of the current thread's stack that no frame uses. */
union value *frame_stack_top(void);

void frame_visit_roots(const struct thread *thread, root_visitor visit, void *context);

/* Adds the primitive locals of the running frame, which is at a stop point, to the digest. */
void frame_digest_primitives(void);

/* Pops frames until one has a handler for the pending exception, and leaves `activation` at that handler with the
 * exception on its stack. Returns the handler's `rest`, or -1 once all of the activation's frames are gone. */
int32_t frame_unwind(struct activation *activation);
