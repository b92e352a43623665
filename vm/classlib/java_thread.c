/* Makes the thread objects that the VM makes itself, and reads those of the program. */
#include "vm/classlib/java_thread.h"

#include "vm/archive.h"
#include "vm/classes/loader.h"
#include "vm/classlib/java_virtual_thread.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/upcalls.h"
#include "vm/inspect/thread_view.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/threads/call.h"
#include "vm/threads/thread.h"

#define THREAD "java/lang/Thread"
#define GROUP "java/lang/ThreadGroup"
#define GROUP_AND_NAME "(L" GROUP ";Ljava/lang/String;)V"

enum { NORMAL_PRIORITY = 5, SERVICE_PRIORITY = 9 };

static jref system_group MACHINE_STATE, main_group MACHINE_STATE;

jref java_thread_details(jref thread)
{
    return library_has_field(FIELD_thread_details) ? object_ref(thread, LIBRARY_FIELD(thread_details)) : thread;
}

bool java_thread_is_virtual(jref thread)
{
    return class_of(thread)->name == SYMBOL("java/lang/VirtualThread");
}

uint32_t java_thread_link(jref thread)
{
    return (uint32_t)OBJECT_FIELD(int64_t, thread, LIBRARY_FIELD(thread_link));
}

int32_t java_thread_status(jref thread)
{
    struct thread outline;
    if (!java_thread_is_virtual(thread))
        return JAVA_THREAD_DETAIL(int32_t, thread, thread_status);
    if (thread_outline(thread, &outline))
        return thread_status_bits(&outline);
    bool is_new = !OBJECT_FIELD(int32_t, thread, LIBRARY_FIELD(virtual_state));
    return is_new ? 0 : thread_status_bits(&(struct thread){.state = THREAD_ENDED});
}

jref java_thread_group(jref thread)
{
    if (!java_thread_is_virtual(thread))
        return JAVA_THREAD_DETAIL(jref, thread, thread_group);
    return java_thread_status(thread) && java_virtual_phase(thread) == VIRTUAL_DEAD ? 0 : java_virtual_group();
}

int32_t java_thread_priority(jref thread)
{
    return java_thread_is_virtual(thread) ? NORMAL_PRIORITY : JAVA_THREAD_DETAIL(int32_t, thread, thread_priority);
}

void java_thread_visit_subgroups(jref group, void (*visit)(jref subgroup, void *context), void *context)
{
    jref children = object_ref(group, LIBRARY_FIELD(group_children));
    for (int32_t i = 0; children && i < array_length(children); i++)
        if (array_ref(children, i))
            visit(array_ref(children, i), context);
    children = library_has_field(FIELD_group_weak_children) ? object_ref(group, LIBRARY_FIELD(group_weak_children)) : 0;
    for (int32_t i = 0; children && i < array_length(children); i++) {
        jref child = array_ref(children, i) ? object_ref(array_ref(children, i), LIBRARY_FIELD(reference_referent)) : 0;
        if (child)
            visit(child, context);
    }
}

void java_thread_make_first_groups(void)
{
    roots_add_global(&system_group);
    roots_add_global(&main_group);
    system_group = call_new(GROUP, "()V");
    jref name = system_group ? string_new("main") : 0;
    if (name)
        main_group = upcall(UPCALL_group_new_main, 0, system_group, name).ref;
}

/* Thread's constructor copies from the current thread, so the object must be that before it is constructed. */
void java_thread_attach(const char *name)
{
    struct class *class = KNOWN_CLASS(THREAD);
    jref object = object_new(class);
    if (!object)
        return;
    if (java_thread_details(object))
        JAVA_THREAD_DETAIL(int32_t, object, thread_priority) = NORMAL_PRIORITY;
    thread_adopt_object(object);
    jref text = string_new(name);
    if (!text)
        return;
    union value args[] = {ref_value(current_thread->object), ref_value(main_group), ref_value(text)};
    call_method(class_declared_method(class, SYMBOL("<init>"), SYMBOL(GROUP_AND_NAME)), args);
    thread_publish_state(current_thread);
}

void java_thread_join_main_group(void)
{
    upcall(UPCALL_group_add, main_group, current_thread->object);
}

jref java_thread_new_service(const char *name)
{
    jref text = string_new(name);
    jref thread = text ? call_new(THREAD, GROUP_AND_NAME, system_group, text) : 0;
    if (!thread)
        return 0;
    ROOTED(thread);
    JAVA_THREAD_DETAIL(bool, thread, thread_daemon) = true;
    JAVA_THREAD_DETAIL(int32_t, thread, thread_priority) = SERVICE_PRIORITY;
    upcall(UPCALL_group_add, system_group, thread);
    return exception_pending() ? 0 : thread;
}

jref java_thread_handler(jref thread)
{
    return object_peek_ref(thread, KNOWN_FIELD(THREAD, "uncaughtExceptionHandler"));
}

ARCHIVE_PART(thread_groups)
{
    roots_transfer_global(archive, &system_group);
    roots_transfer_global(archive, &main_group);
}
