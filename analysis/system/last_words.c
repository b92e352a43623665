/* Servers catch what stops them, log it and exit, and the log is often off or in a file. The exception is then still in
 * a variable of the frame that exits, or of a caller. */
#include "analysis/system/last_words.h"

#include "analysis/origin.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"

/* Two of one class may come from one method of the library, so the program's own frame tells them apart. */
struct verdict last_words_place(struct verdict verdict, jref exception)
{
    struct method *method;
    uint32_t offset;
    LOCAL_TEXT(place);
    for (int32_t i = 0; !place.length && backtrace_at(exception, i, &method, &offset); i++)
        if (origin_is_program(method->holder)) {
            text_printf(&place, " at ");
            stack_describe_frame(&place, method, offset);
            verdict.signature = origin_mix(verdict.signature, origin_method_key(method));
        }
    return verdict_of(verdict.kind, verdict.signature, "%.700s%s", verdict.message, text_chars(&place));
}

static jref exception_in(const struct stack_walk *walk)
{
    for (uint32_t i = stack_frame_map(walk).local_count; i-- > 0;) {
        jref local = stack_local_reference(walk, i);
        if (local && verdict_exception_is(local, "java.lang.Throwable"))
            return local;
    }
    return 0;
}

struct verdict last_words_of_exit(void)
{
    struct verdict exit = {.kind = VERDICT_EXIT};
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);) {
        if (walk.method->holder->is_hidden || !origin_is_program(walk.method->holder))
            continue;
        jref exception = exception_in(&walk);
        LOCAL_TEXT(text);
        text_printf(&text, " at ");
        stack_describe_frame(&text, walk.method, walk.offset);
        if (!exit.message[0])
            exit = verdict_of(VERDICT_EXIT, origin_method_key(walk.method), "%s", text_chars(&text));
        if (!exception)
            continue;
        jref cause = verdict_first_cause(exception);
        text_printf(&text, cause == exception ? ", which holds " : ", which holds an exception caused by ");
        verdict_describe_exception(&text, cause);
        return last_words_place(verdict_of(VERDICT_EXIT, origin_class_key(class_of(cause)), "%s", text_chars(&text)),
                                cause);
    }
    return exit;
}
