/* Chooses each instruction's handler from its operation, the probes and the compiled code. */
#include "vm/interp/install.h"

#include "vm/compiler/compiler.h"
#include "vm/inspect/loaders.h"
#include "vm/interp/clock.h"
#include "vm/interp/probing.h"

static VECTOR(struct method *) translated MACHINE_STATE;

static enum op front_of(struct method *method, const struct instruction *at)
{
    const struct translation *translation = method->translation;
    const struct site *site = translation_site(translation, at);
    if (probe_is_wanted(method, at, site->op))
        return OP_probe;
    if (translation->entries && translation->entries[at - translation->code].address)
        return OP_compiled;
    return compiler_threshold && (at == translation->code || site->starts_loop) ? OP_warm : site->op;
}

static void choose_handler(struct method *method, struct instruction *at)
{
    uint32_t handler = op_handlers[front_of(method, at)];
    *(machine_clock.trapped == at ? &machine_clock.trapped_handler : &at->handler) = handler;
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
    install_again(method);
}

void install_operation(struct method *method, struct instruction *at, enum op op)
{
    method->translation->sites[at - method->translation->code].op = (uint16_t)op;
    choose_handler(method, at);
}

void install_everywhere(void)
{
    for (uint32_t i = 0; i < translated.count; i++)
        install_again(translated.items[i]);
}

void install_forget_unloaded(void)
{
    vector_keep_if(&translated, method, !method->holder->unit->is_unloaded);
}
