/* Up-calls by name. */
#include "vm/runtime/call.h"

#include "vm/classfile/descriptor.h"
#include "vm/interp/frame.h"
#include "vm/interp/interpreter.h"
#include "vm/memory/failure.h"
#include "vm/runtime/context.h"
#include "vm/runtime/exception.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/object.h"
#include "vm/runtime/resolve.h"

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
    return interpreter_run(method, args);
}

static void add_reference(struct arguments *arguments, jref reference)
{
    uint32_t index = arguments->count++;
    arguments->slots[index] = ref_value(reference);
    arguments->roots[index] = (struct local_root){&arguments->slots[index].ref, local_roots};
    local_roots = &arguments->roots[index];
}

/* Leaves the references rooted. A receiver, if there is one, goes first. */
static void gather(struct arguments *arguments, const jref *receiver, const char *descriptor, va_list list)
{
    INVARIANT(descriptor_parameter_slots(descriptor) < MOST_ARGUMENT_SLOTS);
    arguments->count = 0;
    arguments->outer_roots = local_roots;
    if (receiver)
        add_reference(arguments, *receiver);
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip(type)) {
        if (descriptor_is_reference(*type)) {
            add_reference(arguments, va_arg(list, jref));
            continue;
        }
        union value *slot = &arguments->slots[arguments->count];
        if (*type == 'F' || *type == 'D') {
            double number = va_arg(list, double);
            *slot = *type == 'F' ? float_value((float)number) : double_value(number);
        } else {
            *slot = *type == 'J' ? long_value(va_arg(list, int64_t)) : int_value(va_arg(list, int));
        }
        arguments->count += descriptor_slots(*type);
    }
}

#define GATHER(arguments, receiver, descriptor)       \
    struct arguments arguments;                       \
    va_list list;                                     \
    va_start(list, descriptor);                       \
    gather(&(arguments), receiver, descriptor, list); \
    va_end(list)

static struct method *find_in_boot_class(const char *class_name, const char *name, const char *descriptor,
                                         enum bytecode invoke)
{
    struct class *class = loader_load(loader_boot(), symbol_of(class_name));
    struct call_target target;
    bool found = class && class_initialise(class) &&
                 resolve_named_call(NULL, class, symbol_of(name), symbol_of(descriptor), invoke, &target);
    return found ? target.method : NULL;
}

union value call_static(const char *class_name, const char *name, const char *descriptor, ...)
{
    GATHER(arguments, NULL, descriptor);
    struct method *method = find_in_boot_class(class_name, name, descriptor, BC_invokestatic);
    local_roots = arguments.outer_roots;
    return method ? call_method(method, arguments.slots) : NO_VALUE;
}

union value call_virtual(jref receiver, const char *name, const char *descriptor, ...)
{
    if (!receiver)
        return throw_null_pointer();
    GATHER(arguments, &receiver, descriptor);
    struct class *class = class_of(receiver);
    struct call_target target;
    bool found = resolve_named_call(NULL, class, symbol_of(name), symbol_of(descriptor), BC_invokevirtual, &target);
    struct method *method = found ? select_method(class, target.method) : NULL;
    local_roots = arguments.outer_roots;
    return method ? call_method(method, arguments.slots) : NO_VALUE;
}

jref call_new(const char *class_name, const char *descriptor, ...)
{
    GATHER(arguments, &(jref){0}, descriptor);
    struct method *constructor = find_in_boot_class(class_name, "<init>", descriptor, BC_invokespecial);
    jref object = constructor ? object_new(constructor->holder) : 0;
    local_roots = arguments.outer_roots;
    if (!object)
        return 0;
    ROOTED(object);
    arguments.slots[0] = ref_value(object);
    call_method(constructor, arguments.slots);
    return exception_pending() ? 0 : object;
}
