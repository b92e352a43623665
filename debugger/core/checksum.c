/* A reference counts as the id of its object. */
#include "debugger/core/checksum.h"

#include "base/buffer_items.h"
#include "debugger/core/frames.h"
#include "debugger/core/ids.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/fields.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/thread_census.h"

#include <xxhash.h>

static void mix(uint64_t *hash, uint64_t bits)
{
    *hash = XXH3_64bits_withSeed(&bits, sizeof bits, *hash);
}

static void mix_value(uint64_t *hash, char type, union value value)
{
    mix(hash, descriptor_is_reference(type) && value.ref ? object_at(value.ref)->number : value.bits);
}

uint64_t checksum_stacks(void)
{
    uint64_t hash = 0;
    struct thread_objects threads = thread_objects_find();
    for (uint32_t i = 0; i < threads.count; i++) {
        const struct thread *thread = ids_thread_of(threads.items[i]);
        mix(&hash, (uint64_t)thread->id << 8 | thread->state);
        LOCAL_BUFFER(frames);
        frames_list(thread, &frames);
        BUFFER_EACH (struct frame, frame, &frames) {
            mix(&hash, ids_method_id(frame->method) << 16 | frame->offset);
            union value value;
            for (struct variable each = variables_of(frame->method); variables_next(&each);)
                if (variable_is_live(&each, frame->offset) && frame_read(frame, each.slot, each.type[0], &value))
                    mix_value(&hash, each.type[0], value);
        }
    }
    meta_free(threads.items);
    return hash;
}

static void mix_fields(uint64_t *hash, jref object, const struct class *class, uint16_t static_flag)
{
    for (const struct field *field = class->fields; field != class->fields + class->field_count; field++)
        if (field->info && (field->access & ACC_STATIC) == static_flag)
            mix_value(hash, field->descriptor->text[0], object_peek(object, field->offset, field->descriptor->text[0]));
}

static uint64_t hash_of(jref object)
{
    const struct class *class = class_of(object);
    uint64_t hash = object_at(object)->number;
    mix(&hash, ids_class_id(class));
    if (class->kind == CLASS_PRIMITIVE_ARRAY)
        hash = XXH3_64bits_withSeed(array_elements(object), (size_t)array_length(object) << class->element_shift, hash);
    for (int32_t i = 0; class->kind == CLASS_REFERENCE_ARRAY && i < array_length(object); i++)
        mix_value(&hash, 'L', ref_value(array_peek_ref(object, i)));
    if (class->kind == CLASS_MIRROR && mirror_class(object))
        mix_fields(&hash, object, mirror_class(object), ACC_STATIC);
    for (; class; class = class->super)
        mix_fields(&hash, object, class, 0);
    return hash;
}

static bool add_object(jref object, void *sum)
{
    *(uint64_t *)sum += hash_of(object);
    /* A chunk's words have addresses and dead registers, so they are taken out again. checksum_stacks has the locals.
     */
    bool is_chunk = class_of(object)->name == SYMBOL("jdk/internal/vm/StackChunk");
    jref words = is_chunk ? object_peek_ref(object, LIBRARY_FIELD(chunk_words)) : 0;
    if (words)
        *(uint64_t *)sum -= hash_of(words);
    return true;
}

uint64_t checksum_heap(void)
{
    uint64_t sum = 0;
    ids_visit_heap(add_object, &sum);
    return sum;
}
