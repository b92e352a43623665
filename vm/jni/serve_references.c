/* Serves JNI's functions for versions, references, exceptions, monitors and threads. */
#include "vm/classes/loader.h"
#include "vm/classlib/reflection.h"
#include "vm/classlib/versions.h"
#include "vm/jni/jni.h"
#include "vm/jni/request.h"
#include "vm/natives/io/io.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/threads/call.h"
#include "vm/threads/monitor.h"
#include "vm/threads/stack.h"

#include <unistd.h>

#define THROWABLE "java/lang/Throwable"

/* From version 9 on, the upper half is the number of the JDK that brought it. */
enum { VERSION_SHIFT = 16 };
static const int32_t versions[] = {0x10001, 0x10002,  0x10004,  0x10006,  0x10008, 0x90000,
                                   0xa0000, 0x130000, 0x140000, 0x150000, 0x180000};

static int32_t newest_version(void)
{
    size_t index = COUNT_OF(versions) - 1;
    while (versions[index] >> VERSION_SHIFT > (int32_t)library_version())
        index--;
    return versions[index];
}

bool jni_has_version(int32_t version)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (version == versions[i])
            return version <= newest_version();
    return false;
}

SERVE(version)
{
    return newest_version();
}

SERVE(is_virtual_thread)
{
    struct class *virtual = loader_find_loaded(loader_boot(), SYMBOL("java/lang/BaseVirtualThread"));
    jref object = jni_handle_object(operands[0]);
    return object && virtual && class_is_subtype(class_of(object), virtual);
}

SERVE(fatal_error)
{
    jni_misuse("reported a fatal error: %s", jni_text_at(call, 0));
}

SERVE(new_reference)
{
    jref object = jni_handle_object(operands[0]);
    return operands[1] == JNI_SCOPE_WEAK     ? jni_handle_new_weak(object)
           : operands[1] == JNI_SCOPE_GLOBAL ? jni_handle_new_global(object)
                                             : jni_local(call, object);
}

SERVE(delete_reference)
{
    jni_handle_delete(operands[0], (enum jni_scope)operands[1]);
    return 0;
}

SERVE(reference_scope)
{
    return jni_handle_scope(operands[0]);
}

SERVE(push_frame)
{
    call->frame = jni_frame_push(call->frame);
    return 0;
}

SERVE(pop_frame)
{
    jref kept = jni_handle_object(operands[0]);
    if (call->frame != call->first_frame)
        call->frame = jni_frame_pop(call->frame);
    return jni_local(call, kept);
}

SERVE(is_same)
{
    jref first = jni_handle_object(operands[0]);
    return first == jni_handle_object(operands[1]);
}

SERVE(raise)
{
    call->exception = jni_instance(operands[0], KNOWN_CLASS(THROWABLE));
    return 0;
}

SERVE(raise_new)
{
    struct class *class = jni_class(operands[0]);
    if (!class_is_subtype(class, KNOWN_CLASS(THROWABLE)))
        jni_misuse("gave ThrowNew the class %s", class_external_name(class));
    const char *descriptor = call->given.length ? "(Ljava/lang/String;)V" : "()V";
    struct method *constructor = class_declared_method(class, SYMBOL("<init>"), symbol_of(descriptor));
    if (!constructor) {
        throw_new("java/lang/NoSuchMethodError", "%s: method 'void <init>(%s)' not found", class_external_name(class),
                  call->given.length ? "java.lang.String" : "");
        return 0;
    }
    jref exception = reflection_allocate(class);
    ROOTED(exception);
    jref message = exception && call->given.length ? string_new(jni_text_at(call, 0)) : 0;
    if (!exception_pending())
        call_method(constructor, (union value[]){ref_value(exception), ref_value(message)});
    call->exception = exception; /* unless making it threw another */
    return 0;
}

SERVE(pending_exception)
{
    return jni_local(call, call->exception);
}

static void print_exception(jref exception)
{
    ROOTED(exception);
    LOCAL_TEXT(heading);
    text_printf(&heading, "Exception in thread \"");
    stack_describe_thread_name(&heading, current_thread);
    text_printf(&heading, "\" ");
    io_offer(STDERR_FILENO, heading.chars, heading.length, IO_CURRENT_POSITION);
    call_virtual(exception, "printStackTrace", "()V");
    exception_take();
}

SERVE(clear_exception)
{
    jref exception = call->exception;
    call->exception = 0;
    if (exception && operands[0])
        print_exception(exception);
    return 0;
}

SERVE(enter_monitor)
{
    jref object = jni_handle_object(operands[0]);
    if (object)
        monitor_enter(object, NULL);
    else
        throw_null_pointer();
    return exception_pending() ? -1 : 0;
}

SERVE(exit_monitor)
{
    jref object = jni_handle_object(operands[0]);
    if (!object)
        throw_null_pointer();
    else if (!monitor_exit(object))
        throw_new("java/lang/IllegalMonitorStateException", "current thread is not owner");
    return exception_pending() ? -1 : 0;
}
