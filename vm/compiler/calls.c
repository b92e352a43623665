/* Generates calls, real and inlined, returns, and the locking that goes with frames.
 *
 * An inlined call only renames its arguments and changes the offset. A real one may collect, walk the stack or switch
 * threads, so before it the caller's live slots and all headers are stored, and after it nothing is known but the
 * result, and the budget is tested again. */
#include "vm/compiler/generator.h"

#include "vm/classfile/descriptor.h"
#include "vm/compiler/intrinsics.h"
#include "vm/compiler/lookup.h"
#include "vm/interp/shortcut.h"

static const struct call *call_of(const struct generator *generator)
{
    return (const struct call *)generator->step->at;
}

static enum op_dispatch dispatch_of(const struct generator *generator)
{
    return properties_of(generator)->dispatch;
}

static uint32_t argument_count(const struct generator *generator)
{
    uint32_t arity = properties_of(generator)->arity;
    return arity == ARITY_LISTED ? generator->step->at->b : arity;
}

uint32_t generator_argument(const struct generator *generator, uint32_t index)
{
    return call_argument(generator->step->at, argument_count(generator), index);
}

/* Leaves unless the receiver's class selects the only callee that this call has had. */
static void guard_callee(struct generator *generator, enum reg receiver)
{
    const struct step *step = generator->step;
    const struct class *known = values_peek(&generator->values, slot_of(generator, step->at->a)).class;
    struct class *seen = wide_pointer(call_of(generator)->cached_class);
    if (dispatch_of(generator) == BY_interface && known != seen) {
        x86_with_constant(X86_CMP, class_word(receiver), (int32_t)narrow_pointer(seen));
        generator_exit_as_stale_if(generator, IF_NOT_EQUAL);
        values_learn(&generator->values, receiver, seen);
    } else if (dispatch_of(generator) == BY_virtual && (!known || known->vtable[step->at->x] != step->callee)) {
        x86(X86_LOAD, RAX, class_word(receiver));
        x86_with_constant(X86_CMP, vtable_entry(RAX, (uint32_t)generator->step->at->x),
                          (int32_t)narrow_pointer(step->callee));
        generator_exit_as_stale_if(generator, IF_NOT_EQUAL);
    }
}

/* Leaves the callee in RCX. */
static void select_callee(struct generator *generator, enum reg receiver)
{
    x86(X86_LOAD, RAX, class_word(receiver));
    if (dispatch_of(generator) == BY_virtual) {
        x86(X86_LOAD, RCX, vtable_entry(RAX, (uint32_t)generator->step->at->x));
        return;
    }
    x86_load_constant(RDX, lookup_call_selector(wide_pointer(call_of(generator)->link)));
    x86_call(stub_address(STUB_LOOK_UP));
    x86(X86_LOAD, RCX, in_register(RAX));
    x86(X86_TEST, RCX, in_register(RCX));
    generator_exit_if(generator, IF_EQUAL);
}

static void load_appendix(const struct generator *generator, enum reg reg)
{
    x86(X86_LOAD, reg, at_offset(NO_REGISTER, call_of(generator)->link));
}

static void enter_inlined(struct generator *generator)
{
    struct values *values = &generator->values;
    const struct step *step = generator->step;
    uint32_t base = step[1].scope->base, count = argument_count(generator);
    for (uint32_t i = 0; i < count; i++) {
        values->pinned = 0;
        values_copy(values, base + i, slot_of(generator, generator_argument(generator, i)));
    }
    if (dispatch_of(generator) == BY_linked) {
        enum reg appendix = values_spare(values);
        load_appendix(generator, appendix);
        values_define(values, (struct known_slot){.slot = base + count, .reg = (uint8_t)appendix});
    }
    values_drop_between(values, slot_of(generator, step->site->kept), base);
    values->offset += call_of(generator)->rest - step->callee->tick_length;
    if (values->headers_stored > step->scope->depth)
        values->headers_stored = step->scope->depth;
}

static void transfer(const struct method *callee)
{
    if (callee)
        x86_load_constant(RAX, (uintptr_t)callee);
    else
        x86_move(RAX, RCX);
    if (callee && callee->compiled_entry != stub_address(STUB_CALL_INTERPRETER))
        x86_call(callee->compiled_entry);
    else
        x86_unary(X86_CALL, at_offset(RAX, offsetof(struct method, compiled_entry)));
}

static void call_really(struct generator *generator)
{
    struct values *values = &generator->values;
    const struct call *call = call_of(generator);
    uint32_t base = slot_of(generator, call->frame_slots), count = argument_count(generator);
    for (uint32_t i = 0; i < count; i++)
        values_store_as(values, base + i, slot_of(generator, generator_argument(generator, i)));
    if (dispatch_of(generator) == BY_linked) {
        load_appendix(generator, RAX);
        x86(X86_STORE | X86_WIDE, RAX, values_home(base + count));
    }
    values_store(values, slot_of(generator, generator->step->site->kept));
    values_drop(values, 0);
    generator_store_headers(generator);
    x86_store_constant(0, HEADER_FIELD(base, call), (int32_t)narrow_pointer(call));
    generator_set_offset(generator, -call->rest);
    x86(X86_LEA | X86_WIDE, FRAME, values_home(base));
    transfer(generator->step->callee);
    x86(X86_LEA | X86_WIDE, FRAME, at_offset(FRAME, -values_home(base).displacement));

    values->pinned = 0;
    enum reg result = values_spare(values);
    x86_move(result, RAX);
    generator_define(generator, call->result, result);
    generator->needs_budget_check = true;
}

void generate_call(struct generator *generator)
{
    const struct step *step = generator->step;
    if (op_has_receiver(step->op)) {
        enum reg receiver = generator_use_object(generator, step->at->a);
        generate_receiver_count(generator, receiver);
        if (step->callee)
            guard_callee(generator, receiver);
        else
            select_callee(generator, receiver);
        if (!step->callee)
            generate_lock_probe(generator);
    }
    bool has_unchecked_receiver = dispatch_of(generator) == BY_linked && call_of(generator)->cached_class;
    if (has_unchecked_receiver)
        generator_use_object(generator, step->at->a);
    if (step->treatment == INLINED)
        enter_inlined(generator);
    else if (step->intrinsic)
        intrinsic_generate(step->intrinsic, generator);
    else
        call_really(generator);
}

/* With the stub's operand in RAX. Leaves if it says false. */
static void ask_monitors(struct generator *generator, enum stub stub)
{
    x86(X86_LEA | X86_WIDE, RDX, values_home(slot_of(generator, 0)));
    x86_call(stub_address(stub));
    x86_with_constant(X86_CMP | X86_BYTES, in_register(RAX), false);
    generator_exit_if(generator, IF_EQUAL);
}

void generate_locking(struct generator *generator)
{
    const struct step *step = generator->step;
    const struct method *method = step->scope->method;
    generate_monitor_probe(generator);
    if (step->op == OP_lock_method && method->access & ACC_STATIC)
        x86(X86_LOAD, RAX, at_address(&method->holder->mirror));
    else
        x86_move(RAX, generator_use_object(generator, step->op == OP_lock_method ? 0 : step->at->b));
    ask_monitors(generator, step->op == OP_monitor_exit ? STUB_UNLOCK : STUB_LOCK);
}

/* It is the first step, and its method is never inlined, so the arguments are in the frame. */
void generate_shortcut(struct generator *generator)
{
    const struct shortcut *shortcut = wide_pointer((uint32_t)generator->step->at->x);
    x86_move(RAX, FRAME);
    crossing_emit_help(shortcut->attempt);
    x86_with_constant(X86_CMP | X86_BYTES, in_register(RDX), false);
    uint8_t *has_failed = x86_jump(IF_EQUAL, NULL);
    x86(X86_LEA | X86_WIDE, BUDGET, at_offset(BUDGET, generator->values.offset + (int64_t)generator->step->site->rest));
    crossing_emit_return();
    x86_aim_here(has_failed);
}

/* A boolean or a char is masked. */
static void narrow_result(struct generator *generator, enum reg result)
{
    const struct instruction *at = generator->step->at;
    x86_move(result, generator_use(generator, at->a));
    if (at->y != -1)
        x86_with_constant(X86_AND, in_register(result), at->y);
}

static void deliver_result(struct generator *generator, uint32_t slot)
{
    const struct instruction *at = generator->step->at;
    int32_t constant;
    if (at->y == -1 || (generator_constant(generator, at->a, 0, &constant) && (constant & at->y) == constant)) {
        values_copy(&generator->values, slot, slot_of(generator, at->a));
        return;
    }
    enum reg result = generator_spare(generator);
    narrow_result(generator, result);
    values_define(&generator->values, (struct known_slot){.slot = slot, .reg = (uint8_t)result});
}

void generate_return(struct generator *generator)
{
    const struct step *step = generator->step;
    const struct scope *scope = step->scope;
    bool has_result = *descriptor_return_type(scope->method->descriptor->text) != 'V';
    if (step->op == OP_return_unlocking) {
        generate_monitor_probe(generator);
        x86_load_constant(RAX, (scope->method->access & ACC_SYNCHRONIZED) != 0);
        ask_monitors(generator, STUB_UNLOCK_FRAME);
    }
    if (scope->caller) {
        if (has_result)
            deliver_result(generator, scope->caller->base + scope->call->result);
        values_drop(&generator->values, scope->base);
        generate_jump(generator, &generator->plan.steps.items[scope->after], step->at->x - scope->call->rest);
        return;
    }
    if (has_result)
        narrow_result(generator, RAX);
    generator_set_offset(generator, -step->at->x);
    crossing_emit_return();
    generator->is_reachable = false;
}
