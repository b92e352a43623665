/* Tells the program's classes from the JDK's, and finds the field behind an offset. */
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

static const struct field *declared_at(const struct class *class, uint64_t offset, bool is_static)
{
    for (const struct field *field = class->fields; field < class->fields + class->field_count; field++)
        if (field->offset == offset && !(field->access & ACC_STATIC) == !is_static)
            return field;
    return NULL;
}

const struct field *origin_field_at(jref holder, uint64_t offset)
{
    const struct class *class = class_of(holder);
    const struct field *field =
        class->kind == CLASS_MIRROR && mirror_class(holder) ? declared_at(mirror_class(holder), offset, true) : NULL;
    for (; class && !field; class = class->super)
        field = declared_at(class, offset, false);
    return field;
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
