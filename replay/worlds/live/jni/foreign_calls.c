/* libffi sees every function as one that fills all the registers for arguments, then has some words on the stack, and
 * returns two words. A function ignores the registers that it has no use for, so that fits them all. */
#include "replay/worlds/live/jni/foreign_calls.h"

#include "replay/worlds/live/jni/native_thread.h"
#include "replay/worlds/live/live_world.h"

#include <ffi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REGISTERS = FOREIGN_INTEGER_REGISTERS + FOREIGN_VECTOR_REGISTERS };

struct call_shape {
    ffi_cif interface;
    ffi_type result, *result_words[3], *parameters[REGISTERS + FOREIGN_MOST_STACK_WORDS];
};

struct upcall_stub {
    ffi_closure *closure;
    int64_t number;
    struct call_shape signature;
};

/* By the machine's numbers. */
static struct upcall_stub **stubs;
static size_t stub_capacity;

static void describe(struct call_shape *signature, size_t words, enum foreign_return kind)
{
    for (size_t i = 0; i < words; i++)
        signature->parameters[i] =
            i >= FOREIGN_INTEGER_REGISTERS && i < REGISTERS ? &ffi_type_double : &ffi_type_sint64;
    signature->result_words[0] = kind == FOREIGN_RETURN_VECTORS ? &ffi_type_double : &ffi_type_sint64;
    signature->result_words[1] = kind == FOREIGN_RETURN_INTEGERS ? &ffi_type_sint64 : &ffi_type_double;
    signature->result_words[2] = NULL;
    signature->result = (ffi_type){.type = FFI_TYPE_STRUCT, .elements = signature->result_words};
    ffi_prep_cif(&signature->interface, FFI_DEFAULT_ABI, words, &signature->result, signature->parameters);
}

struct foreign_results foreign_call_function(int64_t function, enum foreign_return kind, struct span arguments)
{
    struct call_shape signature;
    size_t words = arguments.length / sizeof(int64_t);
    describe(&signature, words, kind);
    void *values[words];
    for (size_t i = 0; i < words; i++)
        values[i] = (int64_t *)arguments.data + i;
    struct foreign_results results;
    ffi_call(&signature.interface, (void (*)(void))function, &results, values);
    return results;
}

static void run_upcall(ffi_cif *interface, void *results, void **values, void *stub)
{
    struct native_thread *thread = native_thread_current();
    if (!thread) {
        fputs("reprise: a thread that native code started cannot call Java: it used an upcall stub\n", stderr);
        native_thread_give_up();
    }
    int64_t words[interface->nargs];
    for (size_t i = 0; i < interface->nargs; i++)
        memcpy(&words[i], values[i], sizeof *words);
    JNIEnv *environment = &thread->environment;
    ASK_WITH(upcall, ((struct world_bytes){words, sizeof words}), NO_BYTES, ((struct upcall_stub *)stub)->number);
    memcpy(results, thread->inputs[0].data, sizeof(struct foreign_results));
}

LIVE(upcall_stub_create)
{
    size_t number = (size_t)call->arguments[0];
    if (number >= stub_capacity) {
        stubs = live_grow(stubs, stub_capacity, 2 * number + 1, sizeof *stubs);
        stub_capacity = 2 * number + 1;
    }
    void *code;
    ffi_closure *closure = ffi_closure_alloc(sizeof *closure, &code);
    if (!closure)
        return -ENOMEM;
    struct upcall_stub *stub = stubs[number] = live_grow(NULL, 0, 1, sizeof *stub);
    stub->closure = closure;
    stub->number = call->arguments[0];
    describe(&stub->signature, REGISTERS + (size_t)call->arguments[1], (enum foreign_return)call->arguments[2]);
    return ffi_prep_closure_loc(closure, &stub->signature.interface, run_upcall, stub, code) == FFI_OK ? (int64_t)code
                                                                                                       : -EINVAL;
}

LIVE(upcall_stub_free)
{
    struct upcall_stub **stub = &stubs[call->arguments[0]];
    ffi_closure_free((*stub)->closure);
    free(*stub);
    *stub = NULL;
    return 0;
}
