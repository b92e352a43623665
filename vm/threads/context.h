/* The stacks of threads, and moving between them and the host's. */
#pragma once

#include "vm/control/evaluation.h"
#include "vm/control/pausing.h"
#include "vm/threads/thread.h"

/* Gives a thread a Java stack of this size and a C stack to match, on which it will start in `start`. False if there is
 * no room. */
bool context_create(struct thread *thread, uint64_t java_stack_bytes, void (*start)(void));

/* Makes `next` the current thread. If the one that is left has ended, it is freed. */
void context_switch_to(struct thread *next);

/* Makes a virtual thread the current one, on the stacks of its carrier and above its frames; and the carrier again. */
void context_mount(struct thread *thread);
void context_unmount(void);

/* From the host: runs the current thread until context_pause or context_leave. */
void context_enter(void);
_Noreturn void context_leave(void);

/* Whether the caller runs on a thread's stack. */
bool context_is_inside(void);

/* What entering the interpreter from C, or any other recursion in C, is charged in slots of the Java stack. */
enum { CONTEXT_C_CALL_SLOTS = 64 };

/* Ends the machine if the C stack is about to run out, which that charge is meant to prevent. */
void context_check_c_stack(void);

/* Frees the stacks of a thread that will not run again. */
void context_free(struct thread *thread);

/* The part of each C stack that is in use, with the registers of its callers. */
void context_visit_c_stacks(void (*visit)(const void *start, const void *end));
