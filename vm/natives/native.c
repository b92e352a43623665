/* Finds the function of a native method among those that the linker gathered. */
#include "vm/natives/native.h"

#include "vm/arena/text.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classlib/library.h"
#include "vm/jni/foreign.h"
#include "vm/jni/jni.h"
#include "vm/natives/desktop.h"

#include <string.h>

extern const struct native_entry natives_start[] __asm__("__start_native_table");
extern const struct native_entry natives_end[] __asm__("__stop_native_table");

union value native_do_nothing(union value *args)
{
    (void)args;
    return NO_VALUE;
}

union value native_true(union value *args)
{
    (void)args;
    return bool_value(true);
}

bool native_only_prepares(const struct method *method)
{
    return (method->name == SYMBOL("registerNatives") || method->name == SYMBOL("initIDs")) &&
           method->descriptor == SYMBOL("()V");
}

native_function native_find_built_in(const struct method *method)
{
    /* A user's class may have the name of one of the library's, but not its natives. */
    if (method->holder->loader->kind > LOADER_APPLICATION)
        return NULL;
    LOCAL_TEXT(signature);
    text_printf(&signature, "%s.%s%s", method->holder->name->text, method->name->text, method->descriptor->text);
    for (const struct class_library *library = class_library; library; library = library->earlier) {
        for (const struct native_entry *entry = natives_start; entry < natives_end; entry++)
            if (strcmp(entry->signature, signature.chars) == 0 && revision_has(entry->change))
                return entry->function;
        library_rename_native(library, &signature);
    }
    bool is_the_librarys = method->holder->loader->kind <= LOADER_PLATFORM;
    return is_the_librarys && native_only_prepares(method) ? native_do_nothing : NULL;
}

native_function native_bind(struct method *method)
{
    if (desktop_owns(method->holder))
        return desktop_bind(method);
    if (method->name == SYMBOL("linkToNative") && method->holder->name == SYMBOL("java/lang/invoke/MethodHandle"))
        return foreign_downcall;
    native_function function = native_find_built_in(method);
    return function ? function : jni_bind(method) ? jni_call_method : NULL;
}
