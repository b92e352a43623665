/* What a copying trace does with an object for which it finds no room: the object is forwarded to itself and scanned
 * in place, so the trace always finishes. */
#pragma once

#include "vm/gc/trace/work_stack.h"

/* The entry in `stranded` has the object in its lower half, and the word that forwarding overwrote in the upper. */
static inline void stranding_begin(struct work_stack *stranded, struct work_stack *gray, jref object)
{
    work_stack_push(stranded, (uint64_t)model_forwardee(object) << 32 | object);
    work_stack_push(gray, object);
    model_forward(object, object);
}

/* Restores the header of an entry's object, and returns the object. */
static inline jref stranding_end(uint64_t entry)
{
    jref object = (jref)entry;
    model_forward(object, (jref)(entry >> 32));
    *header_bits(object) &= (uint8_t)~HEADER_FORWARDED;
    return object;
}
