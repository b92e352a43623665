/* Lists a unit's blocks, each after those that are found through it.
 *
 * A block that is missing here is never freed, and if it points into its unit then neither is the unit. That is the
 * fate of a class that was redefined. */
#include "vm/classes/class_blocks.h"

#include "vm/classes/module.h"
#include "vm/interp/translation.h"

static void visit_all(void *const *blocks, size_t count, block_visitor visit)
{
    for (size_t i = 0; i < count; i++)
        visit(blocks[i]);
}

#define VISIT(visit, ...) visit_all((void *[]){__VA_ARGS__}, COUNT_OF(((void *[]){__VA_ARGS__})), visit)

static void visit_translation(struct translation *translation, block_visitor visit)
{
    visit_all(translation->parts.items, translation->parts.count, visit);
    VISIT(visit, translation->parts.items, translation->code, translation->sites, translation->catches,
          translation->entries, translation);
}

static void visit_class(struct class *class, block_visitor visit, block_visitor visit_text)
{
    for (uint32_t i = 0; i < class->method_count; i++)
        if (class->methods[i].translation)
            visit_translation(class->methods[i].translation, visit);
    for (uint32_t i = 0; i <= class->interface_mask; i++)
        visit(class->interface_table[i].selected);
    visit_all(class->parts.items, class->parts.count, visit);
    if (class->file) {
        visit_text((void *)class->file->bytes);
        visit(class->interfaces);
        classfile_visit_blocks(class->file, visit);
    }
    VISIT(visit_text, (void *)class->external_name, (void *)class->nest_error, class->runs, class->static_runs,
          class->gaps.items, class->method_index, class->field_index);
    VISIT(visit, class->resolved, class->fields, class->methods, class->parts.items, class->interface_table,
          class->all_interfaces.items, class->failures.items, class);
}

static void visit_loader(struct loader *loader, block_visitor visit, block_visitor visit_text)
{
    for (uint32_t i = 0; i < loader->packages.capacity; i++) {
        struct package *package = loader->packages.entries[i].value;
        if (package)
            VISIT(visit, package->exported_to.items, package);
    }
    for (uint32_t i = 0; i < loader->modules.capacity; i++) {
        struct module *module = loader->modules.entries[i].value;
        if (module)
            VISIT(visit, module->reads.items, module);
    }
    visit_text((void *)loader->label);
    VISIT(visit, loader->classes.entries, loader->packages.entries, loader->modules.entries, loader->unnamed_module,
          loader);
}

void class_unit_visit_blocks(struct class_unit *unit, block_visitor visit, block_visitor visit_text)
{
    for (uint32_t i = 0; i < unit->classes.count; i++)
        visit_class(unit->classes.items[i], visit, visit_text);
    if (!unit->is_hidden)
        visit_loader(unit->loader, visit, visit_text);
    class_unit_visit_own_blocks(unit, visit);
}
