/* Color, Point and BufferedImage load libawt.so and call its initIDs, yet mostly stay plain Java. Such a program must
 * not depend on native code, which a hunt cannot run. So both are put off until another native method is called. */
#include "vm/natives/desktop.h"

#include "vm/archive.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/jni/jni.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/threads/call.h"
#include "vm/threads/stack.h"

static struct {
    enum { LIBRARY_UNWANTED, LIBRARY_WANTED, LIBRARY_LOADED } library;
    VECTOR(struct method *) postponed;
    uint32_t caught_up; /* how many of those have run */
} desktop MACHINE_STATE;

bool desktop_owns(const struct class *class)
{
    return class->loader == loader_boot() && class->module->name == SYMBOL("java.desktop");
}

bool desktop_needs_library(void)
{
    return desktop.library != LIBRARY_UNWANTED;
}

static union value prepare_or_postpone(union value *args)
{
    if (desktop.library == LIBRARY_LOADED)
        return jni_call_method(args);
    struct stack_walk walk = stack_walk(current_thread);
    stack_next(&walk);
    vector_push(&desktop.postponed, walk.method);
    return NO_VALUE;
}

bool desktop_load_library(void)
{
    if (desktop.library == LIBRARY_LOADED)
        return true;
    desktop.library = LIBRARY_WANTED;
    jref name = string_new("awt");
    if (name)
        call_static("jdk/internal/loader/BootLoader", "loadLibrary", "(Ljava/lang/String;)V", name);
    if (!exception_pending())
        desktop.library = LIBRARY_LOADED;
    return !exception_pending();
}

/* These methods only look up fields and methods, so two threads may run the same one. A lock could deadlock with that
 * of a class's initialisation. */
static bool catch_up(void)
{
    while (desktop.caught_up < desktop.postponed.count && !exception_pending()) {
        uint32_t next = desktop.caught_up;
        call_method(desktop.postponed.items[next], &NO_VALUE);
        if (desktop.caught_up == next)
            desktop.caught_up++;
    }
    return !exception_pending();
}

native_function desktop_bind(struct method *method)
{
    if (native_only_prepares(method))
        return prepare_or_postpone;
    return desktop_load_library() && catch_up() && jni_bind(method) ? jni_call_method : NULL;
}

ARCHIVE_PART(desktop)
{
    ARCHIVE_BELOW(archive, desktop.library, LIBRARY_LOADED + 1);
    ARCHIVE_EACH(archive, method, &desktop.postponed)
    {
        archive_method(archive, method);
    }
    ARCHIVE_NUMBER(archive, desktop.caught_up);
}
