/* Loader constraints (section 5.3.4 of the specification): loaders that share a member must agree on its types.
 *
 * Each function collects only when it throws LinkageError, and then returns false. */
#pragma once

#include "vm/classes/class.h"

/* Before `loader` takes `class` as the meaning of its name. */
bool constraints_admit_class(struct loader *loader, struct class *class);
/* When `from` resolves a member. */
bool constraints_add_field(struct class *from, const struct field *field);
bool constraints_add_method(struct class *from, struct class *named, const struct method *method);
/* When a class is linked: for each method of another loader that it overrides or implements. */
bool constraints_add_overrides(struct class *class);

void constraints_forget_unloaded(void);
