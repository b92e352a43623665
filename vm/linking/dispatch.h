/* Vtables, and the look-ups behind method selection (sections 5.4.5 and 5.4.6 of the specification).
 *
 * A class's vtable has a slot for each of its virtual methods, and for each method of its interfaces that no class
 * declares. Such a slot holds the default method, an abstract one, or a made-up abstract one if defaults conflict. */
#pragma once

#include "vm/classes/class.h"
#include "vm/inspect/classes.h"

static inline bool method_stands_for_conflict(const struct method *method)
{
    return !method->info && method->access & ACC_ABSTRACT;
}

/* Appends the vtable to a class whose supertypes and methods are set, and so returns the class's new address; the
 * methods' holders follow. Returns NULL, with an exception pending, if the class overrides a final method. */
struct class *dispatch_append_vtable(struct class *class);

/* The one maximally specific default method among the class's interfaces, else any maximally specific method, else
 * NULL. `conflict` tells whether there are several defaults. */
struct method *dispatch_find_in_interfaces(struct class *class, const struct symbol *name,
                                           const struct symbol *descriptor, bool *conflict);
/* The slot that a class has for a method of its interfaces, or -1. */
int32_t dispatch_find_interface_slot(const struct class *class, const struct symbol *name,
                                     const struct symbol *descriptor);

/* What select_interface_method gives, or NULL if that takes more than a look. Never collects. */
struct method *dispatch_known_selection(struct class *receiver, struct class *named, struct method *resolved);

/* Throws IncompatibleClassChangeError that lists the default methods that conflict in `class`. */
void dispatch_throw_conflict(struct class *class, const struct method *method);
