/* Generates the counting that makes a method's profile. */
#include "vm/compiler/generator.h"

#include "vm/compiler/profile.h"
#include "vm/compiler/space.h"

/* An inlined loop counts for the method that is being compiled, which finds out at its own next count. */
void generate_heat_count(struct generator *generator)
{
    const struct step *step = generator->step, *first = generator->plan.steps.items;
    if (!profile_is_kept() || (step != first && !step->site->starts_loop))
        return;
    struct method_profile *profile = profile_of(first->scope->method);
    if (step == first)
        x86_unary(X86_INCREMENT, at_address(&profile->entries));
    x86_unary(X86_DECREMENT, at_address(&profile->countdown));
    if (!step->scope->caller)
        x86_jump(IF_NEGATIVE, exit_write(step, &generator->values, EXIT_HOT));
}

void generate_branch_count(const struct generator *generator, bool has_fallen_through)
{
    if (!profile_is_kept())
        return;
    union site_profile *site = profile_site(generator->step->scope->method, generator->step->at);
    x86_unary(X86_INCREMENT, at_address(has_fallen_through ? &site->fell_through : &site->reached));
}

void generate_case_count(const struct generator *generator, const struct switch_case *chosen)
{
    if (!profile_is_kept())
        return;
    const struct step *step = generator->step;
    const struct switch_table *table = wide_pointer((uint32_t)step->at->x);
    x86_unary(X86_INCREMENT,
              at_address(&profile_place_for_cases(step->scope->method, step->at)[chosen - table->cases]));
}

void generate_receiver_count(const struct generator *generator, enum reg receiver)
{
    const struct step *step = generator->step;
    if (!profile_is_kept() || !op_selects_callee(step->op))
        return;
    struct receivers *receivers = profile_place_for_receivers(step->scope->method, step->at);
    x86(X86_LOAD, RAX, class_word(receiver));
    if (step->callee) {
        x86(X86_CMP, RAX, at_address(&receivers->rows[0].class));
        uint8_t *differs = x86_jump(IF_NOT_EQUAL, NULL);
        space_swap_regions();
        x86_aim_here(differs);
        x86_load_constant(RDX, (uintptr_t)receivers);
        x86_call(stub_address(STUB_COUNT_RECEIVER));
        x86_jump(ALWAYS, differs);
        space_swap_regions();
    } else {
        x86_load_constant(RDX, (uintptr_t)receivers);
        x86_call(stub_address(STUB_COUNT_RECEIVER));
    }
}
