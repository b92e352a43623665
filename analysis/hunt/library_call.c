/* Walks out from the running method to the program's first frame. */
#include "analysis/hunt/library_call.h"

#include "analysis/hunt/points.h"
#include "analysis/origin.h"
#include "analysis/races/benign.h"
#include "vm/classfile/bytecode.h"
#include "vm/inspect/stacks.h"
#include "vm/launch/option_syntax.h"

static bool is_upkeep(const struct method *method)
{
    return method->name == SYMBOL("<clinit>") || method->name == SYMBOL("loadClass") ||
           option_after(method->holder->name->text, "java/lang/invoke/MethodHandleNatives");
}

struct library_call library_call_find(void)
{
    struct library_call call = {.kind = LIBRARY_CALL_UNASKED};
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);) {
        if (call.callee && is_upkeep(walk.method) && !origin_is_program(walk.method->holder))
            break;
        if (origin_is_conduit(walk.method))
            continue;
        if (!call.callee && !benign_class(walk.method->holder))
            return (struct library_call){.kind = LIBRARY_CALL_NONE};
        if (call.callee && points_is_subject(walk.method->holder) && benign_class(call.callee->holder))
            return (struct library_call){LIBRARY_CALL_SAFE, call.callee, walk.method, walk.offset};
        if (origin_is_program(walk.method->holder))
            break;
        call.callee = walk.method;
    }
    return call;
}

/* The class that the source names, such as Lock, is not the one that runs. */
static const char *named_class(const struct library_call *call)
{
    const uint8_t *code = call->caller->info->code + call->offset;
    const struct classfile *file = call->caller->holder->file;
    if ((*code != BC_invokevirtual && *code != BC_invokeinterface) ||
        constant_member_name(file, read_u2(code + 1)) != call->callee->name)
        return call->callee->holder->name->text;
    return constant_text(file, file->constants[read_u2(code + 1)].first)->text;
}

void library_call_describe(struct text *text, const struct library_call *call)
{
    bool constructs = call->callee->name == SYMBOL("<init>");
    if (constructs)
        text_printf(text, "new ");
    for (const char *letter = named_class(call); *letter; letter++)
        text_append(text, *letter == '/' ? "." : letter, 1);
    if (!constructs)
        text_printf(text, ".%s", call->callee->name->text);
}

uint64_t library_call_key(const struct library_call *call)
{
    if (call->kind != LIBRARY_CALL_SAFE)
        return 0;
    return origin_mix(origin_method_key(call->caller), call->offset) | 1;
}
