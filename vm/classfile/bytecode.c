/* The table of bytecodes, and the lengths of those that vary. */
#include "vm/classfile/bytecode.h"

#define BYTECODE_ROW(name, length, pops, pushes) {#name, length, pops, pushes},
const struct bytecode_info bytecode_info[BYTECODE_COUNT] = {BYTECODES(BYTECODE_ROW)};

static int64_t wide_length(uint8_t widened)
{
    if (widened == BC_iinc)
        return 6;
    int loads = widened >= BC_iload && widened <= BC_aload, stores = widened >= BC_istore && widened <= BC_astore;
    return loads || stores || widened == BC_ret ? 4 : 0;
}

static int64_t switch_length(const uint8_t *code, uint32_t code_length, uint32_t offset)
{
    uint32_t table = (offset + 4) & ~3U;
    if (code[offset] == BC_lookupswitch) {
        if (table + 8 > code_length)
            return 0;
        int64_t pairs = (int32_t)read_u4(code + table + 4);
        return pairs < 0 ? 0 : table - offset + 8 + pairs * 8;
    }
    if (table + 12 > code_length)
        return 0;
    int64_t cases = (int64_t)(int32_t)read_u4(code + table + 8) - (int32_t)read_u4(code + table + 4) + 1;
    return cases < 1 ? 0 : table - offset + 12 + cases * 4;
}

uint32_t bytecode_length(const uint8_t *code, uint32_t code_length, uint32_t offset)
{
    if (offset >= code_length || code[offset] >= BYTECODE_COUNT)
        return 0;
    int64_t length = bytecode_info[code[offset]].length;
    if (code[offset] == BC_wide)
        length = offset + 1 < code_length ? wide_length(code[offset + 1]) : 0;
    else if (length == 0)
        length = switch_length(code, code_length, offset);
    return offset + length <= code_length ? (uint32_t)length : 0;
}
