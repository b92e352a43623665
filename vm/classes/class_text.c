/* Builds the phrases that linkage errors are made of. */
#include "vm/classes/class_text.h"

#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/classfile/descriptor.h"
#include "vm/classfile/source_names.h"
#include "vm/classlib/fields.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"

#include <string.h>

const char *describe_dotted(struct text *text, const char *name, size_t length)
{
    source_append_class(text, name, length);
    return text_chars(text);
}

const char *describe_type(struct text *text, const char *type)
{
    source_append_type(text, type);
    return text_chars(text);
}

const char *describe_signature(struct text *text, struct class *holder, const struct symbol *name,
                               const struct symbol *descriptor)
{
    describe_type(text, descriptor_return_type(descriptor->text));
    text_printf(text, " %s%s%s(", holder ? class_external_name(holder) : "", holder ? "." : "", name->text);
    source_append_parameters(text, descriptor->text);
    text_printf(text, ")");
    return text_chars(text);
}

const char *describe_method(struct text *text, const struct method *method)
{
    return describe_signature(text, method->holder, method->name, method->descriptor);
}

static void describe_loader_object(struct text *text, jref object)
{
    jref name = object ? object_ref(object, LIBRARY_FIELD(loader_name_and_id)) : 0;
    if (name)
        string_to_modified_utf8(name, text);
    else
        text_printf(text, "%s", object ? class_external_name(class_of(object)) : "'bootstrap'");
}

const char *describe_loader(struct text *text, const struct loader *loader)
{
    describe_loader_object(text, loader_object(loader));
    return text_chars(text);
}

/* The JDK's own modules all have its version, which would only be noise. */
static bool shows_version(const struct module *module)
{
    if (!module->version)
        return false;
    if (!module->location)
        return true;
    const char *location = module->location->text;
    if (strncmp(location, "jrt:/java.", strlen("jrt:/java.")) == 0)
        return false;
    return module->loader->kind > LOADER_PLATFORM || strncmp(location, "jrt:/jdk.", strlen("jrt:/jdk.")) != 0;
}

static void describe_place(struct text *text, const struct class *class, bool with_parent)
{
    const struct module *module = class->module;
    if (module->name)
        text_printf(text, "module %s", module->name->text);
    else
        text_printf(text, "unnamed module");
    if (shows_version(module))
        text_printf(text, "@%s", module->version->text);
    text_printf(text, " of loader ");
    describe_loader(text, class->loader);
    if (with_parent && class->loader->kind > LOADER_APPLICATION) {
        text_printf(text, ", parent loader ");
        describe_loader_object(text, object_ref(loader_object(class->loader), LIBRARY_FIELD(loader_parent)));
    }
}

const char *describe_origin(struct text *text, struct class *class, bool with_parent)
{
    text_printf(text, "%s is in ", class_external_name(class));
    describe_place(text, class, with_parent);
    return text_chars(text);
}

const char *describe_origins(struct text *text, struct class *first, struct class *second)
{
    if (first->module == second->module) {
        text_printf(text, "%s and %s are in ", class_external_name(first), class_external_name(second));
        describe_place(text, second, false);
        return text_chars(text);
    }
    describe_origin(text, first, false);
    text_printf(text, "; ");
    return describe_origin(text, second, false);
}

const char *class_kind_word(const struct class *class)
{
    return class_is_interface(class) ? "interface" : class->access & ACC_ABSTRACT ? "abstract class" : "class";
}
