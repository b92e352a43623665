/* The natives that ask who is calling: for caller-sensitive methods, serialization and the security manager. */
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/reflection.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/threads/stack.h"

#define CONTROLLER "java/security/AccessController"
#define CONTEXT "java/security/AccessControlContext"

/* Locals of AccessController.executePrivileged. */
enum { PRIVILEGED_CONTEXT = 1, PRIVILEGED_CALLER = 2 };

NATIVE(reflection_caller, "jdk/internal/reflect/Reflection.getCallerClass()Ljava/lang/Class;")
{
    struct stack_walk walk = stack_walk(current_thread);
    stack_next(&walk);
    if (!stack_next(&walk) || !(walk.method->marks & MARK_CALLER_SENSITIVE))
        return throw_new("java/lang/InternalError", "CallerSensitive annotation expected at frame 1");
    while (stack_next(&walk))
        if (!stack_is_plumbing(walk.method))
            return ref_value(walk.method->holder->mirror);
    return ref_value(0);
}

NATIVE(latest_user_loader, "jdk/internal/misc/VM.latestUserDefinedLoader0()Ljava/lang/ClassLoader;")
{
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);) {
        const struct loader *loader = walk.method->holder->loader;
        if (loader->kind == LOADER_APPLICATION || loader->kind == LOADER_CUSTOM)
            return ref_value(loader_object(loader));
    }
    return ref_value(0);
}

NATIVE(class_context, "java/lang/SecurityManager.getClassContext()[Ljava/lang/Class;")
{
    struct class_list classes = {0};
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);)
        if (!stack_is_plumbing(walk.method) && !(walk.method->access & ACC_NATIVE))
            vector_push(&classes, walk.method->holder);
    return ref_value(mirror_array_from_list(&classes));
}

static jref domain_of(jref mirror)
{
    return object_ref(mirror, LIBRARY_FIELD(class_protection_domain));
}

NATIVE(controller_domain, CONTROLLER ".getProtectionDomain(Ljava/lang/Class;)Ljava/security/ProtectionDomain;")
{
    return ref_value(domain_of(args[0].ref));
}

/* Locals are always where a walk finds them. */
NATIVE_ALIAS(native_do_nothing, CONTROLLER ".ensureMaterializedForStackWalk(Ljava/lang/Object;)V");

NATIVE(controller_inherited, CONTROLLER ".getInheritedAccessControlContext()L" CONTEXT ";")
{
    return ref_value(
        object_ref(current_thread->object, KNOWN_FIELD("java/lang/Thread", "inheritedAccessControlContext")));
}

/* Counts the domains out to the nearest privileged frame, and stores them unless `array` is null. */
static int32_t gather_domains(jref array, const union value **privileged)
{
    int32_t count = 0;
    jref previous = 0;
    *privileged = NULL;
    for (struct stack_walk walk = stack_walk(current_thread); !*privileged && stack_next(&walk);) {
        if (walk.method->name == SYMBOL("executePrivileged") && walk.method->holder->name == SYMBOL(CONTROLLER))
            *privileged = walk.frame;
        jref domain = domain_of(*privileged ? walk.frame[PRIVILEGED_CALLER].ref : walk.method->holder->mirror);
        if (!domain || domain == previous)
            continue;
        if (array)
            array_set_ref(array, count, domain);
        previous = domain;
        count++;
    }
    return count;
}

NATIVE(controller_stack_context, CONTROLLER ".getStackAccessControlContext()L" CONTEXT ";")
{
    const union value *privileged;
    int32_t count = gather_domains(0, &privileged);
    if (count == 0 && privileged && !privileged[PRIVILEGED_CONTEXT].ref)
        return ref_value(0);
    jref domains = count ? array_new_of(KNOWN_CLASS("java/security/ProtectionDomain"), count) : 0;
    ROOTED(domains);
    jref context = exception_pending() ? 0 : reflection_allocate(KNOWN_CLASS(CONTEXT));
    if (!context)
        return NO_VALUE;
    gather_domains(domains, &privileged);
    object_set_ref(context, KNOWN_FIELD(CONTEXT, "context"), domains);
    object_set_ref(context, KNOWN_FIELD(CONTEXT, "privilegedContext"),
                   privileged ? privileged[PRIVILEGED_CONTEXT].ref : 0);
    OBJECT_FIELD(bool, context, KNOWN_FIELD(CONTEXT, "isPrivileged")) = privileged;
    OBJECT_FIELD(bool, context, KNOWN_FIELD(CONTEXT, "isAuthorized")) = true;
    return ref_value(context);
}
