/* The list of class units, and the roots that each holds. */
#include "vm/classes/class_unit.h"

#include "vm/classes/loader.h"

/* Slots never move, so they come in blocks, which double so that a small unit stays small. */
struct root_block {
    struct root_block *older;
    uint32_t first, count, capacity;
    jref slots[];
};

enum { FIRST_BLOCK_SLOTS = 4, LARGEST_BLOCK_SLOTS = 1024 };

static struct class_unit *first_unit MACHINE_STATE;
static struct class_unit *last_unit MACHINE_STATE;
bool class_units_skip_those_on_trial MACHINE_STATE;

struct class_unit *class_unit_first(void)
{
    return first_unit;
}

struct class_unit *class_unit_new(struct loader *loader, bool is_hidden)
{
    struct class_unit *unit = meta_allocate(sizeof *unit);
    unit->loader = loader;
    unit->is_hidden = is_hidden;
    *(last_unit ? &last_unit->next : &first_unit) = unit;
    last_unit = unit;
    return unit;
}

void class_unit_add(struct class_unit *unit, struct class *class)
{
    class->unit = unit;
    vector_push(&unit->classes, class);
}

jref *class_unit_new_root(struct class_unit *unit)
{
    struct root_block *block = unit->roots;
    if (!block || block->count == block->capacity) {
        uint32_t capacity = block ? block->capacity * 2 : FIRST_BLOCK_SLOTS;
        if (capacity > LARGEST_BLOCK_SLOTS)
            capacity = LARGEST_BLOCK_SLOTS;
        block = meta_allocate(sizeof *block + capacity * sizeof(jref));
        block->first = class_unit_root_count(unit);
        block->older = unit->roots;
        block->capacity = capacity;
        unit->roots = block;
    }
    return &block->slots[block->count++];
}

uint32_t class_unit_root_count(const struct class_unit *unit)
{
    return unit->roots ? unit->roots->first + unit->roots->count : 0;
}

uint32_t class_unit_root_number(const struct class_unit *unit, const jref *slot)
{
    const struct root_block *block = unit->roots;
    while ((uintptr_t)slot - (uintptr_t)block->slots >= block->count * sizeof *slot)
        block = block->older;
    return block->first + (uint32_t)(slot - block->slots);
}

jref *class_unit_root_at(const struct class_unit *unit, uint32_t number)
{
    struct root_block *block = unit->roots;
    while (number < block->first)
        block = block->older;
    return &block->slots[number - block->first];
}

jref *class_new_root(struct class *class)
{
    return class_unit_new_root(class->unit);
}

void class_unit_depend_on(struct class_unit *unit, struct class *class)
{
    if (class->unit != unit && class->unit != first_unit)
        *class_unit_new_root(unit) = class->mirror;
}

void class_unit_visit_roots(struct class_unit *unit, root_visitor visit, void *context)
{
    for (uint32_t i = 0; i < unit->classes.count; i++)
        if (unit->classes.items[i]->mirror)
            visit(&unit->classes.items[i]->mirror, context);
    for (struct root_block *block = unit->roots; block; block = block->older)
        for (uint32_t i = 0; i < block->count; i++)
            if (block->slots[i])
                visit(&block->slots[i], context);
}

void loader_visit_roots(root_visitor visit, void *context)
{
    for (struct class_unit *unit = first_unit; unit; unit = unit->next)
        if (!unit->on_trial || !class_units_skip_those_on_trial)
            class_unit_visit_roots(unit, visit, context);
}

void class_unit_remove_those_on_trial(void (*removed)(struct class_unit *unit))
{
    last_unit = first_unit;
    for (struct class_unit *unit; (unit = last_unit->next);)
        if (unit->on_trial) {
            last_unit->next = unit->next;
            unit->next = NULL;
            unit->is_unloaded = true;
            removed(unit);
        } else {
            last_unit = unit;
        }
}

void class_unit_visit_own_blocks(struct class_unit *unit, block_visitor visit)
{
    for (struct root_block *block = unit->roots, *older; block; block = older) {
        older = block->older;
        visit(block);
    }
    visit(unit->classes.items);
    visit(unit);
}
