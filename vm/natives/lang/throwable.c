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

#define DESCRIBE_ALL "java/lang/StackTraceElement.initStackTraceElements([Ljava/lang/StackTraceElement;"

static union value describe_all(jref elements, jref backtrace, int32_t depth)
{
    if (array_length(elements) != depth)
        return throw_plain("java/lang/IndexOutOfBoundsException");
    backtrace_describe_all(elements, backtrace);
    return NO_VALUE;
}

NATIVE(elements_of_throwable, DESCRIBE_ALL "Ljava/lang/Throwable;)V")
{
    if (!args[0].ref || !args[1].ref)
        return throw_null_pointer();
    return describe_all(args[0].ref, object_ref(args[1].ref, LIBRARY_FIELD(throwable_backtrace)),
                        OBJECT_FIELD(int32_t, args[1].ref, LIBRARY_FIELD(throwable_depth)));
}

NATIVE_SINCE(later_jdks, elements_of_backtrace, DESCRIBE_ALL "Ljava/lang/Object;I)V")
{
    return args[0].ref && args[1].ref ? describe_all(args[0].ref, args[1].ref, args[2].i) : throw_null_pointer();
}
