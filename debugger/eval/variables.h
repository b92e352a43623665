/* The variables of a frame and the members of an object, in the order in which a debugger lists them. */
#pragma once

#include "debugger/eval/scope.h"

struct variable_visitor {
    void (*visit)(struct variable_visitor *visitor, const char *name, struct lvalue place);
    struct frame frame;
    void *context;
};

/* Those of the visitor's frame that are in scope. False if the method has no names: it then visits `this`, and the
 * parameters as arg0, arg1 and so on. */
bool variables_visit_locals(struct variable_visitor *visitor);
/* An object's fields, or up to `count` elements of an array, which are called [0], [1] and so on. */
void variables_visit_members(struct variable_visitor *visitor, jref object, int64_t first, int64_t count);
void variables_visit_statics(struct variable_visitor *visitor, const struct class *class);
