/* Tells the program's classes from the JDK's. */
#include "analysis/origin.h"

#include "vm/inspect/loaders.h"
#include "vm/launch/option_syntax.h"

bool origin_is_program(const struct class *class)
{
    enum loader_kind kind = class->loader->kind;
    if (!class->file || (kind != LOADER_APPLICATION && kind != LOADER_CUSTOM))
        return false;
    return !class->module->name || !option_after(class->module->name->text, "jdk.");
}

bool origin_is_conduit(const struct method *method)
{
    const char *name = method->holder->name->text;
    return method->access & ACC_NATIVE || method->marks & MARK_HIDDEN ||
           (method->holder->loader == loader_boot() &&
            (option_after(name, "java/lang/invoke/") || option_after(name, "jdk/internal/misc/") ||
             option_after(name, "sun/misc/Unsafe")));
}

void origin_describe_location(struct text *text, jref holder, const struct field *field)
{
    if (field) {
        text_printf(text, "%s.%s", class_external_name(field->holder), field->name->text);
        return;
    }
    struct class *class = class_of(holder);
    text_printf(text, "%s", class_external_name(class_element(class)));
    for (; class->component; class = class->component)
        text_printf(text, "[]");
}
