/* Access control between classes (section 5.4.4 of the specification), and the nests that it rests on.
 *
 * Unless it says otherwise, each function may collect and run Java, and returns false or NULL with an exception
 * pending. */
#pragma once

#include "vm/classes/class.h"

/* Throws IllegalAccessError unless `from` may name `class`. */
bool access_check_class(struct class *from, struct class *class);
/* The same for a member that was found through the class `named`. */
bool access_check_field(struct class *from, struct class *named, const struct field *field);
bool access_check_method(struct class *from, struct class *named, const struct method *method);
/* Checks that a class that is being defined may have its superclass and interfaces. */
bool access_check_supertypes(struct class *class);

/* A class whose claim to a nest does not hold is its own host. Only a VirtualMachineError comes through. */
struct class *class_nest_host(struct class *class);
/* False also, with nothing pending, for classes of different nests. */
bool class_are_nest_mates(struct class *first, struct class *second);
