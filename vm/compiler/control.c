/* Generates branches and switches, and joins what is known where paths meet.
 *
 * A step with one way in inherits everything, unstored values too. At one with several, all is stored and BUDGET has
 * the plan's offset. A fresh one assumes nothing else. */
#include "vm/compiler/generator.h"

#include "vm/compiler/space.h"

enum { CASES_TO_TRY_IN_TURN = 3 };

static bool is_join(const struct step *step)
{
    return step->is_fresh || step->arrivals > 1;
}

static uint32_t live_end(const struct step *step)
{
    return step->scope->base + step->site->live;
}

/* Does what must come before the jump, leaving the flags alone. */
static void prepare_edge(struct generator *generator, struct step *target, int32_t ticks)
{
    if (is_join(target)) {
        values_store(&generator->values, live_end(target));
        generator_set_offset(generator, target->offset - ticks);
    }
    if (target->is_fresh)
        return;
    struct values carried = generator->values;
    values_drop(&carried, live_end(target));
    carried.offset += ticks;
    if (target->values)
        values_intersect(target->values, &carried);
    else
        target->values = meta_copy(&carried, sizeof carried);
}

static void jump_to(struct step *target, enum condition condition)
{
    uint8_t *jump = x86_jump(condition, target->address);
    if (!target->address)
        vector_push(&target->jumps, jump);
}

void generate_jump(struct generator *generator, struct step *target, int32_t ticks)
{
    prepare_edge(generator, target, ticks);
    if (target != generator->step + 1)
        jump_to(target, ALWAYS);
    generator->is_reachable = false;
}

void generate_label(struct generator *generator)
{
    struct step *step = generator->step;
    if (generator->is_reachable)
        prepare_edge(generator, step, 0);
    generator->is_reachable = step->is_fresh || step->values;
    if (!generator->is_reachable)
        return;
    step->address = x86_cursor;
    for (uint32_t i = 0; i < step->jumps.count; i++)
        x86_aim_here(step->jumps.items[i]);
    generator->values = step->is_fresh ? (struct values){.offset = step->offset} : *step->values;
    generator->exit = NULL;
    if (step->is_fresh) {
        generator_check_budget(generator);
        generate_heat_count(generator);
    }
}

static struct step *step_at(const struct generator *generator, uint32_t instruction)
{
    return plan_step_at(&generator->plan, generator->step->scope, instruction);
}

static bool holds(enum condition condition, int32_t left, int32_t right)
{
    bool is_true = condition <= IF_NOT_EQUAL ? left == right : condition <= IF_NOT_LESS ? left < right : left <= right;
    return is_true != (condition & 1);
}

static void compare(uint32_t size, enum reg left, enum reg right, int32_t constant)
{
    if (right != NO_REGISTER)
        x86(X86_CMP | size, left, in_register(right));
    else if (constant == 0)
        x86(X86_TEST | size, left, in_register(left));
    else
        x86_with_constant(X86_CMP | size, in_register(left), constant);
}

void generate_branch(struct generator *generator)
{
    const struct op_properties *op = properties_of(generator);
    const struct instruction *at = generator->step->at;
    struct step *target = step_at(generator, (uint32_t)at->x);
    if (op->kind == KIND_JUMP) {
        generate_jump(generator, target, at->y);
        return;
    }
    uint32_t size = op->type == 'J' ? X86_WIDE : 0;
    enum condition condition = x86_condition(op->test);
    int32_t first, second = (int16_t)at->b;
    bool second_is_constant = op->with_constant || generator_constant(generator, at->b, size, &second);
    generate_branch_count(generator, false);
    if (second_is_constant && generator_constant(generator, at->a, size, &first)) {
        if (holds(condition, first, second))
            generate_jump(generator, target, at->y);
        else
            generate_branch_count(generator, true);
        return;
    }
    enum reg left = generator_use(generator, at->a);
    enum reg right = second_is_constant ? NO_REGISTER : generator_use(generator, at->b);
    bool against_zero = second_is_constant && second == 0 && !size;
    prepare_edge(generator, target, at->y);
    compare(size, left, right, second);
    jump_to(target, condition);
    generate_branch_count(generator, true);
    if (against_zero && condition == IF_EQUAL)
        values_learn(&generator->values, left, NULL);
    else if (against_zero && condition == IF_NOT_EQUAL && !is_join(target))
        values_learn(target->values, left, NULL);
}

/* Leaves what is known as it was, for the next case. */
static void take_case(struct generator *generator, const struct switch_case *chosen)
{
    int32_t offset = generator->values.offset;
    generate_case_count(generator, chosen);
    prepare_edge(generator, step_at(generator, chosen->target), chosen->ticks);
    jump_to(step_at(generator, chosen->target), ALWAYS);
    generator->values.offset = offset;
}

/* Jumps to `otherwise` if none of the cases from `first` up to `end` has the key. */
static void search_cases(struct generator *generator, enum reg key, const struct switch_case *first,
                         const struct switch_case *end, const void *otherwise)
{
    while (first < end) {
        const struct switch_case *tried = end - first > CASES_TO_TRY_IN_TURN ? first + (end - first) / 2 : first;
        x86_with_constant(X86_CMP, in_register(key), tried->key);
        uint8_t *differs = x86_jump(IF_NOT_EQUAL, NULL);
        take_case(generator, tried);
        x86_aim_here(differs);
        if (tried > first) {
            uint8_t *is_greater = x86_jump(IF_GREATER, NULL);
            search_cases(generator, key, first, tried, otherwise);
            x86_aim_here(is_greater);
        }
        first = tried + 1;
    }
    x86_jump(ALWAYS, otherwise);
}

static void index_cases(struct generator *generator, enum reg key, const struct switch_table *table,
                        const void *otherwise)
{
    const void **addresses = space_allocate(table->count * sizeof *addresses);
    x86_move(RAX, key);
    x86_with_constant(X86_SUB, in_register(RAX), table->cases[0].key);
    x86_with_constant(X86_CMP, in_register(RAX), (int32_t)table->count);
    x86_jump(IF_NOT_BELOW, otherwise);
    x86_unary(X86_JUMP, at_index(NO_REGISTER, RAX, 3, narrow_pointer(addresses)));
    for (uint32_t i = 0; i < table->count; i++) {
        addresses[i] = switch_cases_agree(&table->cases[i], &table->cases[table->count]) ? otherwise : x86_cursor;
        if (addresses[i] != otherwise)
            take_case(generator, &table->cases[i]);
    }
}

void generate_switch(struct generator *generator)
{
    const struct switch_table *table = wide_pointer((uint32_t)generator->step->at->x);
    enum reg key = generator_use(generator, generator->step->at->a);
    values_store(&generator->values, UINT32_MAX);
    space_swap_regions();
    const void *otherwise = x86_cursor;
    take_case(generator, &table->cases[table->count]);
    space_swap_regions();
    if (generator->step->op == OP_table_switch)
        index_cases(generator, key, table, otherwise);
    else
        search_cases(generator, key, table->cases, table->cases + table->count, otherwise);
    generator->is_reachable = false;
}
