/* Walks descriptors. */
#include "vm/classfile/descriptor.h"

#include <string.h>

bool descriptor_can_be_walked(const char *method_descriptor)
{
    if (*method_descriptor != '(')
        return false;
    const char *type = method_descriptor + 1;
    for (; *type != ')'; type = descriptor_skip(type)) {
        const char *element = type + strspn(type, "[");
        if (!*element || (*element == 'L' && !strchr(element, ';')))
            return false;
    }
    return true;
}

const char *descriptor_skip(const char *type)
{
    while (*type == '[')
        type++;
    return (*type == 'L' ? strchr(type, ';') : type) + 1;
}

/* A class's name may hold a parenthesis, so the parameters must be walked. */
const char *descriptor_return_type(const char *method_descriptor)
{
    const char *type = method_descriptor + 1;
    while (*type != ')')
        type = descriptor_skip(type);
    return type + 1;
}

uint32_t descriptor_parameter_slots(const char *method_descriptor)
{
    uint32_t slots = 0;
    for (const char *type = method_descriptor + 1; *type != ')'; type = descriptor_skip(type))
        slots += descriptor_slots(*type);
    return slots;
}

uint32_t descriptor_parameter_count(const char *method_descriptor)
{
    uint32_t count = 0;
    for (const char *type = method_descriptor + 1; *type != ')'; type = descriptor_skip(type))
        count++;
    return count;
}
