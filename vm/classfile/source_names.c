/* Turns descriptors into the names of Java source. */
#include "vm/classfile/source_names.h"

#include "vm/classfile/descriptor.h"

#include <string.h>

const char *source_primitive_name(char letter)
{
    static const char letters[] = "ZBCSIJFDV";
    static const char *const names[] = {"boolean", "byte",  "char",   "short", "int",
                                        "long",    "float", "double", "void",  NULL};
    const char *found = strchr(letters, letter);
    return found ? names[found - letters] : NULL;
}

void source_append_class(struct text *out, const char *name, size_t length)
{
    for (size_t i = 0; i < length; i++)
        text_append(out, name[i] == '/' ? "." : name + i, 1);
}

void source_append_type(struct text *out, const char *type)
{
    size_t dimensions = strspn(type, "[");
    type += dimensions;
    if (*type == 'L')
        source_append_class(out, type + 1, strcspn(type + 1, ";"));
    else
        text_printf(out, "%s", source_primitive_name(*type));
    for (; dimensions > 0; dimensions--)
        text_printf(out, "[]");
}

void source_append_parameters(struct text *out, const char *method_descriptor)
{
    for (const char *type = method_descriptor + 1; *type != ')'; type = descriptor_skip(type)) {
        if (type > method_descriptor + 1)
            text_printf(out, ", ");
        source_append_type(out, type);
    }
}
