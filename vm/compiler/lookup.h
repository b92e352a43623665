/* A cache of what depends on an object's class and has no table to index: subtype tests and interface calls. */
#pragma once

#include "vm/linking/resolve.h"

/* The answer is 1 for a subtype, otherwise 0. */
static inline uint32_t lookup_subtype_selector(const struct class *supertype)
{
    return narrow_pointer(supertype);
}

/* The answer is the method, or 0 if only the interpreter can find it. */
static inline uint32_t lookup_call_selector(const struct call_target *target)
{
    return narrow_pointer(target) | 1;
}

void lookup_write_stub(void);
void lookup_forget(void);
