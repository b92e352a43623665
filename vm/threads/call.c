/* Up-calls by name. */
#include "vm/threads/call.h"

#include "vm/arena/failure.h"
#include "vm/arena/text.h"
#include "vm/classes/loader.h"
#include "vm/classfile/descriptor.h"
#include "vm/interp/frame.h"
#include "vm/interp/interpreter.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/context.h"
#include "vm/threads/reentry.h"

#include <string.h>

enum { MOST_ARGUMENT_SLOTS = 32 };

struct arguments {
    union value slots[MOST_ARGUMENT_SLOTS];
    struct local_root roots[MOST_ARGUMENT_SLOTS];
    uint32_t count;
    struct local_root *outer_roots;
};

bool call_depth_enter(void)
{
    if (frame_stack_top() + CONTEXT_C_CALL_SLOTS > current_thread->stack_limit) {
        throw_stack_overflow();
        return false;
    }
    context_check_c_stack();
    current_thread->stack_limit -= CONTEXT_C_CALL_SLOTS;
    return true;
}

void call_depth_leave(void)
{
    current_thread->stack_limit += CONTEXT_C_CALL_SLOTS;
}

union value call_method(struct method *method, const union value *args)
{
    INVARIANT(!exception_pending());
    return interpreter_run(method, args, false);
}

union value call_resumably(struct method *method, const union value *args)
{
    INVARIANT(!exception_pending());
    return is_reentering() ? interpreter_reenter() : interpreter_run(method, args, true);
}

static void add_reference(struct arguments *arguments, jref reference)
{
    uint32_t index = arguments->count++;
    arguments->slots[index] = ref_value(reference);
    arguments->roots[index] = (struct local_root){&arguments->slots[index].ref, local_roots};
    local_roots = &arguments->roots[index];
}

/* Leaves the references rooted, and returns the descriptor without the parameters that it left out. */
static const struct symbol *gather(struct arguments *arguments, const char *descriptor, va_list list)
{
    LOCAL_TEXT(taken);
    const char *type = descriptor + 1;
    for (text_append(&taken, "(", 1); *type != ')'; type = descriptor_skip(type)) {
        bool is_left_out = *type == '-';
        type += is_left_out;
        union value value = *type == 'J'                     ? long_value(va_arg(list, int64_t))
                            : *type == 'F'                   ? float_value((float)va_arg(list, double))
                            : *type == 'D'                   ? double_value(va_arg(list, double))
                            : descriptor_is_reference(*type) ? ref_value(va_arg(list, jref))
                                                             : int_value(va_arg(list, int));
        if (is_left_out)
            continue;
        INVARIANT(arguments->count + 2 <= MOST_ARGUMENT_SLOTS);
        text_append(&taken, type, (size_t)(descriptor_skip(type) - type));
        if (descriptor_is_reference(*type)) {
            add_reference(arguments, value.ref);
        } else {
            arguments->slots[arguments->count] = value;
            arguments->count += descriptor_slots(*type);
        }
    }
    text_append(&taken, type, strlen(type));
    return symbol_intern(taken.chars, taken.length);
}

static struct method *find_method(struct class *class, const char *name, const struct symbol *descriptor,
                                  enum bytecode invoke)
{
    struct call_target target;
    return class && resolve_named_call(NULL, class, symbol_of(name), descriptor, invoke, &target) ? target.method
                                                                                                  : NULL;
}

static union value call_on(jref receiver, const char *name, const char *descriptor, va_list list)
{
    if (!receiver)
        return throw_null_pointer();
    struct arguments arguments = {.outer_roots = local_roots};
    struct class *class = class_of(receiver);
    add_reference(&arguments, receiver);
    struct method *named = find_method(class, name, gather(&arguments, descriptor, list), BC_invokevirtual);
    struct method *method = named ? select_method(class, named) : NULL;
    local_roots = arguments.outer_roots;
    return method ? call_method(method, arguments.slots) : NO_VALUE;
}

static jref construct(const char *class_name, const char *descriptor, va_list list)
{
    struct arguments arguments = {.outer_roots = local_roots};
    add_reference(&arguments, 0);
    const struct symbol *taken = gather(&arguments, descriptor, list);
    struct method *constructor = find_method(loader_initialise(class_name), "<init>", taken, BC_invokespecial);
    jref object = constructor ? object_new(constructor->holder) : 0;
    local_roots = arguments.outer_roots;
    if (!object)
        return 0;
    ROOTED(object);
    arguments.slots[0] = ref_value(object);
    call_method(constructor, arguments.slots);
    return exception_pending() ? 0 : object;
}

union value call_named(const char *class_name, const char *name, const char *descriptor, va_list list)
{
    if (!class_name)
        return call_on(va_arg(list, jref), name, descriptor, list);
    if (strcmp(name, "<init>") == 0)
        return ref_value(construct(class_name, descriptor, list));
    struct arguments arguments = {.outer_roots = local_roots};
    bool has_receiver = *name == '.';
    if (has_receiver)
        add_reference(&arguments, va_arg(list, jref));
    const struct symbol *taken = gather(&arguments, descriptor, list);
    struct method *method = find_method(loader_initialise(class_name), name + has_receiver, taken,
                                        has_receiver ? BC_invokespecial : BC_invokestatic);
    local_roots = arguments.outer_roots;
    return method ? call_method(method, arguments.slots) : NO_VALUE;
}

union value call_static(const char *class_name, const char *name, const char *descriptor, ...)
{
    va_list list;
    va_start(list, descriptor);
    union value result = call_named(class_name, name, descriptor, list);
    va_end(list);
    return result;
}

union value call_virtual(jref receiver, const char *name, const char *descriptor, ...)
{
    va_list list;
    va_start(list, descriptor);
    union value result = call_on(receiver, name, descriptor, list);
    va_end(list);
    return result;
}

jref call_new(const char *class_name, const char *descriptor, ...)
{
    va_list list;
    va_start(list, descriptor);
    jref object = construct(class_name, descriptor, list);
    va_end(list);
    return object;
}
