/* A private field of the class library by its own name. This is for vm/classlib and the natives, which stand for the
 * JDK's own C code; all else names a role, as vm/classlib/fields.h has them. */
#pragma once

#include "vm/arena/arena.h"

uint32_t known_field_offset(const char *class_name, const char *field_name);

/* The offset of a field declared by, or injected into, a boot class that is already loaded. Never collects. */
#define KNOWN_FIELD(class_name, field_name)                                                           \
    ({                                                                                                \
        static uint32_t offset_once MACHINE_STATE;                                                    \
        offset_once ? offset_once : (offset_once = known_field_offset("" class_name, "" field_name)); \
    })
