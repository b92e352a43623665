/* The natives that read environment variables: all at once for ProcessEnvironment, singly for OnDemandEnvironment. */
#include "vm/classes/loader.h"
#include "vm/classfile/bytecode.h"
#include "vm/natives/io/io.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/stack.h"

#include <string.h>

#define WHOLE "java/lang/ProcessEnvironment"
#define ON_DEMAND "java/lang/OnDemandEnvironment"

static void set_bytes(const jref *array, int32_t index, const char *bytes, size_t length)
{
    jref element = exception_pending() ? 0 : array_new_bytes(bytes, length);
    if (element)
        array_set_ref(*array, index, element);
}

NATIVE(process_environment, WHOLE ".environ()[[B")
{
    struct world_call call = {.operation = WORLD_environment};
    world_perform(&call);
    LOCAL_TEXT(texts);
    size_t count = world_take_texts(&call, &texts);
    VECTOR(const char *) variables = {0};
    for (const char *text = texts.chars; count-- > 0; text += strlen(text) + 1)
        if (strchr(text, '='))
            vector_push(&variables, text);
    jref array = array_new_of(class_primitive_array('B'), 2 * (int32_t)variables.count);
    ROOTED(array);
    for (int32_t i = 0; i < (int32_t)variables.count; i++) {
        const char *name = variables.items[i], *value = strchr(name, '=') + 1;
        set_bytes(&array, 2 * i, name, (size_t)(value - 1 - name));
        set_bytes(&array, 2 * i + 1, value, strlen(value));
    }
    meta_free(variables.items);
    return ref_value(array);
}

NATIVE_SINCE(variables_on_demand, environment_ask, ON_DEMAND ".ask([B)[B")
{
    struct world_call call = {.operation = WORLD_environment_variable,
                              .inputs = {{array_elements(args[0].ref), (size_t)array_length(args[0].ref)}}};
    if (world_perform(&call) < 0)
        return ref_value(0);
    LOCAL_TEXT(value);
    text_append(&value, call.output.data, call.output.length);
    return ref_value(array_new_bytes(text_chars(&value), value.length));
}

NATIVE_SINCE(variables_on_demand, environment_has_read_all, ON_DEMAND ".hasReadAll()Z")
{
    const struct class *whole = loader_find_loaded(loader_boot(), SYMBOL(WHOLE));
    return bool_value(whole && whole->state >= CLASS_INITIALISING);
}

NATIVE_SINCE(variables_on_demand, environment_result_is_dropped, ON_DEMAND ".isResultDropped()Z")
{
    enum { FRAMES = 3 /* this method, put or remove, and its caller */, INTERFACE_CALL_BYTES = 5, CALL_BYTES = 3 };
    struct stack_walk walk = stack_walk(current_thread);
    for (int frame = 0; frame < FRAMES; frame++)
        if (!stack_next(&walk))
            return bool_value(false);
    const struct method_info *caller = walk.method->info;
    if (!caller || walk.offset >= caller->code_length)
        return bool_value(false);
    uint32_t next = walk.offset + (caller->code[walk.offset] == BC_invokeinterface ? INTERFACE_CALL_BYTES : CALL_BYTES);
    return bool_value(next < caller->code_length && caller->code[next] == BC_pop);
}
