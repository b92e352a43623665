/* Emits a vector loop with AVX2. RAX is the index, and RCX where it ends. */
#include "vm/compiler/optimiser/emission.h"

#include "vm/compiler/optimiser/vectors.h"

#define PACKED(opcode) ((opcode) | X86_ESCAPED | X86_WORDS)
#define PACKED_38(opcode) ((opcode) | X86_ESCAPED_38 | X86_WORDS)

enum { VECTOR_LOAD_OPCODE = 0x10 | X86_ESCAPED, VECTOR_STORE_OPCODE = 0x11 | X86_ESCAPED, LOOP_ALIGNMENT = 32 };

/* Narrow lanes hold the low bits of ints, so they allow only what does not bring higher bits down. A shift has its
 * number where an enum unary has. */
uint32_t vector_opcode(const struct ir_node *node, uint32_t shift)
{
    static const uint32_t opcodes[][4] = {
        [ARITHMETIC_add] = {PACKED(0xfc), PACKED(0xfd), PACKED(0xfe), PACKED(0xd4)},
        [ARITHMETIC_sub] = {PACKED(0xf8), PACKED(0xf9), PACKED(0xfa), PACKED(0xfb)},
        [ARITHMETIC_mul] = {0, PACKED(0xd5), PACKED_38(0x40), 0},
        [ARITHMETIC_shl] = {0, PACKED(0x71) | 6 << 24, PACKED(0x72) | 6 << 24, PACKED(0x73) | 6 << 24},
        [ARITHMETIC_shr] = {0, 0, PACKED(0x72) | 4 << 24, 0},
        [ARITHMETIC_ushr] = {0, 0, PACKED(0x72) | 2 << 24, PACKED(0x73) | 2 << 24},
        [ARITHMETIC_and] = {PACKED(0xdb), PACKED(0xdb), PACKED(0xdb), PACKED(0xdb)},
        [ARITHMETIC_or] = {PACKED(0xeb), PACKED(0xeb), PACKED(0xeb), PACKED(0xeb)},
        [ARITHMETIC_xor] = {PACKED(0xef), PACKED(0xef), PACKED(0xef), PACKED(0xef)}};
    if (!size_of(node->type) == (shift == 3))
        return 0;
    if (node->kind == IR_floating)
        return shift < 2 ? 0 : x86_float_opcode(node->operation) | (shift == 3 ? X86_WORDS : 0);
    uint32_t opcode = opcodes[node->operation][shift];
    return opcode >> 24 && node->inputs[1]->kind != IR_constant ? 0 : opcode;
}

static void emit_step(const struct ir_node *node, const struct vector_step *step, uint32_t shift)
{
    static const uint32_t broadcasts[] = {PACKED_38(0x78), PACKED_38(0x79), PACKED_38(0x58), PACKED_38(0x59)};
    enum reg input = operand_of(node, step->input);
    switch (step->kind) {
    case VECTOR_BROADCAST:
        x86_vector(X86_TO_VECTOR | X86_WIDE | X86_HALF_VECTOR, step->result, 0, in_register(input));
        x86_vector(broadcasts[shift], step->result, 0, in_register(step->result));
        break;
    case VECTOR_LOAD:
    case VECTOR_STORE:
        x86_vector(step->kind == VECTOR_LOAD ? VECTOR_LOAD_OPCODE : VECTOR_STORE_OPCODE, step->result, 0,
                   at_index(input, RAX, shift, ARRAY_HEADER_BYTES));
        break;
    case VECTOR_COMPUTE:
        x86_vector(step->opcode, step->result, step->left, in_register(step->right));
        break;
    case VECTOR_SHIFT:
        x86_vector_shift(step->opcode, step->result, step->left, step->right);
    }
}

/* A store must not be within a vector's length of another stream, unless it is at the very same place. */
static void skip_if_streams_overlap(const struct ir_node *node, const struct vector_plan *plan, const void *skip)
{
    for (uint32_t i = 0; i < node->input_count; i++)
        for (uint32_t j = 0; j < i; j++) {
            uint32_t both = 1U << i | 1U << j;
            if ((plan->streams & both) != both || !(plan->stored_streams & both))
                continue;
            x86_move(RDX, operand_of(node, i));
            x86(X86_SUB | X86_WIDE, RDX, in_register(operand_of(node, j)));
            uint8_t *is_same = x86_jump(IF_EQUAL, NULL);
            x86_with_constant(X86_ADD | X86_WIDE, in_register(RDX), VECTOR_BYTES - 1);
            x86_with_constant(X86_CMP | X86_WIDE, in_register(RDX), 2 * VECTOR_BYTES - 1);
            x86_jump(IF_BELOW, skip);
            x86_aim_here(is_same);
        }
}

/* Leaves in RCX how many rounds to run, and charges their ticks. At least one tick must stay. */
static void count_rounds(const struct ir_node *node, const struct vector_plan *plan, const void *skip)
{
    int32_t lanes = VECTOR_BYTES >> plan->shift;
    x86(X86_LOAD_SIGNED_32, RCX, in_register(operand_of(node, 1)));
    x86(X86_LOAD_SIGNED_32, RDX, in_register(operand_of(node, 0)));
    x86(X86_SUB | X86_WIDE, RCX, in_register(RDX));
    x86(X86_LEA | X86_WIDE, RAX, at_offset(BUDGET, node->offset - 1));
    x86_multiply_by(X86_WIDE, RDX, in_register(RCX), plan->round_ticks);
    x86(X86_CMP | X86_WIDE, RDX, in_register(RAX));
    uint8_t *has_time = x86_jump(IF_NOT_GREATER, NULL);
    x86_load_constant(RCX, (uint64_t)plan->round_ticks);
    x86_extend_into_rdx(X86_WIDE);
    x86_unary(X86_DIVIDE | X86_WIDE, in_register(RCX));
    x86_move(RCX, RAX);
    x86_aim_here(has_time);
    x86_with_constant(X86_AND | X86_WIDE, in_register(RCX), -lanes);
    x86_jump(IF_NOT_GREATER, skip);
    x86_multiply_by(X86_WIDE, RDX, in_register(RCX), plan->round_ticks);
    x86(X86_SUB | X86_WIDE, BUDGET, in_register(RDX));
}

static void combine_lanes(const struct vector_plan *plan, struct place_operand total)
{
    uint32_t size = plan->shift == 3 ? X86_WIDE : 0;
    x86_vector(VECTOR_STORE_OPCODE, plan->total, 0, total);
    x86(X86_LOAD | size, RAX, total);
    for (int32_t offset = 1 << plan->shift; offset < VECTOR_BYTES; offset += 1 << plan->shift)
        x86(x86_integer_opcode(plan->total_operation) | size, RAX, at_offset(total.base, total.displacement + offset));
    x86(X86_STORE | X86_WIDE, RAX, total);
}

void emit_vector_loop(const struct ir_node *node, struct place_operand total)
{
    const struct vector_plan *plan = node->pointer;
    const struct vector_step *end = plan->steps + plan->step_count;
    x86_move(result_of(node), operand_of(node, 0));
    if (plan->has_total)
        x86_store_constant(X86_WIDE, total, 0);
    uint8_t *start = x86_jump(ALWAYS, NULL), *done = x86_jump(ALWAYS, NULL);
    x86_aim_here(start);
    skip_if_streams_overlap(node, plan, start);
    count_rounds(node, plan, start);
    x86(X86_LOAD_SIGNED_32, RAX, in_register(operand_of(node, 0)));
    x86(X86_ADD | X86_WIDE, RCX, in_register(RAX));
    if (plan->has_total)
        x86_vector(PACKED(0xef), plan->total, plan->total, in_register(plan->total));
    for (const struct vector_step *step = plan->steps; step < end; step++)
        if (step->kind == VECTOR_BROADCAST)
            emit_step(node, step, plan->shift);
    x86_align(LOOP_ALIGNMENT);
    const void *again = x86_cursor;
    for (const struct vector_step *step = plan->steps; step < end; step++)
        if (step->kind != VECTOR_BROADCAST)
            emit_step(node, step, plan->shift);
    x86_with_constant(X86_ADD | X86_WIDE, in_register(RAX), VECTOR_BYTES >> plan->shift);
    x86(X86_CMP | X86_WIDE, RAX, in_register(RCX));
    x86_jump(IF_LESS, again);
    x86(X86_LOAD, result_of(node), in_register(RAX));
    if (plan->has_total)
        combine_lanes(plan, total);
    x86_clear_upper_halves();
    x86_aim_here(done);
}
