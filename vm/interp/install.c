/* Chooses each instruction's handler from its operation and the probes. */
#include "vm/interp/install.h"

#include "vm/interp/clock.h"
#include "vm/interp/probing.h"

static VECTOR(struct method *) translated MACHINE_STATE;

static void choose_handler(struct method *method, struct instruction *at)
{
    enum op op = translation_site(method->translation, at)->op;
    uint32_t handler = op_handlers[probe_is_wanted(method, at, op) ? OP_probe : op];
    *(machine_clock.trapped == at ? &machine_clock.trapped_handler : &at->handler) = handler;
}

static void choose_handlers(struct method *method)
{
    const struct translation *translation = method->translation;
    for (uint32_t i = 0; i < translation->count; i++)
        if (translation->sites[i].op != OP_operands)
            choose_handler(method, &translation->code[i]);
}

void install_method(struct method *method)
{
    vector_push(&translated, method);
    choose_handlers(method);
}

void install_operation(struct method *method, struct instruction *at, enum op op)
{
    method->translation->sites[at - method->translation->code].op = (uint16_t)op;
    choose_handler(method, at);
}

void install_everywhere(void)
{
    for (uint32_t i = 0; i < translated.count; i++)
        choose_handlers(translated.items[i]);
}
