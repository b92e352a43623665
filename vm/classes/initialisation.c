/* Linking and initialisation (sections 5.4 and 5.5 of the specification).
 *
 * C code is never preempted, so the specification's initialisation lock is only a state and a queue of waiters. */
#include "vm/classes/class_definition.h"
#include "vm/classes/class_events.h"
#include "vm/classes/loader.h"
#include "vm/classfile/verifier.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/versions.h"
#include "vm/launch/options.h"
#include "vm/linking/constraints.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/objects/string_table.h"
#include "vm/threads/call.h"
#include "vm/threads/reentry.h"
#include "vm/threads/scheduling.h"
#include "vm/threads/stack.h"
#include "vm/world/digest.h"

static struct class *hierarchy_load(struct class *from, const struct symbol *name)
{
    return loader_load_for(from, "verification of", name);
}

static const struct classfile *hierarchy_file(const struct class *class)
{
    return class->file;
}

static struct class *hierarchy_super(const struct class *class)
{
    return class->super;
}

static bool hierarchy_same_package(const struct class *one, const struct class *other)
{
    return one->package == other->package;
}

bool class_verify(struct class *class, const struct classfile *file)
{
    static const struct class_hierarchy hierarchy = {hierarchy_load, hierarchy_file, hierarchy_super,
                                                     hierarchy_same_package, library_version};
    class_event_step(CLASS_STEP_VERIFYING, class->name, class->loader, NULL);
    struct class_error error = {0};
    enum verify_outcome outcome = verifier_verify(class, file, &hierarchy, &error);
    if (outcome == VERIFY_REFUSED)
        class_throw_error(&error);
    return outcome == VERIFY_PASSED;
}

static bool verify(struct class *class)
{
    return !options.verify || class->loader->kind == LOADER_BOOT || class->is_magic_accessor ||
           class_verify(class, class->file);
}

/* The static fields came with the mirror, so only the loader constraints are left. */
static bool prepare(struct class *class)
{
    class_event_step(CLASS_STEP_PREPARING, class->name, class->loader, NULL);
    return constraints_add_overrides(class);
}

static struct class_cause as_supertype(struct class *supertype, struct class *subject)
{
    return (struct class_cause){.purpose = class_is_interface(supertype) ? "interface of" : "superclass of",
                                .subject = subject};
}

static bool link_because(struct class *class, struct class_cause cause)
{
    if (class->state != CLASS_LOADED)
        return true;
    if (!call_depth_enter())
        return false;
    bool linked = !class->super || link_because(class->super, as_supertype(class->super, class));
    for (uint32_t i = 0; linked && i < class->interface_count; i++)
        linked = link_because(class->interfaces[i], as_supertype(class->interfaces[i], class));
    call_depth_leave();
    /* Verifying runs loaders, during which this or another thread may link the class. */
    if (linked && class->state == CLASS_LOADED)
        linked = verify(class) && prepare(class);
    if (!linked) {
        class_event_step(CLASS_STEP_FAILED, class->name, class->loader, NULL);
    } else if (class->state == CLASS_LOADED) {
        class->state = CLASS_LINKED;
        class_event(CLASS_EVENT_LINK, class, NULL, cause);
    }
    return linked;
}

bool class_link(struct class *class)
{
    return class->state != CLASS_LOADED || link_because(class, class_cause_here());
}

static bool store_constant_values(struct class *class)
{
    const struct classfile *file = class->file;
    for (uint32_t i = 0; i < file->field_count; i++) {
        uint16_t index = file->fields[i].constant_value;
        if (!index)
            continue;
        union value value = {.bits = file->constants[index].bits};
        if (file->tags[index] == CONSTANT_STRING) {
            value = ref_value(string_intern_symbol(class, constant_text(file, index)));
            if (!value.ref)
                return false;
        }
        object_write(class->mirror, class->fields[i].offset, class->fields[i].descriptor->text[0], value);
    }
    return true;
}

static bool initialise_because(struct class *class, struct class_cause cause, bool is_resumable);

static bool declares_instance_code(const struct class *interface)
{
    for (uint32_t i = 0; i < interface->method_count; i++)
        if (!(interface->methods[i].access & (ACC_ABSTRACT | ACC_STATIC)))
            return true;
    return false;
}

/* Depth first, and only those that have default or private instance methods. */
static bool initialise_interfaces(const struct class *of, struct class *subject, bool is_resumable)
{
    for (uint32_t i = 0; i < of->interface_count; i++) {
        struct class *interface = of->interfaces[i];
        if (!initialise_interfaces(interface, subject, is_resumable))
            return false;
        if (interface->state != CLASS_INITIALISED && declares_instance_code(interface) &&
            !initialise_because(interface, as_supertype(interface, subject), is_resumable))
            return false;
    }
    return true;
}

static bool initialise_supertypes(struct class *class, bool is_resumable)
{
    if (class_is_interface(class) || !class->super)
        return true;
    if (!call_depth_enter())
        return false;
    bool done = initialise_because(class->super, as_supertype(class->super, class), is_resumable) &&
                initialise_interfaces(class, class, is_resumable);
    call_depth_leave();
    return done;
}

/* What later uses of the class give as their cause. It has the first error's text and trace but not the error itself,
 * which could keep much else alive. Returns null, with nothing pending, if even that cannot be made. */
static jref summarise_error(jref error)
{
    ROOTED(error);
    LOCAL_TEXT(text);
    text_printf(&text, "Exception %s", class_external_name(class_of(error)));
    jref message = object_ref(error, LIBRARY_FIELD(throwable_message));
    if (message) {
        text_printf(&text, ": ");
        string_to_modified_utf8(message, &text);
    }
    text_printf(&text, " [in thread \"");
    stack_describe_thread_name(&text, current_thread);
    throw_new("java/lang/ExceptionInInitializerError", "%s\"]", text_chars(&text));
    jref summary = exception_take();
    ROOTED(summary);
    if (class_of(summary)->name != SYMBOL("java/lang/ExceptionInInitializerError"))
        return 0;
    jref trace = call_virtual(error, "getStackTrace", "()[Ljava/lang/StackTraceElement;").ref;
    if (!exception_pending()) {
        object_set_ref(summary, LIBRARY_FIELD(throwable_elements), trace);
        object_set_ref(summary, LIBRARY_FIELD(throwable_backtrace), 0);
    }
    exception_take();
    return summary;
}

static void settle(struct class *class, enum class_state state)
{
    class->state = state;
    class->initialiser = NULL;
    wait_queue_wake_all(&class->initialisation_waiters);
}

static bool fail_initialisation(struct class *class)
{
    class_event_step(CLASS_STEP_FAILED, class->name, class->loader, NULL);
    bool is_error = exception_pending_is("java/lang/Error");
    jref error = exception_take();
    ROOTED(error);
    jref summary = summarise_error(error);
    class->initialisation_error = class_new_root(class);
    *class->initialisation_error = summary;
    settle(class, CLASS_ERRONEOUS);
    if (!is_error)
        error = call_new("java/lang/ExceptionInInitializerError", "(Ljava/lang/Throwable;)V", error);
    if (error)
        throw_object(error);
    return false;
}

static bool throw_erroneous(struct class *class)
{
    if (*class->initialisation_error) {
        throw_object(*class->initialisation_error);
        throw_wrapped("java/lang/NoClassDefFoundError", "Could not initialize class %s", class_external_name(class));
    } else {
        throw_new("java/lang/NoClassDefFoundError", "Could not initialize class %s", class_external_name(class));
    }
    return false;
}

static void await_other_initialiser(struct class *class, bool is_resumable)
{
    RESUMABLE_IF(is_resumable);
    while (class->state == CLASS_INITIALISING && class->initialiser != current_thread) {
        current_thread->awaited_class = class;
        wait_queue_wait(&class->initialisation_waiters);
        current_thread->awaited_class = NULL;
    }
}

static bool begin_initialisation(struct class *class)
{
    class->state = CLASS_INITIALISING;
    class->initialiser = current_thread;
    digest_add(class->name->hash);
    return store_constant_values(class);
}

static bool initialise_because(struct class *class, struct class_cause cause, bool is_resumable)
{
    if (!link_because(class, cause))
        return false;
    await_other_initialiser(class, is_resumable);
    if (class->state == CLASS_ERRONEOUS)
        return throw_erroneous(class);
    if (class->state != CLASS_LINKED && !class->awaits_reentry)
        return true;

    class->awaits_reentry = false;
    if ((!is_reentering() && !begin_initialisation(class)) || !initialise_supertypes(class, is_resumable))
        return fail_initialisation(class);
    if (!is_reentering()) {
        scheduling_note_event();
        class_event(CLASS_EVENT_INIT, class, NULL, cause);
    }
    struct method *initialiser = class_declared_method(class, SYMBOL("<clinit>"), SYMBOL("()V"));
    if (initialiser)
        (is_resumable ? call_resumably : call_method)(initialiser, &NO_VALUE);
    if (exception_pending())
        return fail_initialisation(class);
    settle(class, CLASS_INITIALISED);
    class_event_step(CLASS_STEP_INITIALISED, class->name, class->loader, NULL);
    return true;
}

static bool may_be_used(const struct class *class)
{
    return class->state == CLASS_INITIALISED ||
           (class->state == CLASS_INITIALISING && class->initialiser == current_thread && !class->awaits_reentry);
}

bool class_initialise(struct class *class)
{
    return may_be_used(class) || initialise_because(class, class_cause_here(), false);
}

bool class_initialise_resumably(struct class *class)
{
    return may_be_used(class) || initialise_because(class, class_cause_here(), true);
}
