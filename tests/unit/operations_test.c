/* The operation that is chosen for some properties has those properties. */
#include "tests/unit/unit.h"

#include "vm/classfile/bytecode.h"
#include "vm/gc/heap.h"
#include "vm/interp/operations.h"
#include "vm/objects/object.h"

TEST(operations, arithmetic_has_the_types_of_its_bytecode)
{
    for (unsigned opcode = BC_iadd; opcode <= BC_dcmpg; opcode++) {
        if (opcode == BC_iinc)
            continue;
        const struct op_properties *op = &op_properties[op_for_arithmetic((uint8_t)opcode, false)];
        CU_ASSERT_EQUAL(op->type, bytecode_info[opcode].pops[0]);
        CU_ASSERT_FALSE(op->with_constant);
        if (op->kind == KIND_INTEGER) {
            const struct op_properties *twin = &op_properties[op_for_arithmetic((uint8_t)opcode, true)];
            CU_ASSERT(twin->with_constant && twin->type == op->type && twin->arithmetic == op->arithmetic);
        }
    }
}

TEST(operations, branches_and_calls_are_found_from_their_properties)
{
    for (enum op op = 0; op < OP_COUNT; op++) {
        const struct op_properties *row = &op_properties[op];
        if (row->kind == KIND_BRANCH)
            CU_ASSERT_EQUAL(op_for_branch(row->test, row->type == 'J', row->with_constant), op);
        if (row->kind == KIND_CALL)
            CU_ASSERT_EQUAL(op_for_call(row->dispatch, row->arity), op);
    }
    CU_ASSERT_EQUAL(op_for_call(BY_virtual, UINT8_MAX), OP_call_virtual_n);
}

static void check_access(enum op op, enum op_kind kind, enum op_location location, char type)
{
    const struct op_properties *row = &op_properties[op];
    bool of_reference = type == 'L' || type == '[';
    CU_ASSERT(row->kind == kind && row->location == location);
    CU_ASSERT_EQUAL(row->type == 'L', of_reference);
    CU_ASSERT(of_reference || value_bytes(row->type) == value_bytes(type));
}

TEST(operations, accesses_keep_their_width_and_tell_references_apart)
{
    for (enum op_location location = IN_field; location <= IN_element; location++)
        for (const char *type = "ZBCSIFJDL["; *type; type++) {
            check_access(op_for_read(location, *type), KIND_READ, location, *type);
            check_access(op_for_write(location, *type), KIND_WRITE, location, *type);
        }
}
