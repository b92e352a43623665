/* Generates the calls by which compiled code tells observers of a step, under PROBE_FROM_COMPILED.
 *
 * Observers walk the stack and read the clock, so both are stored first, as the interpreter would have them. They
 * neither collect nor run Java, so the registers stay as they are. One that wants a stop makes the code exit. */
#include "vm/compiler/generator.h"

#include "vm/compiler/space.h"
#include "vm/interp/clock.h"

/* Leaves the step's frame in RDX. */
static void store_state(struct generator *generator)
{
    const struct step *step = generator->step;
    values_store(&generator->values, slot_of(generator, step->site->live));
    generator->exit = NULL;
    generator_store_headers(generator);
    x86(X86_LEA | X86_WIDE, RAX, at_offset(BUDGET, generator->values.offset + (int64_t)step->site->rest));
    x86(X86_STORE | X86_WIDE, RAX, at_address(&machine_clock.remaining));
    x86(X86_LOAD | X86_WIDE, RCX, ACTIVATION);
    x86(X86_LEA | X86_WIDE, RDX, values_home(slot_of(generator, 0)));
    x86(X86_STORE | X86_WIDE, RDX, at_offset(RCX, offsetof(struct activation, frame)));
    x86_store_constant(X86_WIDE, at_offset(RCX, offsetof(struct activation, at)), (int32_t)narrow_pointer(step->at));
}

/* A guard or generate_lock_probe sees to it that a callee which is not foreseen gets to the interpreter. */
static bool has_to_tell(const struct step *step)
{
    return step->site->probed & PROBED_ITSELF ||
           (step->site->probed & PROBED_AS_LOCK && step->callee && step->callee->access & ACC_SYNCHRONIZED);
}

void generate_probe(struct generator *generator)
{
    struct step *step = generator->step;
    if (!has_to_tell(step))
        return;
    struct prepared_probe *probe = space_allocate(sizeof *probe);
    probe_prepare(probe, step->scope->method, step->at, step->op);
    store_state(generator);
    x86_load_constant(RAX, (uintptr_t)probe);
    crossing_emit_help(probe_pass_compiled);
    x86_with_constant(X86_CMP | X86_BYTES, in_register(RAX), false);
    step->probe_stage = PROBE_ANNOUNCED;
    generator_exit_if(generator, IF_EQUAL);
    step->probe_stage = PROBE_TOLD;
    generator->exit = NULL;
}

void generate_lock_probe(struct generator *generator)
{
    if (generator->step->site->probed != PROBED_AS_LOCK)
        return;
    x86(X86_LOAD_UNSIGNED_16, RAX, at_offset(RCX, offsetof(struct method, access)));
    x86_with_constant(X86_AND, in_register(RAX), ACC_SYNCHRONIZED);
    generator_exit_if(generator, IF_NOT_EQUAL);
}

void generate_monitor_probe(struct generator *generator)
{
    if (probe_kinds & PROBE_MONITORS && generator->step->probe_stage == PROBE_UNTOLD)
        store_state(generator);
}

void generate_allocation_probe(struct generator *generator, enum reg object)
{
    if (generator->step->probe_stage != PROBE_TOLD)
        return;
    x86_move(RAX, object);
    crossing_emit_help(probe_report_allocation);
}
