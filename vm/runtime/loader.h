/* Class loaders, and finding a class by name.
 *
 * Unless it says otherwise, each function here may collect and run Java, and returns NULL with an exception pending. */
#pragma once

#include "vm/runtime/class.h"
#include "vm/runtime/roots.h"

/* Loads Object, Class and String and makes the primitive classes, with their mirrors. Runs no Java. */
void loader_bootstrap(void);

struct loader *loader_boot(void);
/* The loader behind a ClassLoader object, the boot loader for null. Never collects. */
struct loader *loader_of(jref class_loader);
/* The ClassLoader object, null for the boot loader. Never collects. */
jref loader_object(const struct loader *loader);

/* Resolves an internal name or an array descriptor through `loader`; throws NoClassDefFoundError if it is absent. */
struct class *loader_load(struct loader *loader, const struct symbol *name);
/* The class of the field or return type that starts at `type`, primitives included. */
struct class *loader_load_type(struct loader *loader, const char *type);
/* NULL, with no exception, unless `loader` has already been asked for it. Never collects. */
struct class *loader_find_loaded(const struct loader *loader, const struct symbol *name);

struct class *class_array_of(struct class *component);
/* By descriptor letter. They exist from loader_bootstrap on, so these never collect. */
struct class *class_primitive(char type);
struct class *class_primitive_array(char type);

/* Visits the references that loaders, modules and classes hold. */
void loader_visit_roots(root_visitor visit, void *context);

/* A boot class by internal name, loaded but not initialised. The first use may collect, and yields NULL if it threw. */
#define KNOWN_CLASS(name)                                                                        \
    ({                                                                                           \
        static struct class *class_once MACHINE_STATE;                                           \
        class_once ? class_once : (class_once = loader_load(loader_boot(), symbol_of("" name))); \
    })

uint32_t known_field_offset(const char *class_name, const char *field_name);

/* The offset of a field declared by, or injected into, a boot class that is already loaded. Never collects. */
#define KNOWN_FIELD(class_name, field_name)                                                           \
    ({                                                                                                \
        static uint32_t offset_once MACHINE_STATE;                                                    \
        offset_once ? offset_once : (offset_once = known_field_offset("" class_name, "" field_name)); \
    })
