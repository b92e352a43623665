/* Taking turns with native code, and calling it through libffi. */
#include "replay/worlds/live/jni/native_thread.h"

#include "replay/worlds/live/jni/foreign_calls.h"
#include "replay/worlds/live/jni/functions.h"
#include "replay/worlds/live/live.h"
#include "replay/worlds/live/parts.h"

#include <ffi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <time.h>

enum {
    /* Most turns are over in less time than the kernel takes to wake a thread. */
    SPIN_NANOS = 10000,
    /* After this the machine runs other threads. */
    PATIENCE_NANOS = 1000000,
    NANOS_PER_SECOND = 1000000000,
    SIGNAL_STACK_BYTES = 65536,
};

struct live_native_threads {
    size_t capacity;
    struct native_thread **by_slot;
};

static _Thread_local struct native_thread *current;

struct native_thread *native_thread_current(void)
{
    return current;
}

bool live_is_in_native_code(void)
{
    return current != NULL;
}

void native_thread_give_up(void)
{
    static struct native_thread stranger;
    current = &stranger;
    abort();
}

/* Spinning only holds up a partner that shares this processor. */
static bool take_soon(sem_t *semaphore, int partners_processor)
{
    if (partners_processor == sched_getcpu())
        return false;
    for (int64_t end = live_steady_nanos() + SPIN_NANOS; sem_trywait(semaphore) < 0; __builtin_ia32_pause())
        if (live_steady_nanos() > end)
            return false;
    return true;
}

/* The native thread's side. */

static void await_message(struct native_thread *self)
{
    if (!take_soon(&self->has_message, self->machines_processor))
        while (sem_wait(&self->has_message) < 0)
            continue;
}

static void send_request(struct native_thread *self, struct jni_request request, const struct world_bytes parts[2])
{
    self->request.length = 0;
    buffer_append(&self->request, &request, sizeof request);
    for (int i = 0; parts && i < 2; i++)
        buffer_append(&self->request, parts[i].data, parts[i].length);
    self->processor = sched_getcpu();
    sem_post(&self->has_request);
    if (atomic_exchange(&self->wants_bell, false))
        eventfd_write(self->bell, 1);
}

static ffi_type *ffi_type_of(char letter)
{
    static ffi_type *const types[] = {
        ['V'] = &ffi_type_void,   ['Z'] = &ffi_type_uint8,  ['B'] = &ffi_type_sint8,  ['C'] = &ffi_type_uint16,
        ['S'] = &ffi_type_sint16, ['I'] = &ffi_type_sint32, ['J'] = &ffi_type_sint64, ['F'] = &ffi_type_float,
        ['D'] = &ffi_type_double, ['L'] = &ffi_type_pointer};
    return types[(int)letter];
}

/* The message is gone with the first request, but libffi has read it by then. */
static int64_t call_method(struct native_thread *self)
{
    const char *shape = (const char *)self->inputs[0].data;
    size_t count = self->inputs[0].length + 1;
    JNIEnv *environment = &self->environment;
    ffi_type *types[count];
    void *values[count];
    for (size_t i = 0; i < count; i++) {
        types[i] = ffi_type_of(i < 2 ? 'L' : shape[i - 1]);
        values[i] = i == 0 ? (void *)&environment : (int64_t *)self->inputs[1].data + i - 1;
    }
    ffi_cif interface;
    ffi_prep_cif(&interface, FFI_DEFAULT_ABI, count, ffi_type_of(shape[0]), types);
    int64_t result = 0;
    ffi_call(&interface, (void (*)(void))self->arguments[2], &result, values);
    return result;
}

/* `error` is native code's errno, which lasts from one call to the next as it does on HotSpot. */
static void run_call(struct native_thread *self, int *error)
{
    struct mapped_copy *outer_copies = self->mapped_copies;
    self->mapped_copies = NULL;
    self->exception_pending = false;
    errno = *error;
    int64_t result = self->arguments[3] ? ((jint(*)(JavaVM *, void *))self->arguments[2])(jni_virtual_machine(), NULL)
                                        : call_method(self);
    *error = errno;
    jni_release_mapped_copies(&self->environment);
    self->mapped_copies = outer_copies;
    send_request(self, (struct jni_request){JNI_REQUEST_return, {result}}, NULL);
}

static void run_foreign_call(struct native_thread *self, int *error)
{
    errno = *error;
    struct foreign_results results = foreign_call_function(self->arguments[2], (enum foreign_return)self->arguments[3],
                                                           buffer_span(&self->inputs[0]));
    *error = errno;
    send_request(self, (struct jni_request){JNI_REQUEST_return, {*error}},
                 (struct world_bytes[2]){{&results, sizeof results}});
}

/* Runs the calls that the machine makes, until it sends something else. */
static void run_calls(struct native_thread *self, int error)
{
    for (await_message(self); self->operation == WORLD_jni_call || self->operation == WORLD_foreign_call;
         await_message(self))
        (self->operation == WORLD_jni_call ? run_call : run_foreign_call)(self, &error);
    errno = error;
}

int64_t native_thread_ask(JNIEnv *environment, struct jni_request request, const struct world_bytes parts[2])
{
    struct native_thread *self = native_thread_of(environment);
    if (self != current) {
        fputs("reprise: native code used a JNIEnv on a thread that it does not belong to\n", stderr);
        native_thread_give_up();
    }
    int error = errno;
    send_request(self, request, parts);
    run_calls(self, error);
    self->exception_pending = self->arguments[2];
    return self->arguments[1];
}

static void *run_thread(void *argument)
{
    struct native_thread *self = current = argument;
    /* So that overflowing the stack is reported like any other crash. */
    char signal_stack[SIGNAL_STACK_BYTES];
    stack_t previous;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = sizeof signal_stack}, &previous);
    run_calls(self, 0);
    sigaltstack(&previous, NULL);
    current = NULL;
    buffer_free(&self->inputs[0]);
    buffer_free(&self->inputs[1]);
    buffer_free(&self->request);
    free(self);
    return NULL;
}

/* The machine's side. */

/* Returns 0 or a negative errno. */
static int64_t start_thread(struct live_world *world, struct native_thread **place, int64_t java_thread)
{
    int64_t number = live_adopt(world, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (number < 0)
        return number;
    struct native_thread *thread = live_grow(NULL, 0, 1, sizeof *thread);
    *thread = (struct native_thread){jni_functions(), java_thread, .bell = (int)number};
    sem_init(&thread->has_message, false, 0);
    sem_init(&thread->has_request, false, 0);
    pthread_t handle;
    int error = pthread_create(&handle, NULL, run_thread, thread);
    if (error) {
        live_release(world, number);
        free(thread);
        return -error;
    }
    *place = thread;
    return -pthread_detach(handle);
}

static void send_message(struct native_thread *thread, const struct world_call *call)
{
    thread->operation = call->operation;
    memcpy(thread->arguments, call->arguments, sizeof thread->arguments);
    for (int i = 0; i < 2; i++) {
        thread->inputs[i].length = 0;
        buffer_append(&thread->inputs[i], call->inputs[i].data, call->inputs[i].length);
    }
    thread->machines_processor = sched_getcpu();
    sem_post(&thread->has_message);
}

static int64_t hand_over_request(struct native_thread *thread, struct world_call *call)
{
    call->output = (struct world_bytes){thread->request.data, thread->request.length};
    return 0;
}

/* The bell may ring once too often, but never too seldom. */
static int64_t take_request_or_bell(struct native_thread *thread, struct world_call *call)
{
    atomic_store(&thread->wants_bell, true);
    return sem_trywait(&thread->has_request) == 0 ? hand_over_request(thread, call) : thread->bell;
}

static int64_t take_turn(struct native_thread *thread, struct world_call *call)
{
    send_message(thread, call);
    if (take_soon(&thread->has_request, thread->processor))
        return hand_over_request(thread, call);
    int64_t end = live_steady_nanos() + PATIENCE_NANOS;
    struct timespec deadline = {end / NANOS_PER_SECOND, end % NANOS_PER_SECOND};
    if (sem_clockwait(&thread->has_request, CLOCK_MONOTONIC, &deadline) == 0)
        return hand_over_request(thread, call);
    return take_request_or_bell(thread, call);
}

static struct native_thread **thread_in(struct live_world *world, size_t slot)
{
    if (!world->native_threads)
        world->native_threads = live_grow(NULL, 0, 1, sizeof *world->native_threads);
    struct live_native_threads *all = world->native_threads;
    if (slot >= all->capacity) {
        all->by_slot = live_grow(all->by_slot, all->capacity, 2 * slot + 1, sizeof *all->by_slot);
        all->capacity = 2 * slot + 1;
    }
    return &all->by_slot[slot];
}

LIVE(jni_call)
{
    struct native_thread **place = thread_in(world, call->arguments[0]);
    /* The Java thread that had the slot before has ended. */
    if (*place && (*place)->java_thread != call->arguments[1]) {
        live_release(world, (*place)->bell);
        send_message(*place, &(struct world_call){0});
        *place = NULL;
    }
    int64_t failure = *place ? 0 : start_thread(world, place, call->arguments[1]);
    return failure ? failure : take_turn(*place, call);
}

LIVE(foreign_call)
{
    return live_jni_call(world, call);
}

LIVE(jni_answer)
{
    return take_turn(*thread_in(world, call->arguments[0]), call);
}

LIVE(jni_await)
{
    struct native_thread *thread = *thread_in(world, call->arguments[0]);
    eventfd_t rings;
    eventfd_read(thread->bell, &rings);
    return take_request_or_bell(thread, call);
}
