/* The natives of Throwable and StackTraceElement. */
#include "vm/classlib/fields.h"
#include "vm/natives/native.h"
#include "vm/objects/backtrace.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"

NATIVE(throwable_fill_in_stack_trace, "java/lang/Throwable.fillInStackTrace(I)Ljava/lang/Throwable;")
{
    backtrace_fill(args[0].ref);
    /* With no memory for its trace, the exception is still the one to throw. */
    exception_take();
    return args[0];
}

NATIVE(stack_trace_element_init_all,
       "java/lang/StackTraceElement.initStackTraceElements([Ljava/lang/StackTraceElement;Ljava/lang/Throwable;)V")
{
    if (!args[0].ref || !args[1].ref)
        return throw_null_pointer();
    if (array_length(args[0].ref) != OBJECT_FIELD(int32_t, args[1].ref, LIBRARY_FIELD(throwable_depth)))
        return throw_plain("java/lang/IndexOutOfBoundsException");
    struct method *method;
    uint32_t offset;
    for (int32_t i = 0; !exception_pending() && backtrace_at(args[1].ref, i, &method, &offset); i++)
        backtrace_describe(array_ref(args[0].ref, i), method, offset);
    return NO_VALUE;
}
