/* Asks the world for boot classes. Only packages of modules defined to the boot loader are looked for in the image. */
#include "vm/classes/boot_loader.h"

#include "vm/classes/class_definition.h"
#include "vm/classes/loader.h"
#include "vm/classes/module.h"
#include "vm/launch/options.h"
#include "vm/world/world.h"

#include <stdio.h>
#include <string.h>

static bool take_class_file(struct world_call *call, struct class_definition *definition)
{
    if (world_perform(call) < 0)
        return false;
    definition->bytes = meta_copy(call->output.data, call->output.length);
    definition->length = call->output.length;
    return true;
}

/* `path` is a list of directories and jars. */
static bool search_path(const char *path, struct class_definition *definition, struct text *source)
{
    while (*path) {
        size_t length = strcspn(path, ":");
        struct world_call call = {.operation = WORLD_boot_appended,
                                  .inputs = {{definition->name->text, definition->name->length}, {path, length}}};
        if (length && take_class_file(&call, definition)) {
            text_append(source, path, length);
            return true;
        }
        path += length + (path[length] == ':');
    }
    return false;
}

static bool search_patches(const struct module *module, struct class_definition *definition, struct text *source)
{
    for (unsigned i = 0;; i++) {
        char name[sizeof "jdk.module.patch.4294967295"];
        snprintf(name, sizeof name, "jdk.module.patch.%u", i);
        const char *patch = options_property(name);
        if (!patch)
            return false;
        if (strncmp(patch, module->name->text, module->name->length) == 0 && patch[module->name->length] == '=')
            return search_path(patch + module->name->length + 1, definition, source);
    }
}

static bool search_module(const struct module *module, struct class_definition *definition, struct text *source)
{
    if (search_patches(module, definition, source))
        return true;
    text_printf(source, "jrt:/%s", module->name->text);
    struct world_call call = {.operation = WORLD_boot_class,
                              .inputs = {{definition->name->text, definition->name->length}}};
    return take_class_file(&call, definition);
}

static bool search_appended(struct class_definition *definition, struct text *source)
{
    for (uint32_t i = 0; i < options.boot_class_path.count; i++)
        if (search_path(options.boot_class_path.items[i], definition, source))
            return true;
    return false;
}

/* Until the class library has defined java.base, the image says which packages that has. */
static struct package *find_package(const struct symbol *name)
{
    struct module *base = module_java_base();
    struct package *package = package_find(loader_boot(), name);
    if (package || module_object(base))
        return package;
    struct world_call call = {.operation = WORLD_boot_package, .inputs = {{name->text, name->length}}};
    bool in_base = world_perform(&call) >= 0 && call.output.length == base->name->length &&
                   memcmp(call.output.data, base->name->text, base->name->length) == 0;
    return in_base ? package_new(base, name) : NULL;
}

struct class *boot_loader_define(const struct symbol *name)
{
    struct package *package = find_package(package_name_of(name));
    struct class_definition definition = {.loader = loader_boot(), .name = name, .was_searched_for = true};
    LOCAL_TEXT(source);
    bool in_module = package && package->module->name;
    if (!(in_module ? search_module(package->module, &definition, &source) : search_appended(&definition, &source)))
        return NULL;
    definition.source = text_chars(&source);
    struct class *class = class_define(&definition);
    if (class && !class->package->boot_location) {
        const struct symbol *location = class->module->location;
        class->package->boot_location = (location ? location : symbol_of(definition.source))->text;
    }
    return class;
}
