/* Generates casts, instanceof, and the other tests of an object's class. */
#include "vm/compiler/generator.h"

/* Returns the jump that a null takes, or NULL if there can be none. */
static uint8_t *skip_null(const struct generator *generator, uint32_t number, enum reg object)
{
    if (generator_is_not_null(generator, number))
        return NULL;
    x86(X86_TEST, object, in_register(object));
    return x86_jump(IF_EQUAL, NULL);
}

static void test_finalizer(struct generator *generator)
{
    const struct class *class = values_peek(&generator->values, slot_of(generator, 0)).class;
    if (class && !class->has_finalizer)
        return;
    x86(X86_LOAD, RAX, class_word(generator_use(generator, 0)));
    x86_with_constant(X86_CMP | X86_BYTES, at_offset(RAX, offsetof(struct class, has_finalizer)), 0);
    generator_exit_if(generator, IF_NOT_EQUAL);
}

/* So far it has seen nothing but null. */
static void test_unresolved(struct generator *generator)
{
    const struct instruction *at = generator->step->at;
    enum reg object = generator_use(generator, at->b);
    x86(X86_TEST, object, in_register(object));
    generator_exit_as_stale_if(generator, IF_NOT_EQUAL);
    values_define(&generator->values,
                  (struct known_slot){.slot = slot_of(generator, at->a), .reg = NO_REGISTER, .is_constant = true});
}

static void test_resolved(struct generator *generator, bool is_cast)
{
    const struct instruction *at = generator->step->at;
    struct class *type = wide_pointer((uint32_t)at->x),
                 *known = values_peek(&generator->values, slot_of(generator, at->b)).class;
    if (is_cast && known && class_is_subtype(known, type))
        return;
    enum reg object = generator_use(generator, at->b), result = is_cast ? NO_REGISTER : generator_spare(generator);
    if (!is_cast)
        x86_load_constant(result, 0);
    uint8_t *is_null = skip_null(generator, at->b, object);
    sequence_class_test(object, type);
    if (is_cast)
        generator_exit_if(generator, IF_NOT_EQUAL);
    else
        x86(X86_SET_IF + IF_EQUAL, RAX, in_register(result));
    if (is_null)
        x86_aim_here(is_null);
    if (!is_cast)
        generator_define(generator, at->a, result);
}

void generate_type_test(struct generator *generator)
{
    if (generator->step->op == OP_register_finalizer)
        test_finalizer(generator);
    else if (generator->step->op == OP_unresolved_type_test)
        test_unresolved(generator);
    else
        test_resolved(generator, generator->step->op == OP_check_cast);
}
