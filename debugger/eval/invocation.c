/* Overload resolution by the classes that the arguments have at run time, and the call itself. */
#include "debugger/eval/invocation.h"

#include "debugger/eval/scratch_machine.h"
#include "vm/control/evaluation.h"

#include <string.h>

/* What passing an argument costs. The cheapest overload wins, which keeps the order of Java's three phases. */
enum { AS_INTERFACE = 20, AS_OBJECT = 40, BY_BOXING = 1 << 14, AS_VARIABLE_ARITY = 1 << 23, UNSUITABLE = -1 };
enum { MOST_SLOTS = 256 };

static bool is_named(const struct class *class, const char *type)
{
    return strncmp(type + 1, class->name->text, class->name->length) == 0 && type[class->name->length + 1] == ';';
}

/* By name, since the parameter's class may not be loaded. */
static int subtype_cost(const struct class *class, const char *type)
{
    if (*type == '[')
        return class->component ? subtype_cost(class->component, type + 1) : UNSUITABLE;
    if (*type != 'L' || class->primitive)
        return class->primitive == *type ? 0 : UNSUITABLE;
    int cost = 0;
    for (const struct class *each = class; each; each = each->super, cost++)
        if (is_named(each, type))
            return each->super ? cost : AS_OBJECT;
    for (uint32_t i = 0; i < class->all_interfaces.count; i++)
        if (is_named(class->all_interfaces.items[i], type))
            return AS_INTERFACE;
    return UNSUITABLE;
}

static bool box_suits(char primitive, const char *type)
{
    static const char letters[] = "ZCBSIJFD";
    static const char *const names[] = {"Boolean;", "Character;", "Byte;",  "Short;",
                                        "Integer;", "Long;",      "Float;", "Double;"};
    const char *box = names[strchr(letters, primitive) - letters];
    const char *wanted[] = {box, "Object;", "Comparable;", strchr("ZC", primitive) ? box : "Number;"};
    static const char package[] = "Ljava/lang/";
    for (size_t i = 0; i < COUNT_OF(wanted) && strncmp(type, package, strlen(package)) == 0; i++)
        if (strncmp(type + strlen(package), wanted[i], strlen(wanted[i])) == 0)
            return true;
    return false;
}

static int argument_cost(struct datum argument, const char *type)
{
    if (argument.type == 'V')
        return UNSUITABLE;
    if (!descriptor_is_reference(*type)) {
        int steps = datum_widening(datum_unboxed(argument).type, *type);
        return steps < 0 ? UNSUITABLE : steps + (argument.type == 'L' ? BY_BOXING : 0);
    }
    if (datum_is_primitive(argument))
        return box_suits(argument.type, type) ? BY_BOXING : UNSUITABLE;
    const struct class *class = datum_class(argument);
    return class ? subtype_cost(class, type) : 0;
}

static int cost_as(const struct method *method, const struct datum *arguments, size_t count, bool spreads)
{
    size_t fixed = descriptor_parameter_count(method->descriptor->text) - spreads;
    if (spreads ? count < fixed : count != fixed)
        return UNSUITABLE;
    int total = spreads ? AS_VARIABLE_ARITY : 0;
    const char *type = method->descriptor->text + 1;
    for (size_t i = 0; i < count; i++) {
        int cost = argument_cost(arguments[i], type + (i >= fixed));
        if (cost < 0)
            return UNSUITABLE;
        total += cost;
        type = i < fixed ? descriptor_skip(type) : type;
    }
    return total;
}

static int call_cost(const struct method *method, const struct datum *arguments, size_t count)
{
    const char *last = ")";
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type))
        last = type;
    int cost = cost_as(method, arguments, count, false);
    return cost < 0 && method->access & ACC_VARARGS && *last == '[' ? cost_as(method, arguments, count, true) : cost;
}

bool invocation_accepts(const struct method *method, const struct datum *arguments, size_t count)
{
    return call_cost(method, arguments, count) >= 0;
}

struct overload_choice {
    const char *name;
    const struct datum *arguments;
    size_t count;
    struct method *best;
    int cost;
};

static void consider(struct overload_choice *choice, const struct class *class)
{
    for (struct method *method = class->methods; method != class->methods + class->method_count; method++) {
        if (strcmp(method->name->text, choice->name) != 0)
            continue;
        int cost = call_cost(method, choice->arguments, choice->count);
        if (cost >= 0 && (!choice->best || cost < choice->cost)) {
            choice->best = method;
            choice->cost = cost;
        }
    }
}

struct method *invocation_choose(struct class *class, const char *name, const struct datum *arguments, size_t count)
{
    struct overload_choice choice = {name, arguments, count, NULL, 0};
    for (const struct class *each = class; each; each = each->super)
        consider(&choice, each);
    for (uint32_t i = 0; i < class->all_interfaces.count; i++)
        consider(&choice, class->all_interfaces.items[i]);
    return choice.best;
}

/* Gives the argument the parameter's type, making the string or the box that this takes. */
static struct datum adapt(struct datum argument, char type)
{
    if (!descriptor_is_reference(type))
        return datum_convert(datum_unboxed(argument), type);
    if (argument.type == 'L' || exception_pending())
        return argument;
    jref made = argument.type == DATUM_TEXT ? string_new(argument.text) : object_box(argument.type, argument.value);
    return (struct datum){
        'L', .object = scratch_machine_keep(made && argument.type == DATUM_TEXT ? string_intern(made) : made)};
}

static union value value_of(struct datum datum)
{
    return datum_is_primitive(datum) ? datum.value : ref_value(datum_object(datum));
}

static struct datum gather(const struct method *method, const char *type, const struct datum *arguments, size_t count)
{
    struct class *class = exception_pending() ? NULL : loader_load_type(method->holder->loader, type);
    struct datum array = {'L', .object = class ? scratch_machine_keep(array_new(class, (int32_t)count)) : 0};
    for (size_t i = 0; i < count && !exception_pending(); i++) {
        struct datum element = adapt(arguments[i], type[1]);
        object_write(datum_object(array), ARRAY_HEADER_BYTES + (i << class->element_shift), element.type,
                     value_of(element));
    }
    return array;
}

static void call_with(struct method_invocation *calling, struct datum receiver)
{
    struct method *method = calling->method;
    struct datum slots[MOST_SLOTS] = {receiver};
    size_t count = !(method->access & ACC_STATIC), index = 0;
    bool spreads = cost_as(method, calling->arguments, calling->argument_count, false) < 0;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type), index++) {
        slots[count] = spreads && *descriptor_skip(type) == ')'
                           ? gather(method, type, calling->arguments + index, calling->argument_count - index)
                           : adapt(calling->arguments[index], *type);
        count += descriptor_slots(*type);
    }
    if (!exception_pending() && calling->is_virtual && method_is_virtual(method))
        method = select_method(datum_class(receiver), method);
    if (exception_pending())
        return;
    if (method->access & ACC_ABSTRACT) {
        throw_abstract_method(datum_class(receiver), method);
        return;
    }
    union value values[MOST_SLOTS];
    for (size_t i = 0; i < count; i++)
        values[i] = value_of(slots[i]);
    union value result = call_method(method, values);
    char type = *descriptor_return_type(method->descriptor->text);
    if (descriptor_is_reference(type) && !exception_pending())
        scratch_machine_keep(result.ref);
    calling->result = method->name->text[0] == '<' ? receiver : datum_of(type, exception_pending() ? NO_VALUE : result);
}

static void call(void *context)
{
    struct method_invocation *calling = context;
    struct class *holder = calling->method->holder;
    bool is_static = calling->method->access & ACC_STATIC, constructs = calling->method->name->text[0] == '<';
    calling->result = (struct datum){.type = 'L'};
    if ((!is_static && !constructs) || class_initialise(holder)) {
        struct datum receiver = is_static    ? calling->result
                                : constructs ? (struct datum){'L', .object = scratch_machine_keep(object_new(holder))}
                                             : adapt(calling->receiver, 'L');
        if (!exception_pending())
            call_with(calling, receiver);
    }
    calling->exception = scratch_machine_keep(exception_take());
}

bool invocation_perform(struct method_invocation *calling, struct problem *problem)
{
    return scratch_machine_run(calling->thread, call, calling, problem);
}

struct loading {
    const char *name;
    struct class *class;
};

static void load(void *context)
{
    struct loading *loading = context;
    LOCAL_TEXT(name);
    for (const char *at = loading->name; *at; at++)
        text_append(&name, *at == '.' ? "/" : at, 1);
    struct class *class = loader_try_load(loader_boot(), symbol_of(text_chars(&name)));
    loading->class = class && class_initialise(class) ? class : NULL;
    exception_take();
}

struct class *invocation_load(uint32_t thread, const char *name)
{
    struct loading loading = {name, NULL};
    struct problem ignored;
    return scratch_machine_run(thread, load, &loading, &ignored) ? loading.class : NULL;
}
