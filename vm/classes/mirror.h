/* The java.lang.Class object of each class. It holds the class's static fields after its own. */
#pragma once

#include "vm/classes/class.h"
#include "vm/inspect/classes.h"

/* Lays out the static fields and makes the mirror. May collect; false with OutOfMemoryError pending. Until
 * mirror_bootstrap it does nothing. */
bool mirror_create(struct class *class);
/* Gives their mirrors to the classes that were loaded before java.lang.Class, itself included. */
void mirror_bootstrap(struct class *class_class);
/* Stores Class.module again, once the module has its object. */
void mirror_update_module(struct class *class);

/* A Class[] of the mirrors. May collect; null with an exception pending. */
jref mirror_array(struct class *const *classes, uint32_t count);

/* For vector_push. */
struct class_list {
    struct class **items;
    uint32_t count, capacity;
};

/* As mirror_array, and frees the list. If an exception is pending already, it only frees it. */
jref mirror_array_from_list(struct class_list *list);
