/* Indexing, linking and initialising classes. vm/inspect/classes.h has their structure. */
#pragma once

#include "vm/arena/pool.h"
#include "vm/classfile/classfile.h"
#include "vm/control/evaluation.h"
#include "vm/inspect/classes.h"
#include "vm/inspect/values.h"
#include "vm/threads/thread.h"

/* The entry of `interface` in the class's table, or the empty entry where it would be. */
static inline struct interface_entry *class_interface_entry(const struct class *class, const struct class *interface)
{
    uint32_t position = narrow_pointer(interface) * 0x9e3779b1U >> 12;
    for (;; position++) {
        struct interface_entry *entry = &class->interface_table[position & class->interface_mask];
        if (entry->interface == interface || !entry->interface)
            return entry;
    }
}

/* Fill in the tables behind look-ups: the first once `super` and `interfaces` are set, the second once the
 * members are, and the third once the class has its final address. */
void class_index_interfaces(struct class *class);
void class_index_members(struct class *class);
void class_index_superclasses(struct class *class);

/* A new slot that holds null and is a root for as long as the class lives. */
jref *class_new_root(struct class *class);

/* As chapter 5 of the specification says. False with an exception pending. May run Java. */
bool class_link(struct class *class);
/* As class_initialise, for a caller that can be reentered: see vm/threads/reentry.h. */
bool class_initialise_resumably(struct class *class);
/* The verification that is part of linking, for the class's file or a revision of it. */
bool class_verify(struct class *class, const struct classfile *file);
