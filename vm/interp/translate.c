/* Translates a method, at its first call, from stack bytecode to instructions over the registers of its frame.
 *
 * 1. decode.c makes a uniform node of each bytecode. A jsr subroutine gets a copy, a *context*, for each way to it.
 * 2. flow.c finds the stack's height and the references at each label that can be reached.
 * 3. This file goes through those labels' blocks in order, with a model of the operand stack (emitter.h). A load or a
 *    constant only changes the model. A bytecode that does work takes its inputs from wherever the model has them, and
 *    a store just after it redirects its result.
 * 4. Whatever needs a constant resolved starts unresolved, and quicken.c finishes it when it first runs. So translating
 *    runs no Java, and classes are loaded in the order in which the program reaches them.
 *
 * Invariants:
 * - Ticks are counted in nodes, never in instructions, so folding changes none. Blocks keep their order, so `rest`
 * never rises along the code, and clock.c can search it.
 * - The stop points (SITE_STOP) are the accesses, calls, allocations, branches, throws and monitor bytecodes.
 * Recordings switch threads at them, so another set would need a revision.
 * - At a label every operand is in its own register: each edge settles the stack first.
 * - An operand that stands for a local is settled before that local is overwritten.
 * - Whatever can throw or collect has a root map. An operand that stands for another register is not in it, since that
 *   register is. */
#include "vm/interp/translation.h"

#include "vm/classes/loader.h"
#include "vm/classfile/descriptor.h"
#include "vm/gc/heap.h"
#include "vm/interp/emitter.h"
#include "vm/interp/frame_shape.h"
#include "vm/interp/shortcut.h"
#include "vm/objects/exception.h"

static const struct node *current_node(const struct emitter *emitter)
{
    return &emitter->flow->decoded->nodes[emitter->place.node];
}

static struct place place_of(const struct emitter *emitter, uint32_t node)
{
    return decoded_place(emitter->flow->decoded, emitter->place.context, node);
}

static void push(struct emitter *emitter, struct operand operand)
{
    emitter->operands[emitter->state->top] = operand;
}

static void push_constant(struct emitter *emitter, union value value)
{
    push(emitter, (struct operand){.is_constant = true, .bits = value.bits});
}

/* Whether the operand is a constant that survives being cut to `bits` and extended again. */
static bool is_small_constant(const struct emitter *emitter, uint32_t position, bool is_long, int bits, int32_t *value)
{
    const struct operand *operand = &emitter->operands[position];
    int64_t whole = is_long ? (int64_t)operand->bits : (int32_t)operand->bits, bound = (int64_t)1 << (bits - 1);
    *value = (int32_t)whole;
    return operand->is_constant && whole >= -bound && whole < bound;
}

/* Fills b and c, or just b, from the operands that a bytecode of fixed effect pops. */
static struct instruction inputs(struct emitter *emitter, uint32_t first, const char *pops)
{
    struct instruction operands = {.b = emitter_register(emitter, first)};
    if (pops[1])
        operands.c = emitter_register(emitter, first + descriptor_slots(pops[0]));
    return operands;
}

static void translate_integer_arithmetic(struct emitter *emitter, uint32_t first, uint8_t opcode)
{
    const char *pops = bytecode_info[opcode].pops;
    enum op op = op_for_arithmetic(opcode, false);
    bool divides = op_properties[op].arithmetic == ARITHMETIC_div || op_properties[op].arithmetic == ARITHMETIC_rem;
    int32_t constant;
    if (is_small_constant(emitter, first + descriptor_slots(pops[0]), pops[1] == 'J', 32, &constant) &&
        (!divides || constant > 0))
        emit_result(emitter, op_for_arithmetic(opcode, true), SITE_PLAIN, first,
                    (struct instruction){.b = emitter_register(emitter, first), .x = constant});
    else
        emit_result(emitter, op, divides ? SITE_SAFE : SITE_PLAIN, first, inputs(emitter, first, pops));
}

static void translate_arithmetic(struct emitter *emitter, uint32_t first, uint8_t opcode)
{
    enum op op = op_for_arithmetic(opcode, false);
    if (op_is(op, KIND_INTEGER))
        translate_integer_arithmetic(emitter, first, opcode);
    else
        emit_result(emitter, op, SITE_PLAIN, first, inputs(emitter, first, bytecode_info[opcode].pops));
}

/* `second` is the position of the second operand, or 0 for a test against zero or null. */
static void translate_comparison(struct emitter *emitter, enum op_test test, uint32_t first, uint32_t second,
                                 bool is_long)
{
    struct instruction operands = {.a = emitter_register(emitter, first)};
    int32_t constant = 0;
    bool with_constant = second == 0 || is_small_constant(emitter, second, is_long, 16, &constant);
    operands.b = with_constant ? (uint16_t)constant : emitter_register(emitter, second);
    enum op op = op_for_branch(test, is_long, with_constant);
    emitter_settle(emitter, emitter->flow->stack_start, first);
    emit_branch(emitter, op, operands, place_of(emitter, (uint32_t)current_node(emitter)->operand), 1);
}

static void translate_branch(struct emitter *emitter, uint32_t first, uint8_t opcode)
{
    if (opcode >= BC_ifnull)
        translate_comparison(emitter, opcode - BC_ifnull, first, 0, false);
    else
        translate_comparison(emitter, (opcode - BC_ifeq) % 6, first, opcode > BC_ifle ? first + 1 : 0, false);
}

static void translate_jump(struct emitter *emitter, struct place target)
{
    emitter_settle(emitter, emitter->flow->stack_start, emitter->state->top);
    emit_branch(emitter, OP_jump, (struct instruction){0}, target, 1);
}

static void translate_switch(struct emitter *emitter, uint32_t first, const struct node *node)
{
    struct switch_table *table =
        emitter_own(emitter, code_allocate(sizeof *table + (size_t)(node->amount + 1) * sizeof *table->cases));
    table->count = (uint32_t)node->amount;
    for (int32_t i = 0; i <= node->amount; i++) {
        struct switch_case *entry = &table->cases[i];
        struct place target = place_of(emitter, decoded_case(emitter->flow->decoded, node, i, &entry->key));
        entry->ticks = emitter_rest(emitter, emitter->place) - 1 - emitter_rest(emitter, target);
        vector_push(&emitter->fixups, (struct fixup){&entry->target, emitter->code.count, target});
    }
    struct instruction operands = {.a = emitter_register(emitter, first), .x = (int32_t)narrow_pointer(table)};
    emitter_settle(emitter, emitter->flow->stack_start, first);
    emit(emitter, node->opcode == BC_tableswitch ? OP_table_switch : OP_lookup_switch, SITE_STOP, operands);
}

static void translate_return(struct emitter *emitter, uint32_t first, uint8_t opcode)
{
    const struct method *method = emitter->method;
    char type = *descriptor_return_type(method->descriptor->text);
    if (opcode == BC_ireturn && (type == 'B' || type == 'S'))
        emit_result(emitter, type == 'B' ? OP_i2b : OP_i2s, SITE_PLAIN, first, inputs(emitter, first, "I"));
    struct instruction operands = {.x = emitter_rest(emitter, emitter->place) - 1};
    operands.y = type == 'Z' ? 1 : type == 'C' ? UINT16_MAX : -1;
    operands.a = opcode == BC_return ? 0 : emitter_register(emitter, first);
    /* Observers are shown the return of main, which therefore needs a root map. */
    if ((method->access & ACC_SYNCHRONIZED) || emitter->flow->decoded->uses_monitors || method->name == SYMBOL("main"))
        emit(emitter, OP_return_unlocking, SITE_SAFE, operands);
    else
        emit(emitter, opcode == BC_return ? OP_return_void : OP_return_value, SITE_PLAIN, operands);
}

static void translate_call(struct emitter *emitter, uint32_t first, uint32_t slots)
{
    uint16_t direct[CALL_DIRECT_ARGUMENTS] = {0};
    uint16_t *sources =
        slots > CALL_DIRECT_ARGUMENTS ? emitter_own(emitter, code_allocate(slots * sizeof *sources)) : direct;
    for (uint32_t i = 0; i < slots; i++)
        sources[i] = emitter->state->types[first + i] == SLOT_DEAD ? 0 : emitter_register(emitter, first + i);
    struct instruction head = {.a = sources[0], .b = sources[1], .c = sources[2], .d = sources[3]};
    if (sources != direct) {
        head.b = (uint16_t)slots;
        head.y = (int32_t)narrow_pointer(sources);
    }
    uint32_t index = emitter->code.count;
    emit(emitter, OP_unresolved, SITE_STOP, head);
    emit(emitter, OP_operands, SITE_PLAIN, head);
    emitter->sites.items[index].kept = (uint16_t)first;
    struct call *call = (struct call *)&emitter->code.items[index];
    *call = (struct call){.head = call->head,
                          .frame_slots = emitter_frame_slots(emitter),
                          .result = (uint16_t)first,
                          .rest = emitter_rest(emitter, emitter->place) - 1};
    emitter->operands[first] = (struct operand){.source = (uint16_t)first};
    emitter->result_of = index;
    emitter->result_of_call = true;
}

static void translate_field(struct emitter *emitter, uint32_t first, uint8_t opcode)
{
    bool has_object = opcode == BC_getfield || opcode == BC_putfield;
    struct instruction operands = {.b = has_object ? emitter_register(emitter, first) : 0};
    if (opcode == BC_getfield || opcode == BC_getstatic) {
        emit_result(emitter, OP_unresolved, SITE_STOP, first, operands);
    } else {
        operands.a = emitter_register(emitter, first + has_object);
        emit(emitter, OP_unresolved, SITE_STOP, operands);
    }
}

static void translate_element(struct emitter *emitter, uint32_t first, uint8_t opcode)
{
    static const char types[] = "IJFDLBCS"; /* from iaload to saload, and from iastore to sastore */
    struct instruction operands = inputs(emitter, first, "AI");
    if (opcode <= BC_saload) {
        emit_result(emitter, op_for_read(IN_element, types[opcode - BC_iaload]), SITE_STOP, first, operands);
        return;
    }
    operands.a = emitter_register(emitter, first + 2);
    operands.x = (int32_t)narrow_pointer(class_primitive_array('Z'));
    emit(emitter, op_for_write(IN_element, types[opcode - BC_iastore]), SITE_STOP, operands);
}

static void translate_ldc(struct emitter *emitter, uint16_t index)
{
    const struct classfile *file = emitter->flow->file;
    if (file->tags[index] >= CONSTANT_INTEGER && file->tags[index] <= CONSTANT_DOUBLE)
        push_constant(emitter, (union value){.bits = file->constants[index].bits});
    else
        emit_result(emitter, OP_unresolved, SITE_SAFE, emitter->state->top, (struct instruction){0});
}

static void translate_new_array(struct emitter *emitter, uint32_t first, const struct node *node)
{
    if (node->opcode == BC_multianewarray) {
        emitter_settle(emitter, first, emitter->state->top);
        emit_result(emitter, OP_unresolved, SITE_STOP, first,
                    (struct instruction){.b = (uint16_t)first, .c = (uint16_t)node->amount});
        return;
    }
    struct instruction operands = inputs(emitter, first, "I");
    enum op op = OP_unresolved;
    if (node->opcode == BC_newarray) {
        const struct class *class = class_primitive_array("ZCFDBSIJ"[(node->operand - 4) & 7]);
        operands.x = (int32_t)narrow_pointer(class);
        /* A policy must not be asked again for the sake of a shape. */
        op = !emitter->shape && heap_pretenures(emitter->method, node->offset, class) ? OP_new_old_array : OP_new_array;
    }
    emit_result(emitter, op, SITE_STOP, first, operands);
}

static void translate_object_operation(struct emitter *emitter, uint32_t first, const struct node *node)
{
    switch (node->opcode) {
    case BC_new:
        emit_result(emitter, OP_unresolved, SITE_STOP, first, (struct instruction){0});
        break;
    case BC_arraylength:
        emit_result(emitter, OP_array_length, SITE_SAFE, first, inputs(emitter, first, "A"));
        break;
    case BC_instanceof:
        emit_result(emitter, OP_unresolved_type_test, SITE_SAFE, first, inputs(emitter, first, "A"));
        break;
    case BC_checkcast: {
        /* Like instanceof it has a result, which goes to the spare register: the operand stays where it is. */
        struct instruction operands = inputs(emitter, first, "A");
        operands.a = (uint16_t)(emitter->flow->registers - 1);
        emit(emitter, OP_unresolved_type_test, SITE_SAFE, operands);
        break;
    }
    case BC_athrow:
        emit(emitter, OP_throw, SITE_STOP, inputs(emitter, first, "A"));
        break;
    case BC_monitorenter:
        emit(emitter, OP_monitor_enter, SITE_STOP, inputs(emitter, first, "A"));
        break;
    case BC_monitorexit:
        emit(emitter, OP_monitor_exit, SITE_STOP, inputs(emitter, first, "A"));
        break;
    default:
        translate_new_array(emitter, first, node);
    }
}

static union value small_constant(const struct node *node)
{
    uint8_t opcode = node->opcode;
    if (opcode == BC_aconst_null || opcode == BC_bipush)
        return int_value(node->operand);
    if (opcode >= BC_dconst_0)
        return double_value(opcode - BC_dconst_0);
    return opcode >= BC_fconst_0 ? float_value((float)(opcode - BC_fconst_0)) : long_value(opcode - BC_lconst_0);
}

static void translate_node(struct emitter *emitter, const struct node *node, struct stack_effect effect)
{
    uint8_t opcode = node->opcode;
    uint32_t first = emitter->state->top - effect.pops, local = (uint32_t)node->operand;
    if (opcode == BC_nop || opcode == BC_pop || opcode == BC_pop2)
        return;
    if (opcode <= BC_bipush) {
        push_constant(emitter, small_constant(node));
    } else if (opcode == BC_ldc) {
        translate_ldc(emitter, (uint16_t)node->operand);
    } else if (opcode <= BC_aload) {
        push(emitter, (struct operand){.source = (uint16_t)local});
    } else if (opcode >= BC_istore && opcode <= BC_astore) {
        emitter_store(emitter, local, effect.pops);
    } else if (opcode <= BC_sastore) {
        translate_element(emitter, first, opcode);
    } else if (opcode == BC_iinc) {
        emitter_release_local(emitter, local, first);
        emit(emitter, OP_iadd_k, SITE_PLAIN,
             (struct instruction){.a = (uint16_t)local, .b = (uint16_t)local, .x = node->amount});
    } else if (opcode <= BC_dcmpg) {
        translate_arithmetic(emitter, first, opcode);
    } else if (opcode == BC_goto) {
        translate_jump(emitter, place_of(emitter, (uint32_t)node->operand));
    } else if (node_is_branch(node)) {
        translate_branch(emitter, first, opcode);
    } else if (opcode == BC_jsr) {
        translate_jump(emitter, decoded_enter(emitter->flow->decoded, emitter->place));
    } else if (opcode == BC_ret) {
        translate_jump(emitter, flow_return_place(emitter->flow, emitter->state, node));
    } else if (node_is_switch(node)) {
        translate_switch(emitter, first, node);
    } else if (opcode <= BC_return) {
        translate_return(emitter, first, opcode);
    } else if (opcode <= BC_putfield) {
        translate_field(emitter, first, opcode);
    } else if (opcode <= BC_invokedynamic) {
        translate_call(emitter, first, effect.pops);
    } else {
        translate_object_operation(emitter, first, node);
    }
}

static bool tests_long_comparison(const struct node *node)
{
    return node->opcode == BC_lcmp && node[1].opcode >= BC_ifeq && node[1].opcode <= BC_ifle && !node[1].is_label;
}

/* Translates the node at emitter->place, and perhaps the next with it; leaves `place` at the last that it took. */
static void translate_step(struct emitter *emitter)
{
    const struct node *node = current_node(emitter);
    if (tests_long_comparison(node)) {
        uint32_t first = emitter->state->top - 4;
        emitter->place.node++;
        translate_comparison(emitter, node[1].opcode - BC_ifeq, first, first + 2, true);
        emitter->state->top = first;
    } else if (node->opcode >= BC_dup && node->opcode <= BC_swap) {
        emitter_shuffle(emitter, flow_shuffle(node->opcode));
        flow_step(emitter->flow, emitter->state, node);
    } else {
        struct stack_effect effect = flow_effect(emitter->flow, node);
        translate_node(emitter, node, effect);
        flow_apply(emitter->state, node, effect);
        if (descriptor_slots(effect.pushes) == 2)
            emitter->operands[emitter->state->top - 1] = (struct operand){.is_constant = true};
    }
}

static void translate_block(struct emitter *emitter, struct place label)
{
    emitter->place = label;
    emitter_start_label(emitter, label);
    for (;; emitter->place.node++) {
        translate_step(emitter);
        const struct node *node = current_node(emitter);
        if (!node_falls_through(node))
            return;
        if (node[1].is_label)
            break;
    }
    emitter_settle(emitter, emitter->flow->stack_start, emitter->state->top);
    struct place next = place_of(emitter, emitter->place.node + 1);
    if (next.context != label.context) {
        /* Falling out of a subroutine's copy takes a jump that the class file does not have. */
        emit_branch(emitter, OP_jump, (struct instruction){0}, next, 1);
        emitter->sites.items[emitter->sites.count - 1].stop_point = false;
    }
}

static void translate_prologue(struct emitter *emitter)
{
    const struct method *method = emitter->method;
    const struct shortcut *shortcut = shortcut_for(method);
    emitter_start_prologue(emitter);
    if (shortcut)
        emit(emitter, OP_shortcut, SITE_SAFE, (struct instruction){.x = (int32_t)narrow_pointer(shortcut)});
    if (method->access & ACC_SYNCHRONIZED)
        emit(emitter, OP_lock_method, SITE_SAFE, (struct instruction){0});
    if (!method->holder->super && method->name == SYMBOL("<init>"))
        emit(emitter, OP_register_finalizer, SITE_SAFE, (struct instruction){0});
}

/* NULL, or what is wrong with the code. */
static const char *translate_for(struct method *method, struct frame_shape *shape)
{
    struct decoded decoded;
    struct flow flow = {0};
    const char *problem = decode(&decoded, method->info);
    if (!problem)
        problem = flow_analyse(&flow, &decoded, method);
    if (!problem) {
        struct emitter emitter;
        emitter_begin(&emitter, method, &flow);
        emitter.shape = shape;
        translate_prologue(&emitter);
        for (uint32_t context = 0; context < flow.states.count; context++)
            for (uint32_t node = 0; node < decoded.count; node++)
                if (decoded.nodes[node].is_label && flow_state_at(&flow, (struct place){context, node}))
                    translate_block(&emitter, (struct place){context, node});
        emitter_finish(&emitter);
    }
    flow_free(&flow);
    decoded_free(&decoded);
    return problem;
}

struct frame_shape frame_shape_at(struct method *method, const struct instruction *at)
{
    struct frame_shape shape = {.instruction = (uint32_t)(at - method->translation->code)};
    translate_for(method, &shape);
    return shape;
}

bool translate(struct method *method)
{
    const char *problem = translate_for(method, NULL);
    if (problem)
        throw_new("java/lang/VerifyError", "(class: %s, method: %s signature: %s) %s", method->holder->name->text,
                  method->name->text, method->descriptor->text, problem);
    return !problem;
}
