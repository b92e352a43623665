/* The constants that ldc loads and that bootstrap methods take as arguments. */
#pragma once

#include "vm/classes/class.h"

/* The root that holds a string, class, method type, method handle or dynamic constant; a primitive dynamic constant is
 * boxed. Resolves it on first use, which may run Java. NULL with an exception pending. */
jref *constant_resolve(struct class *class, uint16_t index);

/* The MethodType of a descriptor as `class` sees it. May run Java; null with an exception pending. */
jref constant_method_type(struct class *class, const struct symbol *descriptor);

/* What the class library is told about a dynamic constant or call site. */
struct bootstrap_call {
    jref method, name, type, arguments;
};

/* Resolves these for the constant at `index`; false with an exception pending. Nothing keeps them alive afterwards. */
bool constant_prepare_bootstrap(struct class *class, uint16_t index, struct bootstrap_call *call);
/* Wraps a pending exception that is not an Error, and has the failure remembered under `key`. */
void constant_fail_bootstrap(struct class *class, uint64_t key);
