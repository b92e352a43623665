/* Chooses each instruction's handler from its operation, the probes and the compiled code. */
#include "vm/interp/install.h"

#include "vm/compiler/compiler.h"
#include "vm/compiler/crossing.h"
#include "vm/inspect/loaders.h"
#include "vm/interp/clock.h"
#include "vm/interp/probing.h"

static VECTOR(struct method *) translated MACHINE_STATE;

static enum op front_of(const struct method *method, const struct instruction *at)
{
    const struct translation *translation = method->translation;
    const struct site *site = translation_site(translation, at);
    if (site->probed && !probes_are_compiled())
        return OP_probe;
    if (translation->entries && translation->entries[at - translation->code].address)
        return OP_compiled;
    if (compiler_settings.threshold && !compiler_is_resting && (at == translation->code || site->starts_loop))
        return OP_warm;
    return site->probed ? OP_probe : site->op;
}

/* This and the next store only what changes, since a page that is written must be saved and restored. */
static void choose_handler(const struct method *method, struct instruction *at)
{
    uint32_t handler = op_handlers[front_of(method, at)];
    uint32_t *place = machine_clock.trapped == at ? &machine_clock.trapped_handler : &at->handler;
    if (*place != handler)
        *place = handler;
}

static void choose_probe(struct method *method, uint32_t index)
{
    struct site *site = &method->translation->sites[index];
    unsigned reasons = probe_reasons(method, &method->translation->code[index], site->op);
    if (site->probed != reasons)
        site->probed = (uint8_t)reasons;
}

static void choose_probes(struct method *method)
{
    for (uint32_t i = 0; i < method->translation->count; i++)
        if (method->translation->sites[i].op != OP_operands)
            choose_probe(method, i);
}

void install_again(struct method *method)
{
    const struct translation *translation = method->translation;
    for (uint32_t i = 0; i < translation->count; i++)
        if (translation->sites[i].op != OP_operands)
            choose_handler(method, &translation->code[i]);
}

void install_method(struct method *method)
{
    vector_push(&translated, method);
    if (probe_kinds)
        choose_probes(method);
    install_again(method);
}

void install_operation(struct method *method, struct instruction *at, enum op op)
{
    method->translation->sites[at - method->translation->code].op = (uint16_t)op;
    choose_probe(method, (uint32_t)(at - method->translation->code));
    choose_handler(method, at);
}

bool install_native(struct method *method, native_function function)
{
    if (!(method->native = function))
        return false;
    method->entry = instruction_stub(method->access & ACC_SYNCHRONIZED ? OP_synchronized_native : OP_native);
    if (!(method->access & ACC_SYNCHRONIZED))
        method->compiled_entry = stub_address(STUB_CALL_NATIVE);
    return true;
}

void install_everywhere(void)
{
    for (uint32_t i = 0; i < translated.count; i++)
        install_again(translated.items[i]);
}

void install_probes_everywhere(void)
{
    for (uint32_t i = 0; i < translated.count; i++)
        choose_probes(translated.items[i]);
}

void install_forget_unloaded(void)
{
    vector_keep_if(&translated, method, !method->holder->unit->is_unloaded);
}
