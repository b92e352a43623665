/* Field layout: primitives from the largest down, then references, each in the smallest gap that holds it. From JDK 25
 * on, references come first where the superclass ends in one. */
#include "vm/classes/layout.h"

#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classfile/descriptor.h"
#include "vm/classlib/library.h"
#include "vm/classlib/versions.h"

#include <string.h>

enum { CONTENDED_PADDING = 128 };

/* The fields of one kind that are placed together. The JDK has no class with two @Contended groups. */
enum field_group { GROUP_PLAIN, GROUP_CONTENDED, GROUP_STATIC };

struct packer {
    struct class *class;
    uint32_t end;
    bool fills_gaps;
    VECTOR(struct field_gap) gaps;
    VECTOR(struct reference_run) runs;
};

uint8_t layout_type_shift(char type)
{
    switch (type) {
    case 'Z':
    case 'B':
        return 0;
    case 'C':
    case 'S':
        return 1;
    case 'J':
    case 'D':
        return 3;
    default:
        return 2;
    }
}

static enum field_group group_of(const struct field *field)
{
    if (field->access & ACC_STATIC)
        return GROUP_STATIC;
    return field->info && field->info->member.marks & MARK_CONTENDED ? GROUP_CONTENDED : GROUP_PLAIN;
}

static void leave_gap(struct packer *packer, uint32_t start, uint32_t end)
{
    if (start < end && packer->fills_gaps)
        vector_push(&packer->gaps, (struct field_gap){start, end - start});
}

/* The smallest gap that holds an aligned value, and the last of several such. */
static struct field_gap *best_gap(struct packer *packer, uint32_t size)
{
    struct field_gap *best = NULL;
    for (uint32_t i = 0; i < packer->gaps.count; i++) {
        struct field_gap *gap = &packer->gaps.items[i];
        if (align_up(gap->offset, size) + size <= gap->offset + gap->size &&
            (!best || gap->size < best->size || (gap->size == best->size && gap->offset > best->offset)))
            best = gap;
    }
    return best;
}

static uint32_t place(struct packer *packer, uint32_t size)
{
    struct field_gap *best = packer->fills_gaps ? best_gap(packer, size) : NULL;
    uint32_t start = best ? best->offset : packer->end;
    uint32_t offset = (uint32_t)align_up(start, size);
    if (best) {
        uint32_t gap_end = best->offset + best->size;
        *best = packer->gaps.items[--packer->gaps.count];
        leave_gap(packer, offset + size, gap_end);
    } else {
        packer->end = offset + size;
    }
    leave_gap(packer, start, offset);
    return offset;
}

static void place_primitives(struct packer *packer, enum field_group group)
{
    for (int shift = 3; shift >= 0; shift--) {
        for (uint32_t i = 0; i < packer->class->field_count; i++) {
            struct field *field = &packer->class->fields[i];
            char type = field->descriptor->text[0];
            if (group_of(field) == group && !descriptor_is_reference(type) && layout_type_shift(type) == shift)
                field->offset = place(packer, 1U << shift);
        }
    }
}

static void place_references(struct packer *packer, enum field_group group)
{
    for (uint32_t i = 0; i < packer->class->field_count; i++) {
        struct field *field = &packer->class->fields[i];
        if (group_of(field) != group || !descriptor_is_reference(field->descriptor->text[0]))
            continue;
        field->offset = place(packer, sizeof(jref));
        if (library_is_referent(field))
            continue;
        struct reference_run *last = packer->runs.count ? &packer->runs.items[packer->runs.count - 1] : NULL;
        if (last && last->offset + last->count * sizeof(jref) == field->offset)
            last->count++;
        else
            vector_push(&packer->runs, (struct reference_run){field->offset, 1});
    }
}

static bool declares_field(const struct classfile *file, const char *name)
{
    for (uint32_t i = 0; i < file->field_count; i++)
        if (strcmp(file->fields[i].member.name->text, name) == 0)
            return true;
    return false;
}

/* Returns how many there are, and stores them unless `fields` is NULL. */
static uint16_t inject_fields(struct class *class, struct field *fields)
{
    uint16_t count = 0;
    const struct class_library *library = class->loader->kind == LOADER_BOOT ? class_library : NULL;
    for (; library; library = library->earlier)
        for (const struct injected_field *each = library->injected_fields; each && each->name; each++) {
            if (strcmp(each->class_name, class->name->text) != 0 || declares_field(class->file, each->name))
                continue;
            if (fields)
                fields[count] = (struct field){.holder = class,
                                               .name = symbol_of(each->name),
                                               .descriptor = symbol_of(each->descriptor),
                                               .access = ACC_PRIVATE};
            count++;
        }
    return count;
}

static void make_fields(struct class *class)
{
    const struct classfile *file = class->file;
    uint16_t injected_count = inject_fields(class, NULL);
    class->fields = meta_allocate((file->field_count + injected_count) * sizeof *class->fields);
    for (uint32_t i = 0; i < file->field_count; i++) {
        const struct field_info *info = &file->fields[i];
        class->fields[class->field_count++] = (struct field){.holder = class,
                                                             .name = info->member.name,
                                                             .descriptor = info->member.descriptor,
                                                             .info = info,
                                                             .access = info->member.access};
    }
    if (injected_count)
        class->field_count += inject_fields(class, class->fields + class->field_count);
}

static void inherit(struct packer *packer, const struct class *super)
{
    packer->end = super->fields_end;
    for (uint32_t i = 0; i < super->run_count; i++)
        vector_push(&packer->runs, super->runs[i]);
    if (super->is_padded) {
        packer->end += CONTENDED_PADDING;
        packer->fills_gaps = false;
    }
    for (uint32_t i = 0; i < super->gaps.count; i++)
        leave_gap(packer, super->gaps.items[i].offset, super->gaps.items[i].offset + super->gaps.items[i].size);
}

static bool ends_in_reference(const struct class *class)
{
    const struct field *last = NULL;
    for (; class; class = class->super)
        for (const struct field *field = class->fields; field < class->fields + class->field_count; field++)
            if (group_of(field) != GROUP_STATIC && (!last || field->offset > last->offset))
                last = field;
    return last && descriptor_is_reference(last->descriptor->text[0]);
}

static void pad(struct packer *packer)
{
    packer->end += CONTENDED_PADDING;
    packer->fills_gaps = false;
}

static uint64_t address_words(const struct class *class)
{
    if (class->kind != CLASS_INSTANCE)
        return UINT64_MAX;
    uint64_t words = LAYOUT_HEADER_WORDS;
    for (const struct reference_run *run = class->runs; run < class->runs + class->run_count; run++)
        for (size_t word = run->offset / sizeof(jref), end = word + run->count; word < end; word++)
            words |= word < LAYOUT_LAST_WORD ? 1UL << word : 3UL << LAYOUT_LAST_WORD;
    return words;
}

void layout_instance(struct class *class)
{
    make_fields(class);
    struct packer packer = {.class = class, .end = OBJECT_HEADER_BYTES, .fills_gaps = true};
    if (class->super)
        inherit(&packer, class->super);
    if (class->kind == CLASS_MIRROR)
        packer.end = MIRROR_BYTES_OFFSET + sizeof(uint32_t);

    bool has_fields = false, has_contended_fields = false;
    for (uint32_t i = 0; i < class->field_count; i++) {
        has_fields |= group_of(&class->fields[i]) != GROUP_STATIC;
        has_contended_fields |= group_of(&class->fields[i]) == GROUP_CONTENDED;
    }
    bool is_contended = class->file->marks & MARK_CONTENDED;
    if (is_contended)
        pad(&packer);
    bool references_first = library_version() >= 25 && ends_in_reference(class->super);
    if (references_first)
        place_references(&packer, GROUP_PLAIN);
    place_primitives(&packer, GROUP_PLAIN);
    if (!references_first)
        place_references(&packer, GROUP_PLAIN);
    if (has_contended_fields) {
        pad(&packer);
        place_primitives(&packer, GROUP_CONTENDED);
        place_references(&packer, GROUP_CONTENDED);
    }
    class->fields_end = has_fields || !class->super ? packer.end : class->super->fields_end;
    if (is_contended || has_contended_fields)
        pad(&packer);

    class->is_padded = !packer.fills_gaps;
    class->instance_bytes = (uint32_t)align_up(packer.end, OBJECT_ALIGNMENT);
    class->gaps.items = packer.gaps.items;
    class->gaps.count = packer.gaps.count;
    class->runs = packer.runs.items;
    class->run_count = (uint16_t)packer.runs.count;
    class->address_words = address_words(class);
}

uint32_t layout_statics(struct class *class, uint32_t start)
{
    struct packer packer = {.class = class, .end = start};
    place_references(&packer, GROUP_STATIC);
    place_primitives(&packer, GROUP_STATIC);
    meta_free(packer.gaps.items);
    class->static_runs = packer.runs.items;
    class->static_run_count = (uint16_t)packer.runs.count;
    return (uint32_t)align_up(packer.end, OBJECT_ALIGNMENT);
}

static const struct field *declared_at(const struct class *class, uint64_t offset, bool is_static)
{
    for (const struct field *field = class->fields; field < class->fields + class->field_count; field++)
        if (field->offset == offset && !(field->access & ACC_STATIC) == !is_static)
            return field;
    return NULL;
}

const struct field *layout_field_at(jref holder, uint64_t offset)
{
    const struct class *class = class_of(holder);
    const struct field *field =
        class->kind == CLASS_MIRROR && mirror_class(holder) ? declared_at(mirror_class(holder), offset, true) : NULL;
    for (; class && !field; class = class->super)
        field = declared_at(class, offset, false);
    return field;
}
