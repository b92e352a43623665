/* Allocation from C, identity hashes, and access by type letter. */
#include "vm/objects/object.h"

#include "vm/archive.h"
#include "vm/classes/loader.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/fields.h"
#include "vm/classlib/upcalls.h"
#include "vm/compiler/fixed_fields.h"
#include "vm/inspect/probes.h"
#include "vm/interp/probe_report.h"
#include "vm/interp/stale_reads.h"
#include "vm/objects/exception.h"
#include "vm/observer.h"
#include "vm/world/digest.h"

#include <string.h>

enum { LONGEST_ARRAY = INT32_MAX - 2 };

/* An identity hash follows from the object's number and the seed that held when it was first asked for, so the header
 * needs no room for it. Seeding 0 means that it was not. */
static struct {
    uint64_t seeds[1 << OBJECT_SEEDING_BITS];
    uint32_t latest;
} hashing MACHINE_STATE;

jref object_new(struct class *class)
{
    jref object = heap_allocate(class->instance_bytes);
    if (!object)
        return 0;
    object_at(object)->class = narrow_pointer(class);
    if (class->kind == CLASS_REFERENCE)
        heap_register_reference(object);
    OBSERVE(allocated, object);
    return object;
}

static bool check_length(int32_t length)
{
    if (length < 0)
        throw_new("java/lang/NegativeArraySizeException", "%d", length);
    return length >= 0;
}

jref array_new(struct class *array_class, int32_t length)
{
    if (!array_class || !check_length(length))
        return 0;
    if (length > LONGEST_ARRAY)
        return throw_out_of_memory("Requested array size exceeds VM limit").ref;
    jref array = heap_allocate(array_bytes(array_class, length));
    if (array) {
        object_at(array)->class = narrow_pointer(array_class);
        ((struct array *)object_at(array))->length = length;
        OBSERVE(allocated, array);
    }
    return array;
}

jref array_new_of(struct class *component, int32_t length)
{
    return component ? array_new(class_array_of(component), length) : 0;
}

jref array_new_primitive(char type, int32_t length)
{
    return array_new(class_primitive_array(type), length);
}

jref array_new_bytes(const void *bytes, size_t length)
{
    jref array = array_new_primitive('B', length < INT32_MAX ? (int32_t)length : INT32_MAX);
    if (array && length)
        memcpy(array_elements(array), bytes, length);
    return array;
}

jref array_new_nested(struct class *array_class, uint32_t dimensions, const union value *lengths)
{
    for (uint32_t i = 0; i < dimensions; i++)
        if (!check_length(lengths[i].i))
            return 0;
    jref array = array_new(array_class, lengths[0].i);
    ROOTED(array);
    for (int32_t i = 0; array && dimensions > 1 && i < lengths[0].i; i++) {
        jref inner = array_new_nested(array_class->component, dimensions - 1, lengths + 1);
        if (!inner)
            return 0;
        array_set_ref(array, i, inner);
    }
    return array;
}

static jref clone_array(jref array)
{
    ROOTED(array);
    struct class *class = class_of(array);
    size_t length = (size_t)array_length(array);
    jref copy = array_new(class, (int32_t)length);
    if (copy && probe_kinds) {
        probe_report_elements(array, 0, (int32_t)length, false);
        probe_report_elements(copy, 0, (int32_t)length, true);
    }
    if (copy && class->kind == CLASS_REFERENCE_ARRAY)
        heap_copy(copy, array_elements(copy), array_elements(array), length);
    else if (copy)
        memcpy(array_elements(copy), array_elements(array), length << class->element_shift);
    if (copy && stale_reads_are_asked())
        stale_amend_copy(array, 0, copy, 0, (int32_t)length);
    return copy;
}

jref object_clone(jref object)
{
    struct class *class = class_of(object);
    if (class_is_array(class))
        return clone_array(object);
    ROOTED(object);
    jref copy = object_new(class);
    if (!copy)
        return 0;
    memcpy(&OBJECT_FIELD(char, copy, OBJECT_HEADER_BYTES), &OBJECT_FIELD(char, object, OBJECT_HEADER_BYTES),
           class->instance_bytes - OBJECT_HEADER_BYTES);
    /* The barrier must see the references arrive in empty fields. */
    for (const struct reference_run *run = class->runs; run < class->runs + class->run_count; run++) {
        jref *slots = memset(&OBJECT_FIELD(jref, copy, run->offset), 0, run->count * sizeof(jref));
        heap_copy(copy, slots, &OBJECT_FIELD(jref, object, run->offset), run->count);
    }
    probe_report_look(object);
    ROOTED(copy);
    if (class->has_finalizer)
        object_register_finalizer(copy);
    return exception_pending() ? 0 : copy;
}

void object_register_finalizer(jref object)
{
    upcall(UPCALL_finalizer_register, object);
}

void object_seed_hashes(uint64_t seed)
{
    if (hashing.latest + 1 < COUNT_OF(hashing.seeds))
        hashing.seeds[++hashing.latest] = seed;
}

int32_t object_identity_hash(jref object)
{
    struct object *header = object_at(object);
    if (!(header->state >> OBJECT_SEEDING_SHIFT)) {
        header->state |= hashing.latest << OBJECT_SEEDING_SHIFT;
        digest_add(hashing.seeds[hashing.latest] + header->number);
    }
    /* SplitMix64, cut to the 31 bits that HotSpot's hashes have. Those are never 0. */
    uint64_t mixed = hashing.seeds[header->state >> OBJECT_SEEDING_SHIFT] + header->number * 0x9e3779b97f4a7c15U;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9U;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebU;
    return mixed >> 33 ? (int32_t)(mixed >> 33) : 1;
}

union value value_load(const void *place, char type)
{
    union value value = NO_VALUE;
    switch (type) {
    case 'Z':
        return bool_value(*(const uint8_t *)place);
    case 'B':
        return int_value(*(const int8_t *)place);
    case 'C':
    case 'S':
        memcpy(&value, place, sizeof(uint16_t));
        return type == 'S' ? int_value((int16_t)value.i) : value;
    case 'J':
    case 'D':
        memcpy(&value, place, sizeof(int64_t));
        return value;
    default:
        memcpy(&value, place, sizeof(int32_t));
        return value;
    }
}

size_t value_bytes(char type)
{
    return type == 'Z' || type == 'B' ? 1 : type == 'C' || type == 'S' ? 2 : 4 * (size_t)descriptor_slots(type);
}

void value_store(void *place, char type, union value value)
{
    if (type == 'Z')
        value.i &= 1;
    memcpy(place, &value, value_bytes(type));
}

union value object_read(jref object, size_t offset, char type)
{
    if (descriptor_is_reference(type) && class_of(object)->kind == CLASS_REFERENCE &&
        offset == LIBRARY_FIELD(reference_referent))
        return ref_value(heap_read_referent(object));
    if (descriptor_is_reference(type))
        return ref_value(heap_resolve(OBJECT_FIELD(jref, object, offset)));
    return value_load(&OBJECT_FIELD(char, object, offset), type);
}

void object_write(jref object, size_t offset, char type, union value value)
{
    fixed_fields_note_write_at(object, offset);
    if (descriptor_is_reference(type))
        heap_store(object, &OBJECT_FIELD(jref, object, offset), value.ref);
    else
        value_store(&OBJECT_FIELD(char, object, offset), type, value);
}

static const struct symbol *box_name(char type)
{
    switch (type) {
    case 'I':
        return SYMBOL("java/lang/Integer");
    case 'J':
        return SYMBOL("java/lang/Long");
    case 'Z':
        return SYMBOL("java/lang/Boolean");
    case 'D':
        return SYMBOL("java/lang/Double");
    case 'C':
        return SYMBOL("java/lang/Character");
    case 'B':
        return SYMBOL("java/lang/Byte");
    case 'S':
        return SYMBOL("java/lang/Short");
    case 'F':
        return SYMBOL("java/lang/Float");
    default:
        return NULL;
    }
}

static uint32_t box_offset(char type)
{
    return descriptor_slots(type) == 2 ? align_up(OBJECT_HEADER_BYTES, sizeof(int64_t)) : OBJECT_HEADER_BYTES;
}

jref object_box(char type, union value value)
{
    struct class *class = loader_load(loader_boot(), box_name(type));
    jref box = class && class_initialise(class) ? object_new(class) : 0;
    if (box)
        object_write(box, box_offset(type), type, value);
    return box;
}

char object_unbox(jref box, union value *value)
{
    for (const char *type = "IJZDCBSF"; box && *type; type++)
        if (class_of(box)->name == box_name(*type)) {
            *value = object_read(box, box_offset(*type), *type);
            return *type;
        }
    return 0;
}

ARCHIVE_PART(hashing)
{
    ARCHIVE_BELOW(archive, hashing.latest, COUNT_OF(hashing.seeds));
    for (uint32_t i = 0; i <= hashing.latest; i++)
        ARCHIVE_NUMBER(archive, hashing.seeds[i]);
}
