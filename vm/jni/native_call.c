/* The machine's side of a native call: it starts the call, and serves requests until the code returns. */
#include "vm/arena/failure.h"
#include "vm/classes/loader.h"
#include "vm/classfile/descriptor.h"
#include "vm/jni/jni.h"
#include "vm/jni/request.h"
#include "vm/natives/io/io.h"
#include "vm/objects/exception.h"
#include "vm/offheap/mapping.h"
#include "vm/offheap/offheap.h"
#include "vm/offheap/shared_memory.h"
#include "vm/revision.h"
#include "vm/threads/call.h"
#include "vm/threads/reentry.h"
#include "vm/threads/stack.h"

#include <poll.h>
#include <string.h>

#define AS_SERVER(name) [JNI_REQUEST_##name] = jni_serve_##name,
static int64_t (*server_of(int64_t kind))(struct jni_call *, const int64_t *)
{
    static int64_t (*const servers[])(struct jni_call *, const int64_t *) = {JNI_REQUESTS(AS_SERVER)};
    return (uint64_t)kind < JNI_REQUEST_LIMIT ? servers[kind] : NULL;
}
#undef AS_SERVER

/* Lets the native code run until its next request. Other threads run meanwhile if that takes long. */
static void exchange(struct jni_call *call, struct world_call message)
{
    if (!is_reentering())
        shared_memory_flush();
    message.arguments[0] = thread_platform(current_thread)->slot;
    while (is_reentering() || (world_perform(&message) >= 0 && message.output.length == 0)) {
        RESUMABLE_IF(call->may_be_reentered && !call->exception && call->frame == call->first_frame);
        current_thread->progress = call->frame;
        thread_wait_descriptor(world_take_descriptor(message.result), POLLIN, NO_TIMEOUT);
        message = (struct world_call){.operation = WORLD_jni_await, .arguments = {message.arguments[0]}};
    }
    if (message.result < 0) {
        struct text reason = {0};
        machine_fail("cannot run native code: %s", io_error_text(message.result, &reason));
    }
    if (message.output.length < sizeof call->request)
        machine_fail("the world's request for native code is cut short");
    if (message.output.length > sizeof call->request + JNI_BYTES_LIMIT)
        jni_misuse("gave one JNI function more than %d MB", JNI_BYTES_LIMIT >> 20);
    memcpy(&call->request, message.output.data, sizeof call->request);
    call->given.length = call->answer.length = 0;
    text_append(&call->given, (const char *)message.output.data + sizeof call->request,
                message.output.length - sizeof call->request);
}

static void serve(struct jni_call *call)
{
    if (!server_of(call->request.kind))
        machine_fail("the world's request for native code is of no known kind");
    int64_t value = server_of(call->request.kind)(call, call->request.operands);
    if (exception_pending())
        call->exception = exception_take();
    shared_memory_notice(&value, sizeof value);
    shared_memory_notice(call->answer.chars, call->answer.length);
    exchange(call, (struct world_call){.operation = WORLD_jni_answer,
                                       .arguments = {0, value, call->exception != 0},
                                       .inputs = {{call->answer.chars, call->answer.length}}});
}

static struct jni_call begin(struct loader *loader)
{
    jni_frame frame = is_reentering() ? (jni_frame)current_thread->progress : jni_frame_push(0);
    return (struct jni_call){.loader = loader, .first_frame = frame, .frame = frame};
}

/* Ends the call that `begin` began. */
static union value converse(struct jni_call *call, struct world_call start, char result_type,
                            struct foreign_results *results)
{
    struct local_root exception_root __attribute__((cleanup(local_root_end))) = {&call->exception, local_roots};
    local_roots = &exception_root;
    if (call_depth_enter()) {
        start.arguments[1] = thread_platform(current_thread)->id;
        for (exchange(call, start); call->request.kind != JNI_REQUEST_return;)
            serve(call);
        call_depth_leave();
    }
    /* With an exception pending, native code returns anything. */
    union value result = call->exception ? NO_VALUE : jni_value_in(result_type, call->request.operands[0]);
    while (call->frame)
        call->frame = jni_frame_pop(call->frame);
    if (results && !call->exception) {
        if (call->given.length != sizeof *results)
            machine_fail("the world's results of a foreign function are cut short");
        memcpy(results, call->given.chars, sizeof *results);
    }
    text_free(&call->given);
    text_free(&call->answer);
    return call->exception ? throw_object(call->exception) : result;
}

bool jni_refuse_hidden_address(int64_t address)
{
    if (mapping_is_hidden(address))
        throw_new("java/lang/UnsupportedOperationException", "%s",
                  revision_has(CHANGE_followed_native_memory)
                      ? "reprise cannot give native code an address in a file that is mapped as PRIVATE"
                      : "reprise cannot give native code an address in a mapped file: pass the buffer instead");
    return exception_pending();
}

static bool refuse_mapped_addresses(const struct method *method, const union value *parameter)
{
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type)) {
        if (*type == 'J' && jni_refuse_hidden_address(parameter->j))
            return true;
        parameter += descriptor_slots(*type);
    }
    return false;
}

union value jni_call_method(union value *args)
{
    struct stack_walk walk = stack_walk(current_thread);
    stack_next(&walk);
    struct method *method = walk.method;
    bool is_static = method->access & ACC_STATIC;
    const union value *parameter = args + !is_static;
    /* UnregisterNatives may have undone the binding. */
    if (!is_reentering() && (!jni_bind(method) || refuse_mapped_addresses(method, parameter)))
        return NO_VALUE;

    LOCAL_TEXT(shape);
    jni_append_shape(&shape, method);
    struct jni_call call = begin(method->holder->loader);
    call.may_be_reentered = !(method->access & ACC_SYNCHRONIZED);
    if (is_reentering())
        return converse(&call, (struct world_call){0}, shape.chars[0], NULL);
    int64_t values[shape.length];
    values[0] = jni_local(&call, is_static ? method->holder->mirror : args[0].ref);
    for (size_t i = 1; i < shape.length; parameter += descriptor_slots(shape.chars[i++]))
        values[i] = jni_value_out(&call, shape.chars[i], *parameter);
    shared_memory_notice(values, sizeof values);
    return converse(&call,
                    (struct world_call){.operation = WORLD_jni_call,
                                        .arguments = {[2] = jni_member_of(method)->function},
                                        .inputs = {{shape.chars, shape.length}, {values, sizeof values}}},
                    shape.chars[0], NULL);
}

void jni_call_with_text(int64_t function, const char *text)
{
    /* Its address is deterministic, and the function keeps it to itself: so off-heap memory stays private. */
    int64_t copy = offheap_allocate(strlen(text) + 1);
    if (!offheap_store(copy, text, strlen(text)))
        return;
    struct jni_call call = begin(loader_boot());
    converse(&call,
             (struct world_call){.operation = WORLD_jni_call,
                                 .arguments = {[2] = function},
                                 .inputs = {{"V", 1}, {&copy, sizeof copy}}},
             'V', NULL);
    offheap_free(copy);
}

int32_t jni_call_hook(int64_t function, struct loader *loader)
{
    struct jni_call call = begin(loader);
    return converse(&call, (struct world_call){.operation = WORLD_jni_call, .arguments = {[2] = function, true}}, 'I',
                    NULL)
        .i;
}

int32_t jni_call_foreign(int64_t function, enum foreign_return kind, struct world_bytes arguments,
                         struct foreign_results *results)
{
    shared_memory_notice(arguments.data, arguments.length);
    struct jni_call call = begin(loader_boot());
    return converse(&call,
                    (struct world_call){
                        .operation = WORLD_foreign_call, .arguments = {[2] = function, kind}, .inputs = {arguments}},
                    'I', results)
        .i;
}
