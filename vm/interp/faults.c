/* Kept out of the handlers, so that those stay small. */
#include "vm/interp/faults.h"

#include "vm/objects/exception.h"
#include "vm/objects/object.h"

void fault_index(jref array, int32_t index)
{
    throw_new("java/lang/ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d", index,
              array_length(array));
}

void fault_division(void)
{
    throw_new("java/lang/ArithmeticException", "/ by zero");
}

void fault_array_store(jref value)
{
    throw_new("java/lang/ArrayStoreException", "%s", class_external_name(class_of(value)));
}

void fault_monitor_state(void)
{
    throw_plain("java/lang/IllegalMonitorStateException");
}
