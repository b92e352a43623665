/* Modules and run-time packages: who reads whom, and what is exported. Nothing here collects. */
#pragma once

#include "vm/classes/class.h"
#include "vm/inspect/loaders.h"

struct package {
    const struct symbol *name; /* internal form; empty for the unnamed package */
    struct module *module;
    bool exported_to_all, exported_to_unnamed;
    VECTOR(struct module *) exported_to;
    const char *boot_location; /* where the boot loader found a class of it; NULL until then */
};

/* Exists from the start, but has no object until the class library defines it. */
struct module *module_java_base(void);
struct module *module_new(struct loader *loader, const struct symbol *name);
/* Ties a module to its object, and stores that in the mirrors of the classes that were loaded before. */
void module_set_object(struct module *module, jref object);

bool module_reads(const struct module *from, const struct module *to);
void module_add_reads(struct module *from, struct module *to);

/* The name of the package of a class with this internal name. */
const struct symbol *package_name_of(const struct symbol *class_name);
/* NULL if the loader has no such package yet. */
struct package *package_find(const struct loader *loader, const struct symbol *name);
struct package *package_new(struct module *module, const struct symbol *name);
/* The package that `loader` defines this class in; a new one joins the unnamed module. */
struct package *package_for_class(struct loader *loader, const struct symbol *class_name);

bool package_is_exported_to(const struct package *package, const struct module *module);
void package_export_to(struct package *package, struct module *module);

void modules_forget_unloaded(void);
