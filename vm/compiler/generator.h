/* What the parts of the baseline compiler share. Each generates one step, in this order: it asks for its operands and
 * for a spare register, then makes its checks, and only then changes anything that Java can see. */
#pragma once

#include "vm/compiler/exit.h"
#include "vm/compiler/sequences.h"
#include "vm/compiler/values.h"

struct generator {
    struct inlining_plan plan;
    struct step *step;
    struct values values;
    bool is_reachable;
    bool needs_budget_check; /* a real call has just returned */
    const void *exit;        /* the present step's, once it has one */
};

static inline const struct op_properties *properties_of(const struct generator *generator)
{
    return &op_properties[generator->step->op];
}

/* These take the number of a register of the step's own frame. */
static inline uint32_t slot_of(const struct generator *generator, uint32_t number)
{
    return generator->step->scope->base + number;
}

enum reg generator_use(struct generator *generator, uint32_t number);
enum reg generator_spare(struct generator *generator);
/* Whether it is a constant that an instruction of this size (0 or X86_WIDE) can hold. */
bool generator_constant(const struct generator *generator, uint32_t number, uint32_t size, int32_t *constant);
bool generator_is_not_null(const struct generator *generator, uint32_t number);
/* As generator_use, but leaves if it is null. */
enum reg generator_use_object(struct generator *generator, uint32_t number);
void generator_define(struct generator *generator, uint32_t number, enum reg reg);

const void *generator_exit(struct generator *generator);
void generator_exit_if(struct generator *generator, enum condition condition);
void generator_exit_as_stale_if(struct generator *generator, enum condition condition);
/* Leaves if the next stop may be near. */
void generator_check_budget(struct generator *generator);
/* Changes BUDGET so that the offset becomes this; leaves the flags alone. */
void generator_set_offset(struct generator *generator, int32_t offset);
/* For what may walk the stack: stores the headers of the inlined frames. Uses RAX. */
void generator_store_headers(struct generator *generator);

/* arithmetic.c */
void generate_arithmetic(struct generator *generator);
/* accesses.c */
void generate_read(struct generator *generator);
void generate_write(struct generator *generator);
void generate_allocation(struct generator *generator);
/* types.c */
void generate_type_test(struct generator *generator);
/* control.c */
void generate_branch(struct generator *generator);
void generate_switch(struct generator *generator);
/* Goes on at `target`, with the interpreter's budget changed by `ticks`. */
void generate_jump(struct generator *generator, struct step *target, int32_t ticks);
/* Starts a step that control can reach other than from the one before. */
void generate_label(struct generator *generator);
/* probes.c; each does nothing unless the step is probed so. */
/* Before the step's own code. */
void generate_probe(struct generator *generator);
/* Once the callee is in RCX. */
void generate_lock_probe(struct generator *generator);
/* Before a monitor changes its owner. */
void generate_monitor_probe(struct generator *generator);
/* Once the object is whole. */
/* counting.c; each does nothing unless profiles are kept. They change the flags. */
/* At a fresh step. */
void generate_heat_count(struct generator *generator);
void generate_branch_count(const struct generator *generator, bool has_fallen_through);
void generate_case_count(const struct generator *generator, const struct switch_case *chosen);
/* Uses RAX and RDX. */
void generate_receiver_count(const struct generator *generator, enum reg receiver);
/* calls.c */
void generate_call(struct generator *generator);
void generate_return(struct generator *generator);
void generate_shortcut(struct generator *generator);
void generate_locking(struct generator *generator);
/* The number of the register that holds a call's argument. */
uint32_t generator_argument(const struct generator *generator, uint32_t index);
