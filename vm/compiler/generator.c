/* Operands, results and exits of the step that is being generated. */
#include "vm/compiler/generator.h"

enum reg generator_use(struct generator *generator, uint32_t number)
{
    /* Loading may take a register from a value that an earlier exit finds there. */
    generator->exit =
        values_peek(&generator->values, slot_of(generator, number)).reg == NO_REGISTER ? NULL : generator->exit;
    return values_use(&generator->values, slot_of(generator, number));
}

enum reg generator_spare(struct generator *generator)
{
    generator->exit = NULL;
    return values_spare(&generator->values);
}

bool generator_constant(const struct generator *generator, uint32_t number, uint32_t size, int32_t *constant)
{
    struct known_slot value = values_peek(&generator->values, slot_of(generator, number));
    *constant = (int32_t)value.bits;
    return value.is_constant && (!(size & X86_WIDE) || (int64_t)value.bits == *constant);
}

bool generator_is_not_null(const struct generator *generator, uint32_t number)
{
    return (number == 0 && generator->step->scope->keeps_receiver) ||
           values_peek(&generator->values, slot_of(generator, number)).is_not_null;
}

enum reg generator_use_object(struct generator *generator, uint32_t number)
{
    enum reg object = generator_use(generator, number);
    if (!generator_is_not_null(generator, number)) {
        x86(X86_TEST, object, in_register(object));
        generator_exit_if(generator, IF_EQUAL);
    }
    values_learn(&generator->values, object, NULL);
    return object;
}

void generator_define(struct generator *generator, uint32_t number, enum reg reg)
{
    values_define(&generator->values, (struct known_slot){.slot = slot_of(generator, number), .reg = (uint8_t)reg});
}

const void *generator_exit(struct generator *generator)
{
    if (!generator->exit)
        generator->exit = exit_write(generator->step, &generator->values, EXIT_PLAIN);
    return generator->exit;
}

void generator_exit_if(struct generator *generator, enum condition condition)
{
    x86_jump(condition, generator_exit(generator));
    generator->is_reachable = condition != ALWAYS;
}

void generator_exit_as_stale_if(struct generator *generator, enum condition condition)
{
    x86_jump(condition, exit_write(generator->step, &generator->values, EXIT_STALE));
    generator->is_reachable = condition != ALWAYS;
}

void generator_check_budget(struct generator *generator)
{
    x86(X86_TEST | X86_WIDE, BUDGET, in_register(BUDGET));
    generator_exit_if(generator, IF_NEGATIVE);
}

void generator_set_offset(struct generator *generator, int32_t offset)
{
    if (offset != generator->values.offset)
        x86(X86_LEA | X86_WIDE, BUDGET, at_offset(BUDGET, generator->values.offset - offset));
    generator->values.offset = offset;
    generator->exit = NULL;
}

void generator_store_headers(struct generator *generator)
{
    const struct scope *scope = generator->step->scope;
    for (; scope->depth > generator->values.headers_stored; scope = scope->caller) {
        x86_load_constant(RAX, (uint64_t)narrow_pointer(scope->method) << 32 | narrow_pointer(scope->call));
        x86(X86_STORE | X86_WIDE, RAX, HEADER_FIELD(scope->base, call));
        x86_store_constant(X86_WIDE, HEADER_FIELD(scope->base, resume),
                           (int32_t)narrow_pointer(stub_address(STUB_RETURN_TO_INTERPRETER)));
    }
    generator->values.headers_stored = generator->step->scope->depth;
}
