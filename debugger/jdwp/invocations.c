/* The commands that run Java or make objects, and so need a copy of the machine.
 *
 * A debugger holds on to the objects that it gets, so one copy lasts until the run moves. But a call is not to see what
 * earlier ones did: if it is given only the original's objects it runs on a fresh copy, and only if it returns a new
 * object is that made again in the lasting one. */
#include "base/buffer_items.h"
#include "debugger/eval/invocation.h"
#include "debugger/eval/scratch_machine.h"
#include "debugger/jdwp/commands.h"
#include "debugger/jdwp/events.h"
#include "debugger/jdwp/session.h"
#include "vm/control/evaluation.h"
#include "vm/inspect/objects.h"

#include <string.h>

#define DIRECTION "reprise.direction"

enum { CLASS_TYPE = 3, NEW_INSTANCE = 4, INVOKE_NONVIRTUAL = 2 };

struct creation_request {
    const char *text;    /* for a string */
    struct class *class; /* for an array */
    int32_t length;
    uint32_t made;
};

static void make(void *context)
{
    struct creation_request *making = context;
    making->made =
        scratch_machine_keep(making->text ? string_new(making->text) : array_new(making->class, making->length));
    exception_take();
}

static uint32_t any_thread(void)
{
    const struct thread *thread = current_thread->object ? current_thread : thread_oldest();
    while (thread && (!thread->object || thread_is_unmounted(thread)))
        thread = thread->younger;
    return thread ? thread->id : 0;
}

static void give_up(struct exchange *exchange, const struct problem *problem)
{
    session_say("%s", problem->text);
    wire_fail(exchange, JDWP_INTERNAL);
}

static jref make_in_copy(struct exchange *exchange, struct creation_request making)
{
    struct problem problem;
    if (exchange->error)
        return 0;
    if (!scratch_machine_run(any_thread(), make, &making, &problem))
        give_up(exchange, &problem);
    else if (!making.made)
        wire_fail(exchange, JDWP_OUT_OF_MEMORY);
    return ids_object(making.made);
}

JDWP(vm_create_string)
{
    char *text = wire_take_string(exchange);
    put_object(OUT, make_in_copy(exchange, (struct creation_request){.text = text}));
    free(text);
}

JDWP(array_create)
{
    struct creation_request making = {.class = take_class(exchange)};
    making.length = (int32_t)wire_take(exchange, 4);
    if (!making.class || !making.class->component || making.length < 0)
        wire_fail(exchange, JDWP_ILLEGAL_ARGUMENT);
    put_tagged_object(OUT, make_in_copy(exchange, making));
}

static char *text_of(struct datum string)
{
    LOCAL_TEXT(text);
    return problem_require_memory(
        strdup(datum_is_string(string) ? string_to_modified_utf8(datum_object(string), &text) : ""));
}

static const char *set_direction(const char *value)
{
    bool is_backward = strncasecmp(value, "back", 4) == 0 || strcasecmp(value, "reverse") == 0;
    bool is_known = is_backward || strncasecmp(value, "forward", 7) == 0;
    session.is_backward = is_known ? is_backward : session.is_backward;
    return !is_known ? "say backward or forward" : is_backward ? "backward" : "forward";
}

/* Every debugger can evaluate System.setProperty("reprise.direction", "backward"), so that is the switch. */
static bool switch_direction(struct exchange *exchange, const struct method_invocation *calling)
{
    if (calling->method->holder->name != SYMBOL("java/lang/System") || calling->method->name != SYMBOL("setProperty"))
        return false;
    char *key = text_of(calling->arguments[0]), *value = text_of(calling->arguments[1]);
    bool is_switch = strcmp(key, DIRECTION) == 0;
    if (is_switch) {
        put_tagged_object(OUT, make_in_copy(exchange, (struct creation_request){.text = set_direction(value)}));
        put_tagged_object(OUT, 0);
    }
    free(key);
    free(value);
    return is_switch;
}

/* For a debugger that makes that call through code of its own, as IntelliJ IDEA does. */
static void take_direction_from_copy(void *unused)
{
    (void)unused;
    struct class *system = loader_find_loaded(loader_boot(), SYMBOL("java/lang/System"));
    struct method *clear =
        class_declared_method(system, SYMBOL("clearProperty"), SYMBOL("(Ljava/lang/String;)Ljava/lang/String;"));
    jref key = string_new(DIRECTION);
    jref value = key ? call_method(clear, &(union value){.ref = key}).ref : 0;
    LOCAL_TEXT(text);
    if (!exception_take() && value)
        session_say("direction: %s", set_direction(string_to_modified_utf8(value, &text)));
}

/* A class that is asked for has been loaded or initialised in the copy, and the debugger will go on to use it. */
static bool needs_copy(struct datum datum)
{
    return scratch_machine_generation_of(datum.object) ||
           (datum_class(datum) && datum_class(datum)->kind == CLASS_MIRROR);
}

static bool perform(struct exchange *exchange, struct method_invocation *calling, bool uses_copy,
                    struct problem *problem)
{
    if (uses_copy)
        return invocation_perform(calling, problem);
    bool had_copy = scratch_machine_put_away();
    if (!invocation_perform(calling, problem))
        return false;
    bool is_new = calling->exception || needs_copy(calling->result);
    if (is_new && !had_copy)
        return true;
    char *text = is_new && datum_is_string(calling->result) ? text_of(calling->result) : NULL;
    scratch_machine_take_back();
    if (!text)
        return !is_new || invocation_perform(calling, problem);
    calling->result = datum_of('L', ref_value(make_in_copy(exchange, (struct creation_request){.text = text})));
    free(text);
    return true;
}

static void invoke(struct exchange *exchange, struct method_invocation *calling, bool uses_copy)
{
    LOCAL_BUFFER(arguments);
    for (uint32_t count = wire_take_count(exchange); count > 0 && !exchange->error; count--) {
        struct datum argument = take_value(exchange);
        BUFFER_PUSH(&arguments, struct datum, argument);
        uses_copy |= scratch_machine_generation_of(argument.object) != 0;
    }
    calling->is_virtual = !(wire_take(exchange, 4) & INVOKE_NONVIRTUAL);
    calling->arguments = BUFFER_ITEMS(&arguments, struct datum);
    calling->argument_count = BUFFER_COUNT(&arguments, struct datum);
    if (exchange->error)
        return;
    if (!invocation_accepts(calling->method, calling->arguments, calling->argument_count)) {
        wire_fail(exchange, JDWP_TYPE_MISMATCH);
        return;
    }
    if (switch_direction(exchange, calling))
        return;
    struct problem problem;
    scratch_machine_empty_class_path();
    if (!perform(exchange, calling, uses_copy, &problem) ||
        (uses_copy && !scratch_machine_run(calling->thread, take_direction_from_copy, NULL, &problem))) {
        give_up(exchange, &problem);
        events_send_lost_classes();
        return;
    }
    events_send_evaluated_classes(calling->thread);
    struct datum result = calling->result;
    put_value(OUT, result.type, result.type == 'L' ? ref_value(datum_object(result)) : result.value);
    put_tagged_object(OUT, ids_object(calling->exception));
}

static uint32_t take_thread_id(struct exchange *exchange)
{
    const struct thread *thread = take_thread(exchange);
    return thread ? thread->id : 0;
}

JDWP(type_invoke)
{
    const struct class *class = take_class(exchange);
    struct method_invocation calling = {.thread = take_thread_id(exchange)};
    calling.method = take_method(exchange);
    if (!calling.method)
        return;
    bool constructs = exchange->set == CLASS_TYPE && exchange->command == NEW_INSTANCE;
    if (constructs ? calling.method->name != SYMBOL("<init>") || calling.method->holder->access & ACC_ABSTRACT
                   : !(calling.method->access & ACC_STATIC) || calling.method->name->text[0] == '<')
        wire_fail(exchange, JDWP_INVALID_METHODID);
    invoke(exchange, &calling, constructs || scratch_machine_generation_of(ids_class_id(class)));
}

JDWP(object_invoke)
{
    struct method_invocation calling = {.receiver = datum_of('L', ref_value(take_object(exchange)))};
    calling.thread = take_thread_id(exchange);
    take_class(exchange);
    calling.method = take_method(exchange);
    if (!calling.method)
        return;
    struct class *class = datum_class(calling.receiver);
    if (!class || !class_is_subtype(class, calling.method->holder) || calling.method->name->text[0] == '<')
        wire_fail(exchange, JDWP_INVALID_METHODID);
    invoke(exchange, &calling, scratch_machine_generation_of(calling.receiver.object));
}
