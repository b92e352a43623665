/* Goes through the tables of a method and of a class. */
#include "debugger/eval/variables.h"

#include "vm/inspect/objects.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

bool variables_visit_locals(struct variable_visitor *visitor)
{
    const struct frame *frame = &visitor->frame;
    bool has_names = false;
    for (struct variable each = variables_of(frame->method); variables_next(&each); has_names = true)
        if (variable_is_live(&each, frame->offset))
            visitor->visit(visitor, each.name, (struct lvalue){PLACE_LOCAL, *each.type, .offset = each.slot});
    if (!has_names && frame_receiver(frame))
        visitor->visit(visitor, "this", (struct lvalue){PLACE_LOCAL, .type = 'L'});
    for (unsigned i = 0; !has_names && scope_argument(frame->method, i).kind != PLACE_NONE; i++) {
        char name[16];
        snprintf(name, sizeof name, "arg%u", i);
        visitor->visit(visitor, name, scope_argument(frame->method, i));
    }
    return has_names;
}

/* The static ones if there is no object. */
static void visit_fields(struct variable_visitor *visitor, const struct class *class, jref object)
{
    for (const struct field *field = class->fields; field < class->fields + class->field_count; field++)
        if (field->info && !(field->access & ACC_STATIC) == !!object)
            visitor->visit(visitor, field->name->text, scope_place_of(object, field));
}

void variables_visit_members(struct variable_visitor *visitor, jref object, int64_t first, int64_t count)
{
    const struct class *class = class_of(object);
    for (int64_t i = MAX(first, 0); class->component && i < array_length(object) && i - first < count; i++) {
        char name[24];
        snprintf(name, sizeof name, "[%" PRId64 "]", i);
        visitor->visit(visitor, name,
                       (struct lvalue){PLACE_HEAP, class->component->primitive ?: 'L', ids_object_id(object),
                                       .offset = ARRAY_HEADER_BYTES + ((uint64_t)i << class->element_shift)});
    }
    for (; class; class = class->super)
        visit_fields(visitor, class, object);
}

void variables_visit_statics(struct variable_visitor *visitor, const struct class *class)
{
    visit_fields(visitor, class, 0);
}
