/* The commands that read objects, arrays and static fields; and that write those which a debugger has made itself. */
#include "vm/inspect/objects.h"
#include "debugger/eval/scratch_machine.h"
#include "debugger/jdwp/commands.h"
#include "vm/control/evaluation.h"
#include "vm/inspect/locks.h"

JDWP(object_type)
{
    jref object = take_object(exchange);
    if (object)
        put_tagged_class(OUT, class_of(object));
}

/* Null, with the exchange failed, if the object has no such field. */
static jref holder_of(struct exchange *exchange, jref object, const struct field *field)
{
    if (field && field->access & ACC_STATIC)
        return field->holder->mirror;
    if (field && object && class_is_subtype(class_of(object), field->holder))
        return object;
    wire_fail(exchange, JDWP_INVALID_FIELDID);
    return 0;
}

static void put_fields(struct exchange *exchange, jref object)
{
    uint32_t count = wire_take_count(exchange);
    wire_put(OUT, 4, count);
    for (uint32_t i = 0; i < count && !exchange->error; i++) {
        const struct field *field = take_field(exchange);
        jref holder = holder_of(exchange, object, field);
        if (holder)
            put_value(OUT, field->descriptor->text[0], object_peek(holder, field->offset, field->descriptor->text[0]));
    }
}

JDWP(object_values)
{
    put_fields(exchange, take_object(exchange));
}

JDWP(type_values)
{
    take_class(exchange);
    put_fields(exchange, 0);
}

/* Null unless it is the copy's alone. */
static jref take_changeable(struct exchange *exchange)
{
    jref object = take_object(exchange);
    if (object && scratch_machine_generation_of(object_at(object)->number)) {
        scratch_machine_note_change();
        return object;
    }
    if (object)
        jdwp_would_change(exchange);
    return 0;
}

/* `class` is NULL where the debugger has to see to the type. */
static void store(struct exchange *exchange, jref holder, size_t offset, char type, struct class *class)
{
    struct datum value = take_untagged(exchange, type);
    if (class && datum_class(value) && !class_is_subtype(datum_class(value), class))
        wire_fail(exchange, JDWP_TYPE_MISMATCH);
    if (!exchange->error)
        object_write(holder, offset, value.type, value.type == 'L' ? ref_value(datum_object(value)) : value.value);
}

JDWP(object_set_values)
{
    jref object = take_changeable(exchange);
    for (uint32_t count = wire_take_count(exchange); count > 0 && !exchange->error; count--) {
        const struct field *field = take_field(exchange);
        if (holder_of(exchange, object, field) == object)
            store(exchange, object, field->offset, field->descriptor->text[0], NULL);
        else
            wire_fail(exchange, JDWP_NOT_IMPLEMENTED);
    }
}

JDWP(object_monitor)
{
    jref object = take_object(exchange);
    if (!object)
        return;
    const struct thread *owner = monitor_owner(object);
    uint32_t entries = 0;
    for (uint32_t i = 0; owner && i < owner->locks.count; i++)
        entries += owner->locks.items[i].object == object;
    put_object(OUT, owner ? owner->object : 0);
    wire_put(OUT, 4, entries);
    struct wire_list list = wire_list_begin(OUT);
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (thread->blocker == object && (thread->state == THREAD_WAITING || thread->state == THREAD_BLOCKED)) {
            wire_list_add(&list);
            put_object(OUT, thread->object);
        }
}

/* Nothing is collected while the run stands, and the copy keeps all that it has handed out. */
JDWP(object_pin)
{
    take_object(exchange);
}

JDWP(object_is_collected)
{
    take_object(exchange);
    wire_put(OUT, 1, exchange->error == JDWP_INVALID_OBJECT);
    if (exchange->error == JDWP_INVALID_OBJECT)
        exchange->error = JDWP_NONE;
}

struct referrer_search {
    struct wire_list list;
    uint32_t most; /* 0 for all */
    const struct class *class;
    jref referent;
    bool refers;
};

static void note_slot(jref *slot, void *context)
{
    struct referrer_search *search = context;
    search->refers |= *slot == search->referent;
}

static bool list_if_wanted(jref object, void *context)
{
    struct referrer_search *search = context;
    search->refers = false;
    if (search->referent)
        heap_visit_slots(object, note_slot, search);
    if (search->refers || class_of(object) == search->class) {
        wire_list_add(&search->list);
        put_tagged_object(search->list.out, object);
    }
    return !search->most || search->list.count < search->most;
}

static void search_heap(struct exchange *exchange, struct referrer_search search)
{
    search.most = (uint32_t)wire_take(exchange, 4);
    search.list = wire_list_begin(OUT);
    if (search.most > INT32_MAX)
        wire_fail(exchange, JDWP_ILLEGAL_ARGUMENT);
    if (!exchange->error)
        ids_visit_heap(list_if_wanted, &search);
}

JDWP(object_referrers)
{
    search_heap(exchange, (struct referrer_search){.referent = take_object(exchange)});
}

JDWP(type_instances)
{
    search_heap(exchange, (struct referrer_search){.class = take_class(exchange)});
}

JDWP(string_value)
{
    put_java_string(OUT, take_instance(exchange, "java/lang/String", JDWP_INVALID_STRING));
}

static bool is_array(struct exchange *exchange, jref object)
{
    if (!object || !class_of(object)->component)
        wire_fail(exchange, JDWP_INVALID_ARRAY);
    return !exchange->error;
}

JDWP(array_length)
{
    jref array = take_object(exchange);
    if (is_array(exchange, array))
        wire_put(OUT, 4, (uint32_t)array_length(array));
}

struct array_region {
    size_t offset, stride;
    uint32_t count; /* 0 after an error */
    char type;
};

static struct array_region take_region(struct exchange *exchange, jref array)
{
    if (!is_array(exchange, array))
        return (struct array_region){0};
    int64_t first = (int32_t)wire_take(exchange, 4), count = (int32_t)wire_take(exchange, 4);
    count = count == -1 ? array_length(array) - first : count;
    if (first < 0 || first > array_length(array))
        wire_fail(exchange, JDWP_INVALID_INDEX);
    if (count < 0 || first + count > array_length(array))
        wire_fail(exchange, JDWP_INVALID_LENGTH);
    size_t stride = 1UL << class_of(array)->element_shift;
    return (struct array_region){ARRAY_HEADER_BYTES + (size_t)first * stride, stride,
                                 exchange->error ? 0 : (uint32_t)count, class_of(array)->name->text[1]};
}

JDWP(array_values)
{
    jref array = take_object(exchange);
    struct array_region region = take_region(exchange, array);
    wire_put(OUT, 1, (uint8_t)region.type);
    wire_put(OUT, 4, region.count);
    for (uint32_t i = 0; i < region.count; i++) {
        union value value = object_peek(array, region.offset + i * region.stride, region.type);
        if (descriptor_is_reference(region.type))
            put_tagged_object(OUT, value.ref);
        else
            wire_put(OUT, region.stride, value.bits);
    }
}

JDWP(array_set_values)
{
    jref array = take_changeable(exchange);
    struct array_region region = take_region(exchange, array);
    for (uint32_t i = 0; i < region.count && !exchange->error; i++)
        store(exchange, array, region.offset + i * region.stride, region.type, class_of(array)->component);
}
