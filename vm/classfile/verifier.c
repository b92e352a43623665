/* Chooses the verifier for a class file, and runs it over the methods. */
#include "vm/classfile/verify/verification.h"

enum { FIRST_WITH_STACK_MAPS = 50, EFFORT_LIMIT = 1 << 29 };

static bool verify_methods(struct verification *v, bool (*verify)(struct verification *), bool backwards)
{
    uint32_t count = v->file->method_count;
    for (uint32_t i = 0; i < count; i++) {
        const struct method_info *method = &v->file->methods[backwards ? count - 1 - i : i];
        if (method->code) {
            verification_begin_method(v, method);
            TRY(verify(v));
        }
    }
    return true;
}

/* The first class files with stack maps get a second chance. If they fail again, the first message stands. */
static void fail_over(struct verification *v)
{
    if (v->outcome != VERIFY_REFUSED || v->final)
        return;
    struct text first_message = v->error->message;
    *v->error = (struct class_error){0};
    v->outcome = VERIFY_PASSED;
    verify_methods(v, verify_by_inference, true);
    text_free(&v->error->message);
    if (v->outcome == VERIFY_REFUSED)
        v->error->message = first_message;
    else
        text_free(&first_message);
}

enum verify_outcome verifier_verify(struct class *class, const struct classfile *file,
                                    const struct class_hierarchy *hierarchy, struct class_error *error)
{
    *error = (struct class_error){0};
    struct verification v = {
        .class = class,
        .hierarchy = hierarchy,
        .file = file,
        .error = error,
        .object = type_named(SYMBOL("java/lang/Object")),
        .throwable = type_named(SYMBOL("java/lang/Throwable")),
        .cloneable = type_named(SYMBOL("java/lang/Cloneable")),
        .serializable = type_named(SYMBOL("java/io/Serializable")),
        .effort_left = EFFORT_LIMIT,
    };
    v.constants = scratch_allocate(&v.class_scratch, file->constant_count * sizeof *v.constants);
    v.this_type = file->is_hidden ? type_alias_of(&v, class) : type_named(file->name);
    v.super_type = file->super_class ? type_of_class_constant(&v, file->super_class) : TYPE_TOP;

    if (file->major_version < FIRST_WITH_STACK_MAPS)
        verify_methods(&v, verify_by_inference, true);
    else if (!verify_methods(&v, verify_by_stack_maps, false) && file->major_version == FIRST_WITH_STACK_MAPS)
        fail_over(&v);
    verification_free(&v);
    return v.outcome;
}
