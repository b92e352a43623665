/* Objects, arrays and strings, for reading. Nothing here collects, allocates or assigns an identity hash.
 *
 * A jref holds until the machine runs on; an object's `number` is the same for good, and in every replay. Read a
 * reference only by peeking. That keeps no referent alive and never writes the slot, and no decision of a collector
 * depends on it. The machine's own loads are in vm/objects/object.h. */
#pragma once

#include "vm/arena/text.h"
#include "vm/inspect/classes.h"

/* While a collector moves objects beside the program, a slot in the heap may lead to an object's old place. A root
 * never does. */
extern bool heap_is_relocating;
jref heap_resolve_slowly(jref object);

/* From what a slot holds to the one address by which everybody knows that object. */
static inline jref heap_resolve(jref object)
{
    return __builtin_expect(heap_is_relocating, 0) ? heap_resolve_slowly(object) : object;
}

static inline jref object_peek_ref(jref object, uint32_t offset)
{
    return heap_resolve(*(const jref *)((const char *)object_at(object) + offset));
}

/* A field or element of any type, given by its descriptor letter. */
union value object_peek(jref object, size_t offset, char type);

static inline int32_t array_length(jref array)
{
    return ((struct array *)object_at(array))->length;
}

/* Valid until the next call that may collect. */
static inline void *array_elements(jref array)
{
    return ((struct array *)object_at(array))->elements;
}

static inline jref array_peek_ref(jref array, int32_t index)
{
    return heap_resolve(((const jref *)array_elements(array))[index]);
}

/* In bytes, with the header, as on HotSpot. */
static inline size_t object_size(jref object)
{
    const struct class *class = class_of(object);
    if (class->kind >= CLASS_REFERENCE_ARRAY) {
        size_t length = (uint32_t)array_length(object);
        return align_up(ARRAY_HEADER_BYTES + (length << class->element_shift), OBJECT_ALIGNMENT);
    }
    return class->kind == CLASS_MIRROR ? mirror_bytes(object) : class->instance_bytes;
}

/* The size of a value in memory, and reading and writing one with no barrier and at any alignment. */
size_t value_bytes(char type);
union value value_load(const void *place, char type);
void value_store(void *place, char type, union value value);
/* Returns the descriptor letter of a box and its value, or 0 for null and any other object. Never collects. */
char object_unbox(jref box, union value *value);

int32_t string_length(jref string);
uint16_t string_char_at(jref string, int32_t index);
/* Appends standard UTF-8, as the outside wants it; a lone surrogate becomes '?'. Returns text_chars(text). */
const char *string_to_utf8(jref string, struct text *text);
/* Appends modified UTF-8, as class files have it. Returns text_chars(text). */
const char *string_to_modified_utf8(jref string, struct text *text);

/* A Throwable's frames. */

/* The innermost frame. False if there is none, or if a hidden frame was further in. Never collects. */
bool backtrace_top(jref throwable, struct method **method, uint32_t *offset);
/* The frame so many out from the innermost. False past the last. Never collects. */
bool backtrace_at(jref throwable, int32_t index, struct method **method, uint32_t *offset);
