/* Class loaders, modules and the list of all classes, for reading. Nothing here collects or loads a class.
 *
 * A pointer holds until the loader is unloaded or another snapshot is restored. */
#pragma once

#include "vm/classfile/symbol_map.h"
#include "vm/inspect/classes.h"

struct root_block;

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

struct loader *loader_boot(void);
/* The ClassLoader object, null for the boot loader. Never collects. */
jref loader_object(const struct loader *loader);
/* NULL, with no exception, unless `loader` has already been asked for it. Never collects. */
struct class *loader_find_loaded(const struct loader *loader, const struct symbol *name);

struct module {
    const struct symbol *name;               /* NULL for a loader's unnamed module */
    const struct symbol *version, *location; /* or NULL */
    struct loader *loader;
    jref *object; /* use module_object */
    bool is_open, reads_all_unnamed;
    VECTOR(struct module *) reads;
};

/* The module behind a java.lang.Module. */
struct module *module_of(jref object);
/* Null early in boot. */
jref module_object(const struct module *module);

/* Classes that live and die together: those of one loader, or one hidden class that is not tied to its loader. */
struct class_unit {
    struct loader *loader;
    bool is_hidden;                 /* holds one hidden class and its arrays */
    bool on_trial, reached;         /* see class_unloading.h */
    bool is_unloaded;               /* it is no longer in the list, and waits to be freed */
    bool might_be_gone;             /* see class_unloading_forbid */
    VECTOR(struct class *) classes; /* in the order of their definition, arrays included */
    struct root_block *roots;
    struct class_unit *next; /* in the order of creation */
};

/* The boot loader's unit, from which `next` leads to all others. */
struct class_unit *class_unit_first(void);

/* Totals since the machine started, for management. Arrays and primitives do not count. */
struct class_counts {
    uint64_t loaded, linked, initialised, unloaded;
};

struct class_counts class_event_counts(void);
