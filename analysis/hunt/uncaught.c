/* Looks at the thread's handler, and at the code that made the exception. */
#include "analysis/hunt/uncaught.h"

#include "analysis/origin.h"
#include "vm/classfile/bytecode.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/library.h"
#include "vm/inspect/objects.h"

enum { MAIN_THREAD = 1, CONSTRUCTOR_CALL_BYTES = 3 };

static struct {
    struct verdict verdicts[MOST_INTENDED];
    size_t count;
} intended;

/* The default handler is not a thread's own: programs set it to log their crashes. */
static bool has_own_handler(jref thread)
{
    if (java_thread_handler(thread))
        return true;
    jref group = java_thread_is_virtual(thread) ? 0 : java_thread_group(thread);
    const struct method *handler =
        group ? dispatch_find_instance_method(class_of(group), SYMBOL("uncaughtException"),
                                              SYMBOL("(Ljava/lang/Thread;Ljava/lang/Throwable;)V"))
              : NULL;
    return handler && origin_is_program(handler->holder);
}

static bool decides_nothing(const struct method_info *info)
{
    for (uint32_t at = 0; at < info->code_length; at += bytecode_length(info->code, info->code_length, at)) {
        uint8_t code = info->code[at];
        if ((code >= BC_ifeq && code <= BC_lookupswitch) || code == BC_ifnull || code == BC_ifnonnull)
            return false;
    }
    return !info->handler_count;
}

/* As in pool.execute(() -> { throw new IllegalStateException(); }). */
static bool is_deliberate(jref exception)
{
    jref cause = object_peek_ref(exception, LIBRARY_FIELD(throwable_cause));
    struct method *method;
    uint32_t offset;
    if ((cause && cause != exception) || verdict_exception_is(exception, "java.lang.AssertionError") ||
        !backtrace_top(exception, &method, &offset) || !origin_is_program(method->holder) ||
        offset + CONSTRUCTOR_CALL_BYTES >= method->info->code_length ||
        method->info->code[offset] != BC_invokespecial ||
        method->info->code[offset + CONSTRUCTOR_CALL_BYTES] != BC_athrow)
        return false;
    for (int32_t i = 0; backtrace_at(exception, i, &method, &offset); i++)
        if (origin_is_program(method->holder) && !decides_nothing(method->info))
            return false;
    return true;
}

struct verdict uncaught_judge(jref exception, bool is_test)
{
    const struct verdict passed = {.kind = VERDICT_PASSED};
    if (verdict_exception_is(exception, "java.lang.ThreadDeath"))
        return passed;
    struct verdict verdict = verdict_of_exception(exception, "uncaught");
    if (current_thread->id == MAIN_THREAD)
        return verdict;
    for (size_t i = 0; i < intended.count; i++)
        if (intended.verdicts[i].signature == verdict.signature)
            return passed;
    /* A test that does not wait for such a task may end before it in the plain run, and after it in another. */
    if (has_own_handler(current_thread->object) || (is_test && is_deliberate(exception)))
        return passed;
    verdict.may_be_intended = is_test || is_deliberate(exception);
    return verdict;
}

bool uncaught_excuse(const struct verdict *verdict)
{
    if (verdict->kind != VERDICT_EXCEPTION || !verdict->may_be_intended || intended.count == MOST_INTENDED)
        return false;
    intended.verdicts[intended.count++] = *verdict;
    return true;
}

const struct verdict *uncaught_intended(size_t *count)
{
    *count = intended.count;
    return intended.verdicts;
}
