/* What a name in an expression stands for. Nothing here runs Java or loads a class. */
#pragma once

#include "debugger/core/frames.h"
#include "debugger/eval/datum.h"

/* Where a value is kept. */
struct lvalue {
    enum { PLACE_NONE, PLACE_LOCAL, PLACE_HEAP } kind;
    char type;
    uint32_t holder;           /* an object's id; that of the mirror for a static field */
    uint64_t offset;           /* in the holder, or a local's slot */
    const struct field *field; /* NULL for an element */
};

/* A declared or inherited field, static or not; or NULL. */
const struct field *scope_field(const struct class *class, const char *name);
/* `object` is ignored for a static field. */
struct lvalue scope_place_of(jref object, const struct field *field);

/* The parameter with this index, not counting `this`. Where a method has no names, it goes by arg0, arg1 and so on. */
struct lvalue scope_argument(const struct method *method, unsigned index);
/* Outer.this; or null. */
jref scope_enclosing_instance(const struct frame *frame, const struct class *outer);
/* A local variable, a field of `this`, a captured variable, or a field of an enclosing instance or class. */
struct lvalue scope_find(const struct frame *frame, const char *name);
/* False if the frame no longer keeps it, or its holder is gone. `frame` is for locals. */
bool scope_read(const struct frame *frame, struct lvalue place, struct datum *datum);

/* The class whose source encloses this one's; or NULL. */
struct class *scope_outer_class(const struct class *class);
