/* Class loaders, and finding a class by name.
 *
 * Unless it says otherwise, each function here may collect and run Java, and returns NULL with an exception pending. */
#pragma once

#include "vm/classes/class.h"
#include "vm/classes/symbol_map.h"
#include "vm/objects/roots.h"

enum loader_kind { LOADER_BOOT, LOADER_PLATFORM, LOADER_APPLICATION, LOADER_REFLECTION, LOADER_CUSTOM };

struct loader {
    enum loader_kind kind;
    const char *label; /* what class events call it */
    jref *object;
    struct class_unit *unit;
    struct symbol_map classes;  /* those that it defined or was asked for; no arrays and no hidden classes */
    struct symbol_map packages; /* of its modules and of the classes that it defined */
    struct symbol_map modules;
    struct module *unnamed_module;
};

/* Loads Object, Class and String and makes the primitive classes, with their mirrors. Runs no Java. */
void loader_bootstrap(void);

struct loader *loader_boot(void);
/* The loader behind a ClassLoader object, the boot loader for null. Never collects. */
struct loader *loader_of(jref class_loader);
/* The ClassLoader object, null for the boot loader. Never collects. */
jref loader_object(const struct loader *loader);

/* Resolves an internal name or an array descriptor through `loader`; throws NoClassDefFoundError if it is absent. */
struct class *loader_load(struct loader *loader, const struct symbol *name);
/* As loader_load, but passes on a ClassNotFoundException, and returns NULL with nothing pending if the loader gave no
 * class and threw nothing. */
struct class *loader_try_load(struct loader *loader, const struct symbol *name);
/* As loader_load, on behalf of `subject`: `purpose` completes the cause of the load, as in "superclass of". */
struct class *loader_load_for(struct class *subject, const char *purpose, const struct symbol *name);
/* The class of the field or return type that starts at `type`, primitives included. */
struct class *loader_load_type(struct loader *loader, const char *type);
/* NULL, with no exception, unless `loader` has already been asked for it. Never collects. */
struct class *loader_find_loaded(const struct loader *loader, const struct symbol *name);

/* Whether the VM locks the ClassLoader object while that loads or defines a class. Never collects. */
bool loader_needs_lock(const struct loader *loader);
/* Makes `class` the meaning of its name in `loader`, unless that breaks a loader constraint or the name is taken. */
bool loader_record(struct loader *loader, struct class *class);
/* Lets a security manager refuse `from` the use of `class`. */
bool loader_check_package_access(struct loader *loader, struct class *class, struct class *from);

struct class *class_array_of(struct class *component);
/* By descriptor letter. They exist from loader_bootstrap on, so these never collect. */
struct class *class_primitive(char type);
struct class *class_primitive_array(char type);

/* Visits the references that loaders, modules and classes hold. */
void loader_visit_roots(root_visitor visit, void *context);

/* Loads and initialises a boot class. */
struct class *loader_initialise(const char *name);

/* A boot class by internal name, loaded but not initialised. The first use may collect, and yields NULL if it threw. */
#define KNOWN_CLASS(name)                                                                        \
    ({                                                                                           \
        static struct class *class_once MACHINE_STATE;                                           \
        class_once ? class_once : (class_once = loader_load(loader_boot(), symbol_of("" name))); \
    })
