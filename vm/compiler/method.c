/* Walks a method's plan once, and hands each step to the part of the generator that knows its kind.
 *
 * A single pass is enough because nothing is known at a *fresh* step, and only those are reached from later steps or
 * from the interpreter. Every other step has seen all its ways in by the time it is generated. The fresh steps of the
 * method itself become its entries, which is how a running loop moves to compiled code. Nothing is published until the
 * whole method has found room. */
#include "vm/compiler/method.h"

#include "vm/compiler/generator.h"
#include "vm/compiler/promotion.h"
#include "vm/compiler/report.h"
#include "vm/compiler/space.h"

static void generate_operation(struct generator *generator)
{
    const struct instruction *at = generator->step->at;
    generate_probe(generator);
    switch (op_properties[generator->step->op].kind) {
    case KIND_MOVE:
        values_copy(&generator->values, slot_of(generator, at->a), slot_of(generator, at->b));
        break;
    case KIND_CONSTANT:
        values_define(&generator->values, (struct known_slot){.slot = slot_of(generator, at->a),
                                                              .reg = NO_REGISTER,
                                                              .is_constant = true,
                                                              .bits = at->wide});
        break;
    case KIND_INTEGER:
    case KIND_FLOAT:
    case KIND_NEGATION:
    case KIND_CONVERSION:
    case KIND_COMPARISON:
        generate_arithmetic(generator);
        break;
    case KIND_BRANCH:
    case KIND_JUMP:
        generate_branch(generator);
        break;
    case KIND_SWITCH:
        generate_switch(generator);
        break;
    case KIND_READ:
    case KIND_FIXED_READ:
        generate_read(generator);
        break;
    case KIND_WRITE:
        generate_write(generator);
        break;
    case KIND_ALLOCATION:
        generate_allocation(generator);
        break;
    case KIND_TYPE_TEST:
        generate_type_test(generator);
        break;
    case KIND_LOCKING:
        generate_locking(generator);
        break;
    case KIND_CALL:
        generate_call(generator);
        break;
    case KIND_RETURN:
        generate_return(generator);
        break;
    case KIND_SHORTCUT:
        generate_shortcut(generator);
        break;
    case KIND_THROW:
    case KIND_INTERNAL:
    case KIND_STUB:
        generator_exit_if(generator, ALWAYS);
        break;
    }
}

static void generate_step(struct generator *generator)
{
    const struct step *step = generator->step;
    generator->exit = NULL;
    /* The moves of dup and its kin pass through registers above the live ones. */
    if (step->op != OP_move && step->op != OP_constant)
        values_drop(&generator->values, slot_of(generator, step->site->live));
    if (generator->needs_budget_check && !step->is_fresh) {
        generator_set_offset(generator, step->offset);
        generator_check_budget(generator);
    }
    generator->needs_budget_check = false;
    if (step->is_target || step->is_fresh)
        generate_label(generator);
    generator->values.pinned = 0;
    if (!generator->is_reachable)
        return;
    if (step->treatment == NOT_YET_RUN)
        generator_exit_as_stale_if(generator, ALWAYS);
    else if (step->treatment == INTERPRETED)
        generator_exit_if(generator, ALWAYS);
    else
        generate_operation(generator);
}

/* One test of the stack's limit serves all the method's calls: if it fails, the interpreter makes each one's own. */
static void generate_prologue(struct generator *generator, const struct method *method)
{
    generator->step = generator->plan.steps.items;
    generator->values.offset = -method->tick_length;
    generator->is_reachable = true;
    crossing_emit_arrival();
    if (generator->plan.extent) {
        x86(X86_LEA | X86_WIDE, RAX, values_home(generator->plan.extent));
        x86(X86_CMP | X86_WIDE, RAX, STACK_LIMIT);
        generator_exit_if(generator, IF_ABOVE);
    }
}

static bool is_optimised(const struct method *method)
{
    const struct version *version = profile_version(method, 0);
    return version && version->body;
}

static void publish(const struct inlining_plan *plan, struct method *method, const void *entry)
{
    struct translation *translation = method->translation;
    meta_free(translation->entries);
    translation->entries = meta_allocate(translation->count * sizeof *translation->entries);
    translation->extent = plan->extent;
    for (const struct step *step = plan->steps.items; step < plan->steps.items + plan->steps.count; step++)
        if (step->is_fresh && !step->scope->caller)
            translation->entries[step->at - translation->code] =
                (struct compiled_entry){narrow_pointer(step->address), step->offset};
    /* Other methods may call the earlier code directly. */
    if (method->compiled_entry != stub_address(STUB_CALL_INTERPRETER) && !is_optimised(method))
        x86_redirect(method->compiled_entry, entry);
    method->compiled_entry = entry;
    promotion_attach_all(method);
    report_baseline(method, entry, (size_t)(x86_cursor - (const uint8_t *)entry));
}

bool method_compile(struct method *method)
{
    space_begin_method();
    if (!space_has_room())
        return false;
    const void *entry = x86_cursor;
    struct generator generator = {0};
    plan_make(&generator.plan, method);
    generate_prologue(&generator, method);
    const struct step *end = generator.plan.steps.items + generator.plan.steps.count;
    for (; generator.step < end && space_has_room(); generator.step++)
        generate_step(&generator);
    bool is_whole = generator.step == end;
    if (is_whole)
        publish(&generator.plan, method, entry);
    space_end_method();
    plan_free(&generator.plan);
    return is_whole;
}
