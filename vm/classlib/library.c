/* Looks roles up in the table of the running JDK, and in those of the JDKs before it. */
#include "vm/classlib/library.h"

#include "vm/arena/failure.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classlib/known_field.h"
#include "vm/classlib/versions.h"
#include "vm/launch/option_syntax.h"
#include "vm/objects/object.h"
#include "vm/revision.h"
#include "vm/threads/call.h"

#include <string.h>

const struct class_library *class_library MACHINE_STATE = &jdk17;
uint32_t library_field_offsets[LIBRARY_FIELD_COUNT] MACHINE_STATE;
const struct symbol *library_field_names[LIBRARY_FIELD_COUNT] MACHINE_STATE;

uint32_t known_field_offset(const char *class_name, const char *field_name)
{
    const struct class *class = loader_find_loaded(loader_boot(), symbol_of(class_name));
    if (!class)
        machine_fail("internal error: %s is not loaded yet, so its field %s is unknown", class_name, field_name);
    const struct field *field = class_declared_field(class, symbol_of(field_name));
    if (!field)
        machine_fail("the class library is not that of OpenJDK %u: %s has no field %s", class_library->version,
                     class_name, field_name);
    return field->offset;
}

static const struct class_library *library_of(uint64_t version)
{
    const struct class_library *library = &jdk25;
    while (library && library->version != version)
        library = library->earlier;
    return library;
}

bool library_is_known(uint64_t version)
{
    return library_of(version) != NULL;
}

void library_select(uint16_t version)
{
    class_library = library_of(version);
}

uint16_t library_version(void)
{
    return class_library->version;
}

/* NULL if this JDK has none. */
static const struct library_field_name *field_in_role(enum library_field role)
{
    for (const struct class_library *library = class_library; library; library = library->earlier)
        if (library->fields[role].name)
            return *library->fields[role].name ? &library->fields[role] : NULL;
    return NULL;
}

bool library_has_field(enum library_field role)
{
    return field_in_role(role) != NULL;
}

uint32_t library_field_find(enum library_field role)
{
    const struct library_field_name *field = field_in_role(role);
    if (!field)
        machine_fail("internal error: JDK %u has no field in the role %d", class_library->version, role);
    return library_field_offsets[role] = known_field_offset(field->class_name, field->name);
}

const struct symbol *library_field_find_name(enum library_field role)
{
    const struct library_field_name *field = field_in_role(role);
    return library_field_names[role] = field ? symbol_of(field->name) : NULL;
}

bool library_is_referent(const struct field *field)
{
    const struct library_field_name *referent = field_in_role(FIELD_reference_referent);
    return strcmp(field->name->text, referent->name) == 0 &&
           strcmp(field->holder->name->text, referent->class_name) == 0;
}

jref library_static_ref(enum library_field role)
{
    const struct library_field_name *field = field_in_role(role);
    const struct class *class = field ? loader_find_loaded(loader_boot(), symbol_of(field->class_name)) : NULL;
    return class ? object_ref(class->mirror, library_field_offsets[role] ?: library_field_find(role)) : 0;
}

union value upcall(enum upcall role, ...)
{
    const struct class_library *library = class_library;
    while (library && !library->upcalls[role].name)
        library = library->earlier;
    if (!library || !*library->upcalls[role].name)
        return NO_VALUE;
    const struct library_method_name *method = &library->upcalls[role];
    va_list arguments;
    va_start(arguments, role);
    union value result = call_named(method->class_name, method->name, method->descriptor, arguments);
    va_end(arguments);
    return result;
}

bool library_replaces(const struct method *method)
{
    const struct class *holder = method->holder;
    for (const struct class_library *library = class_library; library; library = library->earlier)
        for (const struct replaced_methods *each = library->replaced_methods; each && each->names; each++)
            if (strcmp(each->class_name, holder->name->text) == 0 && option_is_among(method->name->text, each->names))
                return holder->module->name && strcmp(each->module, holder->module->name->text) == 0;
    return false;
}

const struct symbol *library_linked_name(const struct class *from, const struct symbol *name)
{
    if (name != SYMBOL("java/lang/ProcessEnvironment") || from->loader->kind != LOADER_BOOT ||
        !revision_has(CHANGE_variables_on_demand))
        return name;
    bool is_caller = from->name == SYMBOL("java/lang/System") || from->name == SYMBOL("java/lang/ProcessBuilder") ||
                     from->name == SYMBOL("java/lang/ProcessImpl");
    return is_caller ? SYMBOL("java/lang/OnDemandEnvironment") : name;
}

void library_rename_native(const struct class_library *library, struct text *signature)
{
    for (const struct renamed_native *each = library->renamed_natives; each && each->now; each++) {
        const char *rest = option_after(text_chars(signature), each->now);
        if (!rest)
            continue;
        LOCAL_TEXT(earlier);
        text_printf(&earlier, "%s%s", each->before, rest);
        signature->length = 0;
        text_append(signature, earlier.chars, earlier.length);
        return;
    }
}
