/* System.arraycopy, with HotSpot's messages. */
#include "vm/compiler/leaf.h"
#include "vm/inspect/probes.h"
#include "vm/interp/probe_report.h"
#include "vm/interp/stale_reads.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"

#include <string.h>

#define STORE_ERROR "java/lang/ArrayStoreException"
#define INDEX_ERROR "java/lang/ArrayIndexOutOfBoundsException"

struct copy {
    jref source, target;
    int32_t from, to, count;
};

static const char *element_word(const struct class *array_class)
{
    return array_class->kind == CLASS_REFERENCE_ARRAY ? "object array" : array_class->component->name->text;
}

static union value refuse_types(struct class *source, struct class *target)
{
    if (!class_is_array(source))
        return throw_new(STORE_ERROR, "arraycopy: source type %s is not an array", class_external_name(source));
    if (!class_is_array(target))
        return throw_new(STORE_ERROR, "arraycopy: destination type %s is not an array", class_external_name(target));
    return throw_new(STORE_ERROR, "arraycopy: type mismatch: can not copy %s[] into %s[]", element_word(source),
                     element_word(target));
}

static union value refuse_range(struct copy copy)
{
    const char *word = element_word(class_of(copy.source));
    int32_t source_length = array_length(copy.source), target_length = array_length(copy.target);
    if (copy.from < 0)
        return throw_new(INDEX_ERROR, "arraycopy: source index %d out of bounds for %s[%d]", copy.from, word,
                         source_length);
    if (copy.to < 0)
        return throw_new(INDEX_ERROR, "arraycopy: destination index %d out of bounds for %s[%d]", copy.to, word,
                         target_length);
    if (copy.count < 0)
        return throw_new(INDEX_ERROR, "arraycopy: length %d is negative", copy.count);
    bool of_source = copy.count > source_length - copy.from;
    return throw_new(INDEX_ERROR, "arraycopy: last %s index %u out of bounds for %s[%d]",
                     of_source ? "source" : "destination", (uint32_t)(of_source ? copy.from : copy.to) + copy.count,
                     word, of_source ? source_length : target_length);
}

static union value refuse_element(struct class *source, struct class *target)
{
    if (!class_is_subtype(target, source))
        return throw_new(STORE_ERROR, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                         class_external_name(source), class_external_name(target));
    return throw_new(STORE_ERROR,
                     "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type of the "
                     "destination array, %s",
                     class_external_name(source), class_external_name(target));
}

/* How many elements can be stored before the first that cannot. */
static int32_t storable(struct copy copy, struct class *component)
{
    struct class *accepted = component;
    for (int32_t i = 0; i < copy.count; i++) {
        jref element = array_ref(copy.source, copy.from + i);
        if (!element || class_of(element) == accepted)
            continue;
        accepted = class_of(element);
        if (!class_is_subtype(accepted, component))
            return i;
    }
    return copy.count;
}

static void report(struct copy copy)
{
    probe_report_elements(copy.source, copy.from, copy.count, false);
    probe_report_elements(copy.target, copy.to, copy.count, true);
}

static inline bool is_in_range(struct copy copy)
{
    return (copy.from | copy.to | copy.count) >= 0 && copy.count <= array_length(copy.source) - copy.from &&
           copy.count <= array_length(copy.target) - copy.to;
}

static inline void move_elements(struct copy copy, const struct class *source)
{
    uint8_t shift = source->element_shift;
    void *to = (char *)array_elements(copy.target) + ((size_t)copy.to << shift);
    const void *from = (char *)array_elements(copy.source) + ((size_t)copy.from << shift);
    if (source->kind == CLASS_REFERENCE_ARRAY)
        heap_copy(copy.target, to, from, (size_t)copy.count);
    else
        memmove(to, from, (size_t)copy.count << shift);
}

static struct leaf_attempt attempt_copy(union value *args)
{
    struct copy copy = {args[0].ref, args[2].ref, args[1].i, args[3].i, args[4].i};
    if (!copy.source || !copy.target)
        return ATTEMPT_FAILED;
    struct class *source = class_of(copy.source), *target = class_of(copy.target);
    bool of_references = source->kind == CLASS_REFERENCE_ARRAY && target->kind == CLASS_REFERENCE_ARRAY;
    if ((source == target ? !class_is_array(source) : !of_references) || !is_in_range(copy) ||
        (source != target && !class_is_subtype(source->component, target->component) &&
         storable(copy, target->component) != copy.count))
        return ATTEMPT_FAILED;
    move_elements(copy, source);
    return ATTEMPT_DONE(NO_VALUE);
}

NATIVE(system_array_copy, "java/lang/System.arraycopy(Ljava/lang/Object;ILjava/lang/Object;II)V")
{
    struct copy copy = {args[0].ref, args[2].ref, args[1].i, args[3].i, args[4].i};
    if (!copy.source || !copy.target)
        return throw_null_pointer();
    struct class *source = class_of(copy.source), *target = class_of(copy.target);
    bool of_references = source->kind == CLASS_REFERENCE_ARRAY && target->kind == CLASS_REFERENCE_ARRAY;
    if (!of_references && (source != target || source->kind != CLASS_PRIMITIVE_ARRAY))
        return refuse_types(source, target);
    if (!is_in_range(copy))
        return refuse_range(copy);
    bool holds_any = source == target || class_is_subtype(source->component, target->component);
    if (!holds_any)
        copy.count = storable(copy, target->component);
    if (probe_kinds)
        report(copy);
    move_elements(copy, source);
    if (stale_reads_are_asked() && holds_any)
        stale_amend_copy(copy.source, copy.from, copy.target, copy.to, copy.count);
    return copy.count == args[4].i ? NO_VALUE : refuse_element(source->component, target->component);
}
LEAF(system_array_copy, .attempt = attempt_copy, .writes = true);
