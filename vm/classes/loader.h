/* Class loaders, and finding a class by name.
 *
 * Unless it says otherwise, each function here may collect and run Java, and returns NULL with an exception pending. */
#pragma once

#include "vm/classes/class.h"
#include "vm/classfile/symbol_map.h"
#include "vm/control/evaluation.h"
#include "vm/inspect/loaders.h"
#include "vm/objects/roots.h"

/* Loads Object, Class and String and makes the primitive classes, with their mirrors. Runs no Java. */
void loader_bootstrap(void);
/* In its place, for a portable checkpoint. */
void loader_adopt_boot(struct loader *loader);

/* As loader_load, on behalf of `subject`: `purpose` completes the cause of the load, as in "superclass of". */
struct class *loader_load_for(struct class *subject, const char *purpose, const struct symbol *name);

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
