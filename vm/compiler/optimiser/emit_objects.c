/* Emits accesses, allocation and the tests of objects, from the sequences that both tiers have. */
#include "vm/compiler/optimiser/emission.h"

#include "vm/classes/layout.h"
#include "vm/compiler/sequences.h"

/* May use RAX. */
static struct place_operand locate(const struct ir_node *node, bool has_index)
{
    if (!has_index)
        return in_object(operand_of(node, 0), node->number);
    return sequence_element(operand_of(node, 0), operand_of(node, 1), layout_type_shift(node->type));
}

static void load(const struct ir_node *node, struct place_operand place)
{
    if (node->type == 'L')
        sequence_reference_load(result_of(node), place);
    else
        x86(node->is_vector ? X86_TO_VECTOR | size_of(node->type) : x86_load_opcode(node->type), result_of(node),
            place);
}

static void store(const struct ir_node *node, enum reg holder, struct place_operand place)
{
    static const uint32_t sizes[] = {X86_BYTES, X86_WORDS, 0, X86_WIDE};
    uint32_t value = node->input_count - 1U;
    if (node->type == 'L')
        sequence_reference_store(holder, place, operand_of(node, value));
    else if (is_immediate(node, value))
        x86_store_constant(sizes[layout_type_shift(node->type)], place, immediate_of(node, value));
    else
        x86(node->operands[value] >= FIRST_VECTOR ? X86_FROM_VECTOR | size_of(node->type)
                                                  : x86_store_opcode(node->type),
            operand_of(node, value), place);
}

static void check_bounds(const struct ir_node *node)
{
    struct place_operand length = length_of(operand_of(node, 0));
    if (is_immediate(node, 1))
        x86_with_constant(X86_CMP, length, immediate_of(node, 1));
    else
        x86(X86_CMP, operand_of(node, 1), length);
    emit_exit_if(node, is_immediate(node, 1) ? IF_NOT_ABOVE : IF_NOT_BELOW);
}

static void test_type(const struct ir_node *node)
{
    enum reg object = operand_of(node, 0);
    uint8_t *is_null = NULL;
    if (node->kind == IR_is_instance)
        x86_load_constant(RAX, 0);
    if (node->operation) {
        x86(X86_TEST, object, in_register(object));
        is_null = x86_jump(IF_EQUAL, NULL);
    }
    sequence_class_test(object, node->pointer);
    if (node->kind == IR_is_instance)
        x86(X86_SET_IF + IF_EQUAL, RAX, in_register(RAX));
    else
        emit_exit_if(node, IF_NOT_EQUAL);
    if (is_null)
        x86_aim_here(is_null);
    if (node->kind == IR_is_instance)
        x86(X86_LOAD_UNSIGNED_8, result_of(node), in_register(RAX));
}

static void check_object(const struct ir_node *node)
{
    enum reg object = operand_of(node, 0);
    int32_t expected = (int32_t)narrow_pointer(node->pointer);
    if (node->kind == IR_check_class) {
        x86_with_constant(X86_CMP, class_word(object), expected);
    } else if (node->kind == IR_check_method) {
        x86(X86_LOAD, RAX, class_word(object));
        x86_with_constant(X86_CMP, vtable_entry(RAX, (uint32_t)node->number), expected);
    } else {
        sequence_store_test(object, operand_of(node, 1));
    }
    emit_exit_if(node, IF_NOT_EQUAL);
}

static void allocate(const struct ir_node *node)
{
    bool is_fixed = !node->input_count || is_immediate(node, 0);
    sequence_allocation(result_of(node), node->pointer, is_fixed ? NO_REGISTER : operand_of(node, 0),
                        node->input_count && is_fixed ? immediate_of(node, 0) : 0,
                        exit_code((struct exit *)node->exit));
}

static void access_unsafely(const struct ir_node *node)
{
    struct place_operand place = at_offset(operand_of(node, 0), 0);
    if (node->kind == IR_unsafe_place) {
        sequence_unsafe_place(operand_of(node, 0), operand_of(node, 1), node->type, node->operation,
                              exit_code((struct exit *)node->exit));
        x86_move(result_of(node), RAX);
    } else if (node->kind == IR_unsafe_load) {
        load(node, place);
    } else if (node->kind == IR_unsafe_store) {
        store(node, operand_of(node, 1), place);
    } else {
        sequence_swap(result_of(node), node->type, operand_of(node, 1), place, operand_of(node, 2),
                      operand_of(node, 3));
    }
}

void emit_object_operation(const struct ir_node *node)
{
    enum reg first = operand_of(node, 0), result = result_of(node);
    switch (node->kind) {
    case IR_length:
        x86(X86_LOAD, result, length_of(first));
        break;
    case IR_class_of:
        x86(X86_LOAD, result, class_word(first));
        break;
    case IR_metadata:
        x86(x86_load_opcode(node->type), result, at_offset(first, node->number));
        break;
    case IR_running_thread:
        sequence_running_thread(result);
        break;
    case IR_look_up:
        emit_fetch(RAX, node, 0);
        emit_fetch(RDX, node, 1);
        x86_call(stub_address(STUB_LOOK_UP));
        x86(X86_LOAD, result, in_register(RAX));
        break;
    case IR_load:
        load(node, locate(node, node->input_count == 2));
        break;
    case IR_store:
        store(node, first, locate(node, node->input_count == 3));
        break;
    case IR_allocate:
        allocate(node);
        break;
    case IR_check_bounds:
        check_bounds(node);
        break;
    case IR_is_instance:
    case IR_check_cast:
        test_type(node);
        break;
    case IR_check_class:
    case IR_check_method:
    case IR_check_store:
        check_object(node);
        break;
    default:
        access_unsafely(node);
    }
}
