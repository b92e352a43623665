/* Between the VM's fields and methods and the objects of java.lang.reflect.
 *
 * Unless it says otherwise, each function may collect and run Java, and returns null with an exception pending. */
#pragma once

#include "vm/classes/class.h"

/* What a Method or Constructor, or a Field, stands for. Never collect. */
struct method *reflection_method(jref executable);
struct field *reflection_field(jref field);

/* Initialises `class` and makes an instance with no constructor run. Passes on a NULL class's exception. */
jref reflection_allocate(struct class *class);
/* A new Constructor for <init>, otherwise a new Method. */
jref reflection_new_executable(struct method *method);
jref reflection_new_field(struct field *field);
jref reflection_new_record_component(struct class *record, const struct member_info *component);

/* Whether a final field stays final even after setAccessible. Never collects. */
bool reflection_is_trusted_final(const struct field *field);
/* As Class.isRecord. Never collects. */
bool reflection_is_record(const struct class *class);
/* The Class[] of a method descriptor's parameters, as `loader` sees them. */
jref reflection_parameter_types(struct loader *loader, const struct symbol *descriptor);
/* An attribute's body as a byte[]; null, with nothing pending, if it is absent. */
jref reflection_attribute_bytes(struct attribute attribute);

/* Applies the widening primitive conversion between two descriptor letters; false if there is none. Never collects. */
bool reflection_widen(union value *value, char from, char to);
