/* The java.lang.Class object of each class. It holds the class's static fields after its own. */
#pragma once

#include "vm/runtime/class.h"

/* Where the VM keeps its own 32-bit fields in a mirror. They are fixed so that collectors need no look-up. */
enum { MIRROR_CLASS_OFFSET = 12, MIRROR_BYTES_OFFSET = 16 };

/* NULL only while the mirror is being made. */
static inline struct class *mirror_class(jref mirror)
{
    return wide_pointer(*(uint32_t *)((char *)object_at(mirror) + MIRROR_CLASS_OFFSET));
}

static inline uint32_t mirror_bytes(jref mirror)
{
    return *(uint32_t *)((char *)object_at(mirror) + MIRROR_BYTES_OFFSET);
}
