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

/* What is stored on the way to the observer is not stored on the way round it. */
static void generate_access_probe(struct generator *generator, const struct prepared_probe *probe)
{
    uint8_t *is_new = NULL;
    if (probe_may_spare(&probe->point.access)) {
        x86(X86_LOAD, RAX, in_object(generator_use_object(generator, probe->at->b), offsetof(struct object, number)));
        x86(X86_SUB, RAX, at_address(&probe_first_new));
        x86_with_constant(X86_CMP, in_register(RAX), PROBE_MOST_NEW);
        is_new = x86_jump(IF_BELOW, NULL);
    }
    struct values before = generator->values;
    store_state(generator);
    x86_load_constant(RAX, (uintptr_t)probe);
    crossing_emit_help(probe_pass_access);
    if (is_new) {
        x86_aim_here(is_new);
        generator->values = before;
    }
    generator->step->probe_stage = PROBE_TOLD;
}

void generate_probe(struct generator *generator)
{
    struct step *step = generator->step;
    if (!has_to_tell(step))
        return;
    struct prepared_probe *probe = space_allocate(sizeof *probe);
    probe_prepare(probe, step->scope->method, step->at, step->op);
    if (probe_kinds & PROBE_SPARES_NEW && probe->point.kind & (PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE)) {
        generate_access_probe(generator, probe);
        return;
    }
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
