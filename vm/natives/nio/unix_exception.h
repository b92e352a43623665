/* How the natives of sun.nio.fs report a failure. */
#pragma once

#include "vm/objects/exception.h"
#include "vm/threads/call.h"

/* Throws UnixException for a negative result, unless an exception is pending already; otherwise gives it as an int. */
static inline union value unix_result(int64_t result)
{
    if (result >= 0)
        return int_value((int32_t)result);
    jref exception = exception_pending() ? 0 : call_new("sun/nio/fs/UnixException", "(I)V", (int)-result);
    return exception_pending() ? NO_VALUE : throw_object(exception);
}
