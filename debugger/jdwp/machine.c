/* The commands about the machine as a whole, its class loaders and its modules. */
#include "base/buffer_items.h"
#include "debugger/eval/scope.h"
#include "debugger/jdwp/commands.h"
#include "debugger/jdwp/session.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/versions.h"
#include "vm/control/evaluation.h"
#include "vm/inspect/objects.h"

#include <string.h>

enum { ID_KINDS = 5, ALL_CLASSES_WITH_GENERIC = 20, HOLD_EVENTS = 15, OLD_CAPABILITIES = 12 };

JDWP(needs_nothing)
{
    (void)exchange;
}

JDWP(would_change)
{
    session_say("refused a request that would change the recorded run");
    wire_fail(exchange, JDWP_NOT_IMPLEMENTED);
}

JDWP(vm_version)
{
    wire_put_string(OUT, "reprise, replaying a recorded run");
    wire_put(OUT, 4, library_version());
    wire_put(OUT, 4, 0);
    put_java_string(OUT, library_static_ref(FIELD_system_version));
    wire_put_string(OUT, "reprise");
}

JDWP(vm_classes_by_signature)
{
    LOCAL_BUFFER(wanted);
    LOCAL_BUFFER(signature);
    char *text = wire_take_string(exchange);
    wire_put_string(&wanted, text);
    free(text);
    struct wire_list list = wire_list_begin(OUT);
    for (struct class_walk walk = {0}; ids_next_class(&walk); signature.length = 0) {
        put_signature(&signature, walk.class);
        if (!is_visible_class(walk.class) || signature.length != wanted.length ||
            memcmp(signature.data, wanted.data, wanted.length) != 0)
            continue;
        wire_list_add(&list);
        put_tagged_class(OUT, walk.class);
        put_status(OUT, walk.class);
    }
}

JDWP(vm_all_classes)
{
    struct wire_list list = wire_list_begin(OUT);
    for (struct class_walk walk = {0}; ids_next_class(&walk);) {
        const struct class *class = walk.class;
        if (!is_visible_class(class))
            continue;
        wire_list_add(&list);
        put_tagged_class(OUT, class);
        put_signature(OUT, class);
        if (exchange->command == ALL_CLASSES_WITH_GENERIC)
            wire_put_string(OUT, class->file && class->file->signature ? class->file->signature->text : NULL);
        put_status(OUT, class);
    }
}

JDWP(vm_leave)
{
    (void)exchange;
    session.has_left = true;
}

JDWP(vm_id_sizes)
{
    for (int i = 0; i < ID_KINDS; i++)
        wire_put(OUT, 4, 8);
}

JDWP(vm_hold_events)
{
    session.holds_events = exchange->command == HOLD_EVENTS;
}

JDWP(vm_capabilities)
{
    static const bool capabilities[32] = {
        true,        true,  true, true, /* field modification, field access, bytecodes, the synthetic attribute */
        true,        true,  true,       /* owned monitors, the contended monitor, a monitor's threads */
        [11] = true, true,  true,       /* instance filters, the source debug extension, the VM's death */
        [15] = true, false, true,       /* instances, no monitor events, the frames of monitors */
        true,        true,              /* source name filters, constant pools */
    };
    buffer_append(OUT, capabilities, exchange->command == OLD_CAPABILITIES ? 7 : sizeof capabilities);
}

static const char *recorded_class_path(void)
{
    static const char *const options[] = {"-cp", "-classpath", "--class-path", "-jar"};
    static const char property[] = "-Djava.class.path=";
    const Launch *launch = replayer_recording(session.replayer)->launch;
    const char *path = ".";
    for (size_t i = 0; i < launch->n_arguments; i++) {
        if (strncmp(launch->arguments[i], property, strlen(property)) == 0)
            path = launch->arguments[i] + strlen(property);
        for (size_t j = 0; j < COUNT_OF(options) && i + 1 < launch->n_arguments; j++)
            if (strcmp(launch->arguments[i], options[j]) == 0)
                return launch->arguments[i + 1];
    }
    return path;
}

JDWP(vm_class_paths)
{
    put_java_string(OUT, library_static_ref(FIELD_system_directory));
    struct wire_list list = wire_list_begin(OUT);
    for (const char *entry = recorded_class_path(); *entry; entry += *entry == ':') {
        wire_list_add(&list);
        wire_put_bytes(OUT, entry, strcspn(entry, ":"));
        entry += strcspn(entry, ":");
    }
    wire_list_begin(OUT);
}

struct instance_tally {
    uint32_t class, position;
    uint64_t count;
};

static int by_class(const void *a, const void *b)
{
    return LARGER_FIRST(((const struct instance_tally *)a)->class, ((const struct instance_tally *)b)->class);
}

static int by_position(const void *a, const void *b)
{
    return LARGER_FIRST(((const struct instance_tally *)b)->position, ((const struct instance_tally *)a)->position);
}

static bool count_instance(jref object, void *context)
{
    const struct buffer *tallies = context;
    struct instance_tally *tally =
        bsearch(&(struct instance_tally){.class = ids_class_id(class_of(object))}, tallies->data,
                BUFFER_COUNT(tallies, struct instance_tally), sizeof *tally, by_class);
    if (tally)
        tally->count++;
    return true;
}

JDWP(vm_instance_counts)
{
    LOCAL_BUFFER(tallies);
    uint32_t count = wire_take_count(exchange);
    for (uint32_t i = 0; i < count && !exchange->error; i++)
        BUFFER_PUSH(&tallies, struct instance_tally, {(uint32_t)wire_take(exchange, 8), i, 0});
    BUFFER_SORT(&tallies, struct instance_tally, by_class);
    if (tallies.length)
        ids_visit_heap(count_instance, &tallies);
    BUFFER_SORT(&tallies, struct instance_tally, by_position);
    wire_put(OUT, 4, count);
    BUFFER_EACH (struct instance_tally, tally, &tallies)
        wire_put(OUT, 8, tally->count);
}

static bool list_module(jref object, void *list)
{
    if (class_of(object)->name == SYMBOL("java/lang/Module") && class_of(object)->loader == loader_boot() &&
        module_of(object)) {
        wire_list_add(list);
        put_object(((struct wire_list *)list)->out, object);
    }
    return true;
}

JDWP(vm_all_modules)
{
    struct wire_list list = wire_list_begin(OUT);
    ids_visit_heap(list_module, &list);
}

JDWP(module_name)
{
    jref module = take_instance(exchange, "java/lang/Module", JDWP_INVALID_MODULE);
    if (module)
        put_java_string(OUT, object_peek_ref(module, LIBRARY_FIELD(module_name)));
}

JDWP(module_loader)
{
    jref module = take_instance(exchange, "java/lang/Module", JDWP_INVALID_MODULE);
    if (module)
        put_object(OUT, object_peek_ref(module, LIBRARY_FIELD(module_loader)));
}

JDWP(loader_classes)
{
    jref object = take_instance(exchange, "java/lang/ClassLoader", JDWP_INVALID_CLASS_LOADER);
    const struct loader *loader = object ? loader_of(object) : NULL;
    struct wire_list list = wire_list_begin(OUT);
    for (struct class_walk walk = {0}; loader && ids_next_class(&walk);) {
        struct class *element = class_element(walk.class);
        /* Debuggers look here for the types of arguments, and the boot loader's are within every loader's reach. */
        if (!is_visible_class(walk.class) ||
            (element->loader != loader && loader_find_loaded(loader, element->name) != element &&
             (element->loader != loader_boot() || loader_find_loaded(loader, element->name))))
            continue;
        wire_list_add(&list);
        put_tagged_class(OUT, walk.class);
    }
}
