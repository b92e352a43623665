/* Reads field and method descriptors that are known to be well formed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether the functions below would stay within this one, which may be malformed. */
bool descriptor_can_be_walked(const char *method_descriptor);

/* Returns what follows the field type that starts at `type`. To walk a method's parameters:
 * for (const char *type = descriptor + 1; *type != ')'; type = descriptor_skip(type)) */
const char *descriptor_skip(const char *type);
const char *descriptor_return_type(const char *method_descriptor);
/* Without a receiver; a long or a double takes two. */
uint32_t descriptor_parameter_slots(const char *method_descriptor);
uint32_t descriptor_parameter_count(const char *method_descriptor);

static inline bool descriptor_is_reference(char type)
{
    return type == 'L' || type == '[';
}

static inline uint32_t descriptor_slots(char type)
{
    return type == 'V' ? 0 : type == 'J' || type == 'D' ? 2 : 1;
}
