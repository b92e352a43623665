/* The host threads on which native code runs, one for each Java thread that has called any.
 *
 * So native code keeps its thread-local state and its locks, and may block. A thread and the machine take turns: while
 * the machine serves a request, the thread waits for the answer. */
#pragma once

#include "base/bytes.h"
#include "vm/world/world.h"

#include <jni.h>
#include <semaphore.h>
#include <stdatomic.h>

/* The copy that native code has of a mapped buffer, until the call returns. */
struct mapped_copy {
    int64_t address;
    char *bytes;
    struct mapped_copy *next;
};

struct native_thread {
    JNIEnv environment; /* first, so that a JNIEnv * leads here */
    int64_t java_thread;

    /* From the machine: a call, an answer, or operation 0 to end. */
    sem_t has_message;
    enum world_operation operation;
    int64_t arguments[4];
    struct buffer inputs[2];

    /* To the machine. */
    sem_t has_request;
    struct buffer request;
    atomic_bool wants_bell; /* the machine has stopped waiting */
    int bell;               /* the host's descriptor */
    int64_t bell_number;    /* the world's */

    atomic_int processor, machines_processor; /* on which each last took its turn */
    bool exception_pending;
    struct mapped_copy *mapped_copies; /* of the innermost call */
};

/* NULL on any other thread. */
struct native_thread *native_thread_current(void);
/* Ends the process as a crash of native code does, from any thread. */
_Noreturn void native_thread_give_up(void);

/* Sends a request whose bytes are `parts` in turn, and returns the answer's value. The answer's bytes are in
 * inputs[0] until the next request. */
int64_t native_thread_ask(JNIEnv *environment, struct jni_request request, const struct world_bytes parts[2]);

#define ASK_WITH(name, first, second, ...)                                                  \
    native_thread_ask(environment, (struct jni_request){JNI_REQUEST_##name, {__VA_ARGS__}}, \
                      (struct world_bytes[]){first, second})
#define NO_BYTES ((struct world_bytes){0})
/* ASK(superclass, NUMBER(class)), where `environment` is in scope. */
#define ASK(name, ...) ASK_WITH(name, NO_BYTES, NO_BYTES, __VA_ARGS__)
#define NUMBER(pointer) ((int64_t)(intptr_t)(pointer))

static inline struct native_thread *native_thread_of(JNIEnv *environment)
{
    return (struct native_thread *)environment;
}
