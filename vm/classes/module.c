/* The VM's copy of the module graph, which the class library keeps up to date through Module's natives. */
#include "vm/classes/module.h"

#include "vm/archive.h"
#include "vm/classes/class_unit.h"
#include "vm/classes/loader.h"
#include "vm/classes/mirror.h"
#include "vm/classlib/fields.h"
#include "vm/objects/object.h"

#include <string.h>

static struct module *java_base MACHINE_STATE;

struct module *module_new(struct loader *loader, const struct symbol *name)
{
    struct module *module = meta_allocate(sizeof *module);
    module->name = name;
    module->loader = loader;
    module->object = class_unit_new_root(loader->unit);
    if (name)
        symbol_map_put(&loader->modules, name, module);
    return module;
}

struct module *module_java_base(void)
{
    if (!java_base)
        java_base = module_new(loader_boot(), SYMBOL("java.base"));
    return java_base;
}

struct module *module_of(jref object)
{
    struct module *module = wide_pointer(OBJECT_FIELD(uint32_t, object, LIBRARY_FIELD(module_link)));
    return module ? module : loader_of(object_ref(object, LIBRARY_FIELD(module_loader)))->unnamed_module;
}

jref module_object(const struct module *module)
{
    if (module->name || module->loader->kind == LOADER_BOOT)
        return *module->object;
    return object_ref(loader_object(module->loader), LIBRARY_FIELD(loader_unnamed_module));
}

void module_set_object(struct module *module, jref object)
{
    *module->object = object;
    OBJECT_FIELD(uint32_t, object, LIBRARY_FIELD(module_link)) = narrow_pointer(module);
    if (module->name && module != java_base)
        return;
    for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        for (uint32_t i = 0; i < unit->classes.count; i++)
            if (unit->classes.items[i]->module == module)
                mirror_update_module(unit->classes.items[i]);
}

static bool contains(struct module *const *modules, uint32_t count, const struct module *module)
{
    for (uint32_t i = 0; i < count; i++)
        if (modules[i] == module)
            return true;
    return false;
}

bool module_reads(const struct module *from, const struct module *to)
{
    return !from->name || from == to || to == java_base || (!to->name && from->reads_all_unnamed) ||
           contains(from->reads.items, from->reads.count, to);
}

void module_add_reads(struct module *from, struct module *to)
{
    if (!module_reads(from, to))
        vector_push(&from->reads, to);
}

const struct symbol *package_name_of(const struct symbol *class_name)
{
    const char *slash = strrchr(class_name->text, '/');
    return symbol_intern(class_name->text, slash ? (size_t)(slash - class_name->text) : 0);
}

struct package *package_find(const struct loader *loader, const struct symbol *name)
{
    return symbol_map_get(&loader->packages, name);
}

struct package *package_new(struct module *module, const struct symbol *name)
{
    struct package *package = meta_allocate(sizeof *package);
    package->name = name;
    package->module = module;
    symbol_map_put(&module->loader->packages, name, package);
    return package;
}

struct package *package_for_class(struct loader *loader, const struct symbol *class_name)
{
    const struct symbol *name = package_name_of(class_name);
    struct package *package = package_find(loader, name);
    return package ? package : package_new(loader->unnamed_module, name);
}

bool package_is_exported_to(const struct package *package, const struct module *module)
{
    return !package->module->name || package->module->is_open || package->module == module ||
           package->exported_to_all || (!module->name && package->exported_to_unnamed) ||
           contains(package->exported_to.items, package->exported_to.count, module);
}

void package_export_to(struct package *package, struct module *module)
{
    if (!contains(package->exported_to.items, package->exported_to.count, module))
        vector_push(&package->exported_to, module);
}

static void forget_unloaded_in(const struct loader *loader)
{
    for (uint32_t i = 0; i < loader->modules.capacity; i++) {
        struct module *module = loader->modules.entries[i].value;
        if (module)
            vector_keep_if(&module->reads, other, !other->loader->unit->is_unloaded);
    }
    for (uint32_t i = 0; i < loader->packages.capacity; i++) {
        struct package *package = loader->packages.entries[i].value;
        if (package)
            vector_keep_if(&package->exported_to, other, !other->loader->unit->is_unloaded);
    }
}

void modules_forget_unloaded(void)
{
    for (const struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        if (!unit->is_hidden)
            forget_unloaded_in(unit->loader);
}

ARCHIVE_PART(java_base)
{
    ARCHIVE_POINTER(archive, MODULE, java_base);
}
