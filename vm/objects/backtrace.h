/* The frames that a Throwable remembers. */
#pragma once

#include "vm/classes/class.h"
#include "vm/inspect/objects.h"
#include "vm/threads/thread.h"

struct backtrace_frame {
    uint32_t method; /* narrow pointer */
    uint32_t offset;
};

/* The int[] of those in a Throwable's backtrace, or null. Passes no barrier. */
jref backtrace_peek_frames(jref backtrace);

/* Stores the current stack in a Throwable. May collect. */
void backtrace_fill(jref throwable);
/* The same for an error that was made in advance; allocates nothing, and keeps as many frames as it has room for. */
void backtrace_fill_reserved(jref throwable);
void backtrace_reserve(jref throwable);

/* Fills in a StackTraceElement. May collect. */
void backtrace_describe(jref element, struct method *method, uint32_t offset);
/* Fills in all of an array's from the first frames of a Throwable's backtrace. May collect. */
void backtrace_describe_all(jref elements, jref backtrace);
/* A new StackTraceElement[] with a thread's frames. May collect. */
jref backtrace_of_thread(const struct thread *thread, bool shows_hidden);

struct archive;
/* The frames of a Throwable's backtrace, if it has one. */
void backtrace_transfer(struct archive *archive, jref throwable);
