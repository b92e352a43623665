/* Makes the exceptions that the VM throws. */
#include "vm/objects/exception.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/launch/options.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/observer.h"
#include "vm/threads/call.h"

#include <string.h>
#include <unistd.h>

/* As on HotSpot, only the first few OutOfMemoryErrors have a stack trace, since there is no memory to make more. */
enum { ERRORS_WITH_TRACES = 4 };

#define MESSAGE_OFFSET LIBRARY_FIELD(throwable_message)

static const char *const shortages[] = {"Java heap space", "Metaspace", "GC overhead limit exceeded",
                                        "Requested array size exceeds VM limit"};

static struct {
    jref without_trace[COUNT_OF(shortages)], with_trace[ERRORS_WITH_TRACES];
    uint32_t traces_used;
    struct class *stack_overflow;
    bool ready;
} reserve MACHINE_STATE;

jref exception_take(void)
{
    jref exception = current_thread->exception;
    current_thread->exception = 0;
    current_thread->exception_came_through = false;
    return exception;
}

bool exception_pending_is(const char *class_name)
{
    const struct symbol *name = symbol_of(class_name);
    for (struct class *class = exception_pending() ? class_of(current_thread->exception) : NULL; class;
         class = class->super)
        if (class->name == name && class->loader == loader_boot())
            return true;
    return false;
}

union value throw_object(jref exception)
{
    /* Null means that making the exception failed, and what that threw is pending. */
    if (exception)
        current_thread->exception = exception;
    return NO_VALUE;
}

/* Too early in boot, making an exception would only fail with another. */
static void check_can_throw(const char *class_name, const char *message)
{
    if (!current_thread->object)
        machine_fail("the class library could not boot: %s: %s", class_name, message);
}

union value throw_plain(const char *class_name)
{
    check_can_throw(class_name, "no message");
    exception_take();
    return throw_object(call_new(class_name, "()V"));
}

static jref make_exception(const char *class_name, const char *format, va_list arguments)
{
    LOCAL_TEXT(text);
    text_vprintf(&text, format, arguments);
    check_can_throw(class_name, text_chars(&text));
    jref message = string_from_utf8(text_chars(&text), text.length);
    return message ? call_new(class_name, "(Ljava/lang/String;)V", message) : 0;
}

union value throw_new(const char *class_name, const char *format, ...)
{
    exception_take();
    va_list arguments;
    va_start(arguments, format);
    throw_object(make_exception(class_name, format, arguments));
    va_end(arguments);
    return NO_VALUE;
}

union value throw_wrapped(const char *class_name, const char *format, ...)
{
    jref cause = exception_take();
    ROOTED(cause);
    va_list arguments;
    va_start(arguments, format);
    jref exception = make_exception(class_name, format, arguments);
    va_end(arguments);
    if (exception)
        object_set_ref(exception, LIBRARY_FIELD(throwable_cause), cause);
    return throw_object(exception);
}

union value throw_null_pointer(void)
{
    return throw_plain("java/lang/NullPointerException");
}

static void exit_if_asked(const char *message)
{
    enum { EXITED = 3, ABORTED = 134 };
    bool crashes = options_flag_is_on("CrashOnOutOfMemoryError", false);
    if (!crashes && !options_flag_is_on("ExitOnOutOfMemoryError", false))
        return;
    observe_log(STDOUT_FILENO, "%s due to java.lang.OutOfMemoryError: %s\n", crashes ? "Aborting" : "Terminating",
                message);
    machine_exit(crashes ? ABORTED : EXITED);
}

union value throw_out_of_memory(const char *message)
{
    if (!reserve.ready)
        machine_fail("the class library could not boot: %s ran out; raise its limit", message);
    OBSERVE(ran_out, message);
    exit_if_asked(message);
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(shortages) && strcmp(shortages[kind], message) != 0)
        kind++;
    jref error = reserve.without_trace[kind];
    if (reserve.traces_used < ERRORS_WITH_TRACES) {
        jref shared_message = object_ref(error, MESSAGE_OFFSET);
        error = reserve.with_trace[reserve.traces_used++];
        object_set_ref(error, MESSAGE_OFFSET, shared_message);
        backtrace_fill_reserved(error);
    }
    return throw_object(error);
}

/* There is no stack to run a constructor on. */
union value throw_stack_overflow(void)
{
    if (!reserve.ready)
        machine_fail("the class library could not boot: the stack ran out; raise -Xss");
    exception_take();
    jref error = object_new(reserve.stack_overflow);
    ROOTED(error);
    if (error)
        backtrace_fill(error);
    return exception_pending() ? NO_VALUE : throw_object(error);
}

void exception_make_reserve(void)
{
    struct class *out_of_memory = KNOWN_CLASS("java/lang/OutOfMemoryError");
    reserve.stack_overflow = KNOWN_CLASS("java/lang/StackOverflowError");
    if (!class_initialise(out_of_memory) || !class_initialise(reserve.stack_overflow))
        return;
    for (size_t i = 0; i < COUNT_OF(shortages); i++) {
        roots_add_global(&reserve.without_trace[i]);
        reserve.without_trace[i] = object_new(out_of_memory);
        jref message = string_new(shortages[i]);
        object_set_ref(reserve.without_trace[i], MESSAGE_OFFSET, message);
    }
    for (size_t i = 0; i < ERRORS_WITH_TRACES; i++) {
        roots_add_global(&reserve.with_trace[i]);
        reserve.with_trace[i] = object_new(out_of_memory);
        backtrace_reserve(reserve.with_trace[i]);
    }
    reserve.ready = true;
}

ARCHIVE_PART(reserved_errors)
{
    for (size_t i = 0; i < COUNT_OF(shortages); i++)
        roots_transfer_global(archive, &reserve.without_trace[i]);
    for (size_t i = 0; i < ERRORS_WITH_TRACES; i++)
        roots_transfer_global(archive, &reserve.with_trace[i]);
    ARCHIVE_BELOW(archive, reserve.traces_used, ERRORS_WITH_TRACES + 1);
    ARCHIVE_POINTER(archive, CLASS, reserve.stack_overflow);
    ARCHIVE_NUMBER(archive, reserve.ready);
}
