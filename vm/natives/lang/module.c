/* The natives of java.lang.Module and jdk.internal.loader.BootLoader. */
#include "vm/classes/module.h"
#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/natives/lang/class_names.h"
#include "vm/natives/native.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"

#define MODULE "java/lang/Module"
#define BOOT_LOADER "jdk/internal/loader/BootLoader"
#define ILLEGAL_STATE "java/lang/IllegalStateException"

static const struct symbol *optional_symbol(jref string)
{
    return string ? string_to_symbol(string) : NULL;
}

/* `module` is the one that the packages may already be in, or NULL. */
static bool check_packages_are_free(struct loader *loader, const struct symbol *name, const struct module *module,
                                    jref packages)
{
    for (int32_t i = 0; packages && i < array_length(packages); i++) {
        const struct package *taken = package_find(loader, class_name_from_string(array_ref(packages, i)));
        if (!taken || taken->module == module)
            continue;
        if (taken->module->name == name)
            throw_new(ILLEGAL_STATE, "Module %s is already defined", name->text);
        else if (taken->module->name)
            throw_new(ILLEGAL_STATE,
                      "Package %s for module %s is already in another module, %s, defined to the class loader",
                      taken->name->text, name->text, taken->module->name->text);
        else
            throw_new(ILLEGAL_STATE,
                      "Package %s for module %s is already in the unnamed module defined to the class loader",
                      taken->name->text, name->text);
        return false;
    }
    return true;
}

NATIVE(module_define,
       MODULE ".defineModule0(Ljava/lang/Module;ZLjava/lang/String;Ljava/lang/String;[Ljava/lang/Object;)V")
{
    jref object = args[0].ref, packages = args[4].ref;
    const struct symbol *name = string_to_symbol(object_ref(object, LIBRARY_FIELD(module_name)));
    struct loader *loader = loader_of(object_ref(object, LIBRARY_FIELD(module_loader)));
    struct module *module = symbol_map_get(&loader->modules, name);
    if (module && module_object(module))
        return throw_new(ILLEGAL_STATE, "Module %s is already defined", name->text);
    if (!check_packages_are_free(loader, name, module, packages))
        return NO_VALUE;
    if (!module)
        module = module_new(loader, name);
    module->is_open = args[1].i;
    module->version = optional_symbol(args[2].ref);
    module->location = optional_symbol(args[3].ref);
    for (int32_t i = 0; packages && i < array_length(packages); i++) {
        const struct symbol *package = class_name_from_string(array_ref(packages, i));
        if (!package_find(loader, package))
            package_new(module, package);
    }
    module_set_object(module, object);
    return NO_VALUE;
}

NATIVE(module_add_read_edge, MODULE ".addReads0(Ljava/lang/Module;Ljava/lang/Module;)V")
{
    if (args[1].ref)
        module_add_reads(module_of(args[0].ref), module_of(args[1].ref));
    else
        module_of(args[0].ref)->reads_all_unnamed = true;
    return NO_VALUE;
}

/* The package that an export is about. NULL if the module exports everything anyway, or with an exception pending. */
static struct package *package_to_export(const union value *args)
{
    struct module *module = module_of(args[0].ref);
    if (!module->name || module->is_open)
        return NULL;
    const struct symbol *name = class_name_from_string(args[1].ref);
    struct package *package = package_find(module->loader, name);
    if (package && package->module == module)
        return package;
    throw_new("java/lang/IllegalArgumentException", "Package %s not found in from_module %s", name->text,
              module->name->text);
    return NULL;
}

NATIVE(module_export_to_one, MODULE ".addExports0(Ljava/lang/Module;Ljava/lang/String;Ljava/lang/Module;)V")
{
    struct package *package = package_to_export(args);
    if (package)
        package_export_to(package, module_of(args[2].ref));
    return NO_VALUE;
}

NATIVE(module_export_to_all, MODULE ".addExportsToAll0(Ljava/lang/Module;Ljava/lang/String;)V")
{
    struct package *package = package_to_export(args);
    if (package)
        package->exported_to_all = true;
    return NO_VALUE;
}

NATIVE(module_export_to_unnamed, MODULE ".addExportsToAllUnnamed0(Ljava/lang/Module;Ljava/lang/String;)V")
{
    struct package *package = package_to_export(args);
    if (package)
        package->exported_to_unnamed = true;
    return NO_VALUE;
}

NATIVE(boot_loader_set_unnamed_module, BOOT_LOADER ".setBootLoaderUnnamedModule0(Ljava/lang/Module;)V")
{
    module_set_object(loader_boot()->unnamed_module, args[0].ref);
    return NO_VALUE;
}

NATIVE(boot_loader_package_location, BOOT_LOADER ".getSystemPackageLocation(Ljava/lang/String;)Ljava/lang/String;")
{
    const struct package *package = package_find(loader_boot(), string_to_symbol(args[0].ref));
    return ref_value(package && package->name->length ? string_new(package->boot_location) : 0);
}

static bool is_listed(const struct package *package)
{
    return package && package->boot_location && package->name->length;
}

NATIVE(boot_loader_package_names, BOOT_LOADER ".getSystemPackageNames()[Ljava/lang/String;")
{
    const struct symbol_map *packages = &loader_boot()->packages;
    int32_t count = 0;
    for (uint32_t i = 0; i < packages->capacity; i++)
        count += is_listed(packages->entries[i].value);
    jref names = array_new_of(KNOWN_CLASS("java/lang/String"), count);
    ROOTED(names);
    for (uint32_t i = 0, filled = 0; i < packages->capacity && !exception_pending(); i++) {
        if (is_listed(packages->entries[i].value)) {
            jref name = string_new(packages->entries[i].key->text);
            array_set_ref(names, (int32_t)filled++, name);
        }
    }
    return ref_value(names);
}
