/* Remembers the classes whose static final fields have turned out to change. */
#include "vm/compiler/fixed_fields.h"

#include "vm/compiler/compiler.h"
#include "vm/inspect/loaders.h"

static VECTOR(const struct class *) changing MACHINE_STATE;
static bool has_been_asked MACHINE_STATE;

/* System's natives set its three streams. */
static bool is_trusted(const struct field *field)
{
    const struct class *class = field->holder;
    for (uint32_t i = 0; i < changing.count; i++)
        if (changing.items[i] == class)
            return false;
    return (field->access & (ACC_STATIC | ACC_FINAL)) == (ACC_STATIC | ACC_FINAL) &&
           !(class->loader == loader_boot() && class->name == SYMBOL("java/lang/System"));
}

bool fixed_fields_include(const struct field *field)
{
    has_been_asked = true;
    return field->holder->state == CLASS_INITIALISED && is_trusted(field);
}

void fixed_fields_note_write(const struct field *field)
{
    if (!field || !is_trusted(field))
        return;
    vector_push(&changing, field->holder);
    if (has_been_asked && field->holder->state == CLASS_INITIALISED) {
        has_been_asked = false;
        compiler_discard();
    }
}
