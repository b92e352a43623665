/* Operands of instructions, and the tables of switches. */
#include "vm/classfile/decoder.h"

#include <stddef.h>

struct decoded_bytecode decode_instruction(const uint8_t *code, uint32_t code_length, uint32_t offset)
{
    const uint8_t *at = code + offset;
    uint8_t opcode = *at;
    struct decoded_bytecode decoded = {.opcode = opcode, .length = bytecode_info[opcode].length};
    switch (opcode) {
    case BC_iload_0 ... BC_aload_3:
        decoded.opcode = BC_iload + (opcode - BC_iload_0) / 4;
        decoded.operand = (opcode - BC_iload_0) % 4;
        break;
    case BC_istore_0 ... BC_astore_3:
        decoded.opcode = BC_istore + (opcode - BC_istore_0) / 4;
        decoded.operand = (opcode - BC_istore_0) % 4;
        break;
    case BC_iload ... BC_aload:
    case BC_istore ... BC_astore:
    case BC_ldc:
    case BC_iinc:
    case BC_ret:
    case BC_newarray:
        decoded.operand = at[1];
        break;
    case BC_ldc_w:
        decoded.opcode = BC_ldc;
        decoded.operand = read_u2(at + 1);
        break;
    case BC_ldc2_w:
    case BC_getstatic ... BC_new:
    case BC_anewarray:
    case BC_checkcast:
    case BC_instanceof:
    case BC_multianewarray:
        decoded.operand = read_u2(at + 1);
        break;
    case BC_ifeq ... BC_jsr:
    case BC_ifnull:
    case BC_ifnonnull:
        decoded.operand = (int16_t)read_u2(at + 1);
        break;
    case BC_goto_w:
    case BC_jsr_w:
        decoded.opcode = opcode == BC_goto_w ? BC_goto : BC_jsr;
        decoded.operand = (int32_t)read_u4(at + 1);
        break;
    case BC_wide:
        decoded = (struct decoded_bytecode){at[1], true, at[1] == BC_iinc ? 6 : 4, read_u2(at + 2)};
        break;
    case BC_tableswitch:
    case BC_lookupswitch:
        decoded.length = (uint16_t)bytecode_length(code, code_length, offset);
        break;
    default:
        break;
    }
    return decoded;
}

struct stack_shuffle decode_shuffle(uint8_t opcode)
{
    static const struct stack_shuffle shuffles[] = {
        {1, 0, 0}, {2, 0, 0}, {1, 0, 2}, {1, 1, 2}, {1, 2, 2}, {2, 0, 2}, {2, 1, 2}, {2, 2, 2}, {1, 1, 1},
    };
    return shuffles[opcode - BC_pop];
}

static int32_t word_of(const struct decoded_switch *table, size_t index)
{
    return (int32_t)read_u4(table->words + 4 * index);
}

struct decoded_switch decode_switch(const uint8_t *code, uint32_t offset)
{
    struct decoded_switch table = {.words = code + ((offset + 4) & ~3U), .sparse = code[offset] == BC_lookupswitch};
    uint32_t second = (uint32_t)word_of(&table, 1);
    table.case_count = table.sparse ? second : (uint32_t)word_of(&table, 2) - second + 1;
    return table;
}

int32_t switch_distance(const struct decoded_switch *table, uint32_t index)
{
    return word_of(table, index == table->case_count ? 0 : 3 + index * (table->sparse ? 2 : 1));
}

bool switch_is_sorted(const struct decoded_switch *table)
{
    for (size_t i = 1; table->sparse && i < table->case_count; i++)
        if (word_of(table, 2 * i) >= word_of(table, 2 * i + 2))
            return false;
    return true;
}

bool switch_padding_is_zero(const uint8_t *code, uint32_t offset)
{
    for (uint32_t at = offset + 1; at % 4; at++)
        if (code[at])
            return false;
    return true;
}
