/* How a thread gets its C stack back after a portable checkpoint, which has none.
 *
 * The thread starts again, and makes the same C calls that it was in. Each of them sees that it is *reentered*, and
 * goes straight on to its call into Java or to its wait, without the effects that it had the first time. A call into
 * Java gets its frames from the checkpoint, and the interpreter makes the next C call. The wait ends the reentry, and
 * returns when the thread runs again.
 *
 * Only code that says so can do that: a call with call_resumably, a wait with RESUMABLE. While a thread is anywhere
 * else, no checkpoint is taken. What such code needs to go on, beyond its arguments, it keeps in the thread's
 * `progress`. */
#pragma once

#include "vm/arena/failure.h"
#include "vm/inspect/threads.h"

struct reentry {
    void (*thaw)(struct activation *activation);
    void (*arrive)(void);
    jref constructed; /* of the activation that was thawed last */
};

/* NULL unless the current thread is being reentered. */
extern struct reentry *reentry;

static inline bool is_reentering(void)
{
    return __builtin_expect(reentry != NULL, 0);
}

/* For what a run cannot get wrong, but a damaged checkpoint can. */
static inline void reentry_require(bool holds)
{
    if (!holds)
        machine_fail("its checkpoint cannot be restored: a thread is not where its frames say");
}

static inline bool resumable_exchange(bool is_resumable)
{
    bool before = current_thread->is_resumable;
    current_thread->is_resumable = is_resumable;
    return before;
}

static inline void resumable_end(const bool *before)
{
    current_thread->is_resumable = *before;
}

/* Says, until the end of the scope, whether a wait can be reentered. */
#define RESUMABLE_IF(condition) \
    const bool was_resumable __attribute__((cleanup(resumable_end), unused)) = resumable_exchange(condition)
#define RESUMABLE RESUMABLE_IF(true)
/* For a helper, whose caller has the first word. */
#define RESUMABLE_ONLY_IF(condition) RESUMABLE_IF(current_thread->is_resumable && (condition))
