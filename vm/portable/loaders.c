/* Class loaders in a checkpoint, with their units, modules and packages. */
#include "vm/portable/archive_state.h"

#include "vm/classes/class_unit.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"

void archive_cell(struct archive *archive, struct class_unit *unit, jref **cell)
{
    uint32_t number = *cell && !archive_is_reading(archive) ? class_unit_root_number(unit, *cell) + 1 : 0;
    ARCHIVE_BELOW(archive, number, class_unit_root_count(unit) + 1UL);
    *cell = number ? class_unit_root_at(unit, number - 1) : NULL;
}

static void transfer_own_cell(struct archive *archive, struct loader *loader, jref **cell)
{
    archive_cell(archive, loader->unit, cell);
    archive_require(archive, *cell != NULL, "a loader or a module has no place for its object");
}

static void *transfer_module(struct archive *archive, void *given)
{
    struct module *module = given ?: meta_allocate(sizeof *module);
    archive_define(archive, ARCHIVE_MODULE, module);
    ARCHIVE_EXISTING(archive, LOADER, module->loader);
    archive_symbol(archive, &module->name);
    archive_symbol(archive, &module->version);
    archive_symbol(archive, &module->location);
    transfer_own_cell(archive, module->loader, &module->object);
    ARCHIVE_NUMBER(archive, module->is_open);
    ARCHIVE_NUMBER(archive, module->reads_all_unnamed);
    return module;
}

static void *transfer_package(struct archive *archive, void *given)
{
    struct package *package = given ?: meta_allocate(sizeof *package);
    archive_define(archive, ARCHIVE_PACKAGE, package);
    archive_symbol(archive, &package->name);
    archive_require(archive, package->name != NULL, "a package has no name");
    ARCHIVE_EXISTING(archive, MODULE, package->module);
    ARCHIVE_NUMBER(archive, package->exported_to_all);
    ARCHIVE_NUMBER(archive, package->exported_to_unnamed);
    archive_text(archive, &package->boot_location);
    return package;
}

static void transfer_loader(struct archive *archive, struct class_unit *unit)
{
    struct loader *loader = unit->loader = unit->loader ?: meta_allocate(sizeof *loader);
    archive_define(archive, ARCHIVE_LOADER, loader);
    loader->unit = unit;
    ARCHIVE_BELOW(archive, loader->kind, LOADER_CUSTOM + 1);
    archive_text(archive, &loader->label);
    archive_require(archive, loader->label && (loader->kind == LOADER_BOOT) == (unit == class_unit_first()),
                    "a loader is of the wrong kind");
    transfer_own_cell(archive, loader, &loader->object);
    loader->unnamed_module = transfer_module(archive, loader->unnamed_module);
    archive_map(archive, &loader->modules, transfer_module);
    archive_map(archive, &loader->packages, transfer_package);
}

static struct class_unit *transfer_unit(struct archive *archive, struct class_unit *given)
{
    struct class_unit *unit = given ?: class_unit_new(NULL, false);
    archive_define(archive, ARCHIVE_UNIT, unit);
    ARCHIVE_NUMBER(archive, unit->is_hidden);
    ARCHIVE_NUMBER(archive, unit->might_be_gone);
    for (uint32_t roots = archive_count(archive, class_unit_root_count(unit)); !given && roots > 0; roots--)
        class_unit_new_root(unit);
    if (unit->is_hidden)
        ARCHIVE_EXISTING(archive, LOADER, unit->loader);
    else
        transfer_loader(archive, unit);
    return unit;
}

void loaders_transfer(struct archive *archive)
{
    struct class_unit *next = class_unit_first();
    while (archive_below(archive, next != NULL, 2))
        next = transfer_unit(archive, next)->next;
    archive_require(archive, class_unit_first() != NULL, "it has no loader");
    loader_adopt_boot(class_unit_first()->loader);
}

static void *transfer_class(struct archive *archive, void *class)
{
    return archive_existing(archive, ARCHIVE_CLASS, class);
}

void loaders_transfer_classes(struct archive *archive)
{
    for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next) {
        ARCHIVE_LIVING(archive, CLASS, &unit->classes);
        if (!unit->is_hidden)
            archive_map(archive, &unit->loader->classes, transfer_class);
    }
}

ARCHIVE_PART(loaders)
{
    for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        for (uint32_t i = 0, count = class_unit_root_count(unit); i < count; i++)
            archive_ref(archive, class_unit_root_at(unit, i));
    for (uint32_t i = 0; i < archive->defined[ARCHIVE_MODULE].count; i++) {
        struct module *module = archive->defined[ARCHIVE_MODULE].items[i];
        ARCHIVE_LIVING(archive, MODULE, &module->reads);
    }
    for (uint32_t i = 0; i < archive->defined[ARCHIVE_PACKAGE].count; i++) {
        struct package *package = archive->defined[ARCHIVE_PACKAGE].items[i];
        ARCHIVE_LIVING(archive, MODULE, &package->exported_to);
    }
}
