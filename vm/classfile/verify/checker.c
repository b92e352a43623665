/* Walks a method's instructions, and checks those that name no constant. */
#include "vm/classfile/verify/checker.h"

#include <string.h>

static bool is_reference_assignable(struct verification *v, vtype from, vtype to, bool for_protected)
{
    for (; type_is_array(to); from -= ONE_DIMENSION, to -= ONE_DIMENSION)
        if (!type_is_array(from))
            return false;
    if (!type_is_class(to) || !type_is_reference(from))
        return false;
    if (to == v->object)
        return true;
    struct class *target = verification_load(v, to);
    if (!target)
        return false;
    /* Any object may stand for an interface: it is checked when a method is called on it. */
    if (verification_is_interface(v, target) && !(for_protected && from == v->object))
        return !type_is_array(from) || to == v->cloneable || to == v->serializable;
    return !type_is_array(from) && verification_extends(v, verification_load(v, from), target);
}

bool checker_is_assignable(struct checker *c, vtype from, vtype to, bool for_protected)
{
    if (from == to || to == TYPE_TOP)
        return true;
    if (type_is_reference(to))
        return from == TYPE_NULL || is_reference_assignable(c->v, from, to, for_protected);
    switch (to) {
    case TYPE_ANY_REFERENCE:
        return type_is_reference(from) || type_is_uninitialised(from);
    case TYPE_ANY_CATEGORY_1:
        return from != TYPE_TOP && !type_is_wide(from) && !type_is_second_half(from);
    case TYPE_ANY_CATEGORY_2:
        return type_is_wide(from);
    default:
        return from == type_on_stack(to);
    }
}

bool checker_pop(struct checker *c, vtype expected)
{
    struct type_frame *frame = &c->frame;
    if (frame->stack_size == 0)
        return checker_refuse(c, (struct fault){FAULT_UNDERFLOW, frame->offset, .frame = frame},
                              "Operand stack underflow");
    vtype found = frame->stack[--frame->stack_size];
    return found == expected || checker_is_assignable(c, found, expected, false) ||
           checker_refuse_type(c, checker_popped(c), typed_by_rule(expected), "Bad type on operand stack");
}

bool checker_pop_value(struct checker *c, vtype expected)
{
    return (!type_is_wide(expected) || checker_pop(c, expected + 1)) && checker_pop(c, expected);
}

static bool has_room(struct checker *c, const struct type_frame *frame, uint32_t slots)
{
    return frame->stack_size + slots <= c->method->max_stack ||
           checker_refuse(c, (struct fault){FAULT_OVERFLOW, frame->offset, .frame = frame}, "Operand stack overflow");
}

bool checker_push_value(struct checker *c, vtype type)
{
    struct type_frame *frame = &c->frame;
    TRY(has_room(c, frame, type_is_wide(type) ? 2 : 1));
    frame->stack[frame->stack_size++] = type;
    if (type_is_wide(type))
        frame->stack[frame->stack_size++] = type + 1;
    return true;
}

/* Returns the first slot that does not suit the map, or `count`. */
static uint32_t first_mismatch(struct checker *c, const vtype *slots, const vtype *declared, uint32_t count)
{
    uint32_t i = 0;
    while (i < count && (slots[i] == declared[i] || checker_is_assignable(c, slots[i], declared[i], false)))
        i++;
    return i;
}

static bool suits_map(struct checker *c, const struct type_frame *frame, const struct type_frame *map,
                      const char *complaint, bool with_offset)
{
    TRY(verification_spend(c->v, 1 + map->local_count + map->stack_size));
    struct fault fault = {FAULT_TYPE, map->offset, .frame = frame, .map = map};
    uint32_t i = 0;
    if (frame->stack_size != map->stack_size) {
        fault.kind = FAULT_STACK_SIZE;
        fault.offset = frame->offset;
    } else if ((i = first_mismatch(c, frame->locals, map->locals, map->local_count)) < map->local_count) {
        fault.found = (struct typed){FROM_LOCAL, i, frame->locals[i]};
        fault.expected = (struct typed){FROM_MAP_LOCAL, i, map->locals[i]};
    } else if ((i = first_mismatch(c, frame->stack, map->stack, map->stack_size)) < map->stack_size) {
        fault.found = (struct typed){FROM_STACK, i, frame->stack[i]};
        fault.expected = (struct typed){FROM_MAP_STACK, i, map->stack[i]};
    } else if (frame->this_uninitialised && !map->this_uninitialised) {
        fault.kind = FAULT_FLAGS;
    } else {
        return true;
    }
    return with_offset ? checker_refuse(c, fault, "%s %u", complaint, map->offset)
                       : checker_refuse(c, fault, "%s", complaint);
}

static bool suits_target(struct checker *c, const struct type_frame *frame, int32_t target, const char *complaint)
{
    for (uint32_t low = 0, high = c->map_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (c->maps[middle].offset == (uint32_t)target)
            return suits_map(c, frame, &c->maps[middle], complaint, true);
        if (c->maps[middle].offset < (uint32_t)target)
            low = middle + 1;
        else
            high = middle;
    }
    return checker_refuse(c, (struct fault){FAULT_NO_MAP, .offset = frame->offset},
                          "Expecting a stackmap frame at branch target %d", target);
}

static bool check_jump(struct checker *c, int32_t distance)
{
    if (distance < -UINT16_MAX || distance > UINT16_MAX)
        return checker_refuse(c, (struct fault){FAULT_BAD_MAP, .frame = &c->frame},
                              "Illegal target of jump or branch (bci %u + offset %d)", c->frame.offset, distance);
    return suits_target(c, &c->frame, (int32_t)c->frame.offset + distance,
                        "Inconsistent stackmap frames at branch target");
}

static vtype caught_type(struct checker *c, const struct handler_info *handler)
{
    return handler->catch_type ? type_of_class_constant(c->v, handler->catch_type) : c->v->throwable;
}

bool checker_check_handlers(struct checker *c, bool this_uninitialised)
{
    TRY(verification_spend(c->v, c->method->handler_count));
    for (uint32_t i = 0; i < c->method->handler_count; i++) {
        const struct handler_info *handler = &c->method->handlers[i];
        if (c->frame.offset < handler->start || c->frame.offset >= handler->end)
            continue;
        vtype caught = caught_type(c, handler);
        struct type_frame entry = {c->frame.offset,    c->frame.local_count, 0,
                                   this_uninitialised, c->frame.locals,      &caught};
        TRY(has_room(c, &entry, 1));
        entry.stack_size = 1;
        TRY(suits_target(c, &entry, handler->handler, "Stack map does not match the one at exception handler"));
    }
    return true;
}

static vtype type_of_letter(char letter)
{
    return letter == 'A' ? TYPE_ANY_REFERENCE : (vtype)letter;
}

static bool refuse_local_index(struct checker *c, uint32_t index, const char *message)
{
    return checker_refuse(c, (struct fault){FAULT_LOCAL, c->frame.offset, .found.index = index}, "%s", message);
}

static bool read_local(struct checker *c, uint32_t index, vtype expected)
{
    bool wide = type_is_wide(expected);
    if (wide ? index + 1 >= c->frame.local_count : index >= c->method->max_locals)
        return refuse_local_index(c, index,
                                  wide ? "get long/double overflows locals" : "Local variable table overflow");
    for (uint32_t half = 0; half <= wide; half++) {
        struct typed found = {FROM_LOCAL, index + half, c->frame.locals[index + half]};
        if (!checker_is_assignable(c, found.type, expected + half, false))
            return checker_refuse_type(c, found, typed_by_rule(expected + half), "Bad local variable type");
    }
    return true;
}

static bool write_local(struct checker *c, uint32_t index, vtype type)
{
    uint32_t last = index + type_is_wide(type);
    if (last >= c->method->max_locals)
        return refuse_local_index(c, index, "Local variable table overflow");
    vtype *locals = c->frame.locals;
    if (type_is_wide(locals[last]))
        locals[last + 1] = TYPE_TOP;
    if (type_is_second_half(locals[index]))
        locals[index - 1] = TYPE_TOP;
    c->handlers_due |= locals[index] != type;
    locals[last] = type + 1;
    locals[index] = type;
    if (last >= c->frame.local_count)
        c->frame.local_count = last + 1;
    return true;
}

/* If both halves of a long or a double are wrong, HotSpot's message is about the lower one, except at a return. */
static bool pop_operand(struct checker *c, vtype expected)
{
    struct type_frame *frame = &c->frame;
    uint32_t size = frame->stack_size;
    if (!type_is_wide(expected) || size == 0 || (size > 1 && frame->stack[size - 2] == expected))
        return checker_pop_value(c, expected);
    frame->stack_size--;
    return checker_pop(c, expected);
}

/* Pops what the table of bytecodes lists. */
static bool pop_operands(struct checker *c, uint8_t opcode)
{
    const char *pops = bytecode_info[opcode].pops;
    bool is_return = opcode == BC_lreturn || opcode == BC_dreturn;
    for (size_t i = !pops[0] ? 0 : !pops[1] ? 1 : !pops[2] ? 2 : 3; i-- > 0;)
        TRY((is_return ? checker_pop_value : pop_operand)(c, type_of_letter(pops[i])));
    return true;
}

static bool refuse_operand(struct checker *c, uint8_t opcode, struct typed expected)
{
    return checker_refuse_type(c, checker_popped(c), expected, "Bad type on operand stack in %s",
                               bytecode_info[opcode].name);
}

static bool check_array_access(struct checker *c, uint8_t opcode)
{
    if (opcode == BC_aastore)
        TRY(checker_pop(c, c->v->object));
    TRY(pop_operands(c, opcode == BC_aastore ? BC_aaload : opcode));
    vtype array = checker_popped(c).type;
    char element = opcode_array_element(opcode);
    if (!type_is_array_of(array, element))
        return refuse_operand(c, opcode,
                              element == 'B'   ? (struct typed){0}
                              : element == 'L' ? typed_by_rule(TYPE_ANY_REFERENCE)
                                               : typed_by_rule(ONE_DIMENSION + (vtype)element));
    if (opcode >= BC_iastore)
        return true;
    return checker_push_value(c, element != 'L'       ? type_on_stack((vtype)element)
                                 : array == TYPE_NULL ? TYPE_NULL
                                                      : array - ONE_DIMENSION);
}

/* Pops slots that must not be part of a value, and copies them to `group`. */
static bool pop_group(struct checker *c, uint8_t opcode, uint32_t slots, vtype *group)
{
    vtype deepest = TYPE_ANY_CATEGORY_1;
    if (slots == 2) {
        TRY(checker_pop(c, TYPE_TOP));
        group[1] = checker_popped(c).type;
        if (type_is_second_half(group[1]))
            deepest = TYPE_ANY_CATEGORY_2;
        else if (!checker_is_assignable(c, group[1], TYPE_ANY_CATEGORY_1, false))
            return refuse_operand(c, opcode, (struct typed){0});
    }
    if (slots > 0) {
        TRY(checker_pop(c, deepest));
        group[0] = checker_popped(c).type;
    }
    return true;
}

static bool push_group(struct checker *c, uint32_t slots, const vtype *group)
{
    for (uint32_t i = 0; i < slots; i++) {
        TRY(has_room(c, &c->frame, 1));
        c->frame.stack[c->frame.stack_size++] = group[i];
    }
    return true;
}

static bool check_shuffle(struct checker *c, uint8_t opcode)
{
    struct stack_shuffle shuffle = decode_shuffle(opcode);
    vtype top[2] = {0}, under[2] = {0};
    return pop_group(c, opcode, shuffle.top, top) && pop_group(c, opcode, shuffle.under, under) &&
           (shuffle.copies < 1 || push_group(c, shuffle.top, top)) && push_group(c, shuffle.under, under) &&
           (shuffle.copies < 2 || push_group(c, shuffle.top, top));
}

static bool check_switch(struct checker *c)
{
    if (c->v->file->major_version < 51 && !switch_padding_is_zero(c->method->code, c->frame.offset))
        return checker_refuse_code(c, "Nonzero padding byte in lookupswitch or tableswitch");
    TRY(checker_pop(c, TYPE_INT));
    struct decoded_switch table = decode_switch(c->method->code, c->frame.offset);
    if (!switch_is_sorted(&table))
        return checker_refuse_code(c, "Bad lookupswitch instruction");
    TRY(check_jump(c, switch_distance(&table, table.case_count)));
    for (uint32_t i = 0; i < table.case_count; i++)
        TRY(check_jump(c, switch_distance(&table, i)));
    return true;
}

static bool check_return(struct checker *c, uint8_t opcode)
{
    if (opcode == BC_return) {
        if (c->result != TYPE_VOID)
            return checker_refuse_code(c, "Method expects a return value");
        return !c->frame.this_uninitialised || c->method->member.name != SYMBOL("<init>") ||
               checker_refuse_code(c, "Constructor must call super() or this() before return");
    }
    TRY(pop_operands(c, opcode));
    if (c->result == TYPE_VOID)
        return checker_refuse_type(c, checker_popped(c), ((struct typed){FROM_SIGNATURE, 0, TYPE_TOP}),
                                   "Method does not expect a return value");
    return checker_is_assignable(c, checker_popped(c).type, c->result, false) ||
           checker_refuse_type(c, checker_popped(c), ((struct typed){FROM_SIGNATURE, 0, c->result}), "Bad return type");
}

static bool check_instruction(struct checker *c, struct decoded_bytecode instruction)
{
    uint8_t opcode = instruction.opcode;
    const struct bytecode_info *info = &bytecode_info[opcode];
    uint32_t local = (uint32_t)instruction.operand;
    switch (opcode) {
    case BC_aconst_null:
        return checker_push_value(c, TYPE_NULL);
    case BC_iload ... BC_aload:
        return read_local(c, local, type_of_letter(info->pushes[0])) && checker_push_value(c, c->frame.locals[local]);
    case BC_istore ... BC_astore:
        return pop_operands(c, opcode) && write_local(c, local, checker_popped(c).type);
    case BC_iinc:
        return read_local(c, local, TYPE_INT);
    case BC_iaload ... BC_saload:
    case BC_iastore ... BC_sastore:
        return check_array_access(c, opcode);
    case BC_pop ... BC_swap:
        return check_shuffle(c, opcode);
    case BC_ifeq ... BC_goto:
    case BC_ifnull:
    case BC_ifnonnull:
        return pop_operands(c, opcode) && check_jump(c, instruction.operand);
    case BC_tableswitch:
    case BC_lookupswitch:
        return check_switch(c);
    case BC_ireturn ... BC_return:
        return check_return(c, opcode);
    case BC_athrow:
        return checker_pop(c, c->v->throwable);
    case BC_newarray:
        if (!type_of_new_array(instruction.operand))
            return checker_refuse_code(c, "Illegal newarray instruction");
        return checker_pop(c, TYPE_INT) && checker_push_value(c, type_of_new_array(instruction.operand));
    case BC_arraylength:
        TRY(pop_operands(c, opcode));
        if (checker_popped(c).type != TYPE_NULL && !type_is_array(checker_popped(c).type))
            return refuse_operand(c, opcode, (struct typed){0});
        return checker_push_value(c, TYPE_INT);
    case BC_ldc:
    case BC_ldc2_w:
    case BC_getstatic ... BC_new:
    case BC_anewarray:
    case BC_checkcast:
    case BC_instanceof:
    case BC_multianewarray:
        return checker_check_constant_user(c, instruction);
    case BC_jsr:
    case BC_ret:
        return instruction.wide ? checker_refuse_code(c, "Bad wide instruction")
                                : checker_refuse_code(c, "Bad instruction: %02x", c->method->code[c->frame.offset]);
    default:
        return pop_operands(c, opcode) && (!info->pushes[0] || checker_push_value(c, (vtype)info->pushes[0]));
    }
}

static bool mark_instructions(struct checker *c)
{
    const struct method_info *method = c->method;
    c->marks = verification_allocate(c->v, method->code_length + 1);
    for (uint32_t offset = 0, length = 0; offset < method->code_length; offset += length) {
        length = bytecode_length(method->code, method->code_length, offset);
        if (length == 0)
            return checker_refuse(c, (struct fault){.offset = offset}, "Bad instruction");
        c->marks[offset] = method->code[offset] == BC_new ? AT_INSTRUCTION | AT_NEW : AT_INSTRUCTION;
    }
    c->marks[method->code_length] = AT_INSTRUCTION;
    return true;
}

static bool check_handler_table(struct checker *c)
{
    for (uint32_t i = 0; i < c->method->handler_count; i++) {
        const struct handler_info *handler = &c->method->handlers[i];
        if (!c->marks[handler->start])
            return checker_refuse_format(c, "Illegal exception table start_pc %d", handler->start);
        if (!c->marks[handler->end])
            return checker_refuse_format(c, "Illegal exception table end_pc %d", handler->end);
        if (!c->marks[handler->handler])
            return checker_refuse_format(c, "Illegal exception table handler_pc %d", handler->handler);
        c->marks[handler->start] |= AT_TRY;
        struct typed caught = {FROM_CONSTANT, handler->catch_type, caught_type(c, handler)};
        if (!checker_is_assignable(c, caught.type, c->v->throwable, false))
            return checker_refuse(
                c, (struct fault){FAULT_TYPE, handler->handler, caught, .expected = typed_by_rule(c->v->throwable)},
                "Catch type is not a subclass of Throwable in exception handler %d", handler->handler);
    }
    return true;
}

static bool check_local_variable_table(struct checker *c)
{
    struct code_table table = code_table_open(c->v->file, c->method, SYMBOL("LocalVariableTable"));
    for (const uint8_t *entry; (entry = code_table_next(&table));) {
        uint32_t start = read_u2(entry), length = read_u2(entry + 2);
        if (start >= c->method->code_length || !c->marks[start])
            return checker_refuse_format(c, "Illegal local variable table start_pc %u", start);
        if (start + length > c->method->code_length || !c->marks[start + length])
            return checker_refuse_format(c, "Illegal local variable table length %u", length);
    }
    return true;
}

static bool enter_map(struct checker *c, const struct type_frame *map, bool reached_from_above)
{
    struct type_frame *frame = &c->frame;
    TRY(!reached_from_above || suits_map(c, frame, map, "Instruction type does not match stack map", false));
    TRY(verification_spend(c->v, frame->local_count + map->local_count + map->stack_size));
    memset(frame->locals, 0, frame->local_count * sizeof(vtype));
    memcpy(frame->locals, map->locals, map->local_count * sizeof(vtype));
    memcpy(frame->stack, map->stack, map->stack_size * sizeof(vtype));
    frame->local_count = map->local_count;
    frame->stack_size = c->stack_before = map->stack_size;
    frame->this_uninitialised = map->this_uninitialised;
    c->handlers_due = true;
    return true;
}

/* A handler sees the locals as they were before a store, and so is checked before it. It is checked again only when
 * they have changed. */
static bool check_covered_instruction(struct checker *c, struct decoded_bytecode instruction)
{
    bool due = c->handlers_due || (c->marks[c->frame.offset] & AT_TRY);
    bool early = opcode_stores_local(instruction.opcode);
    c->handlers_due = false;
    return (!due || !early || checker_check_handlers(c, c->frame.this_uninitialised)) &&
           check_instruction(c, instruction) &&
           (!due || early || checker_check_handlers(c, c->frame.this_uninitialised));
}

static bool check_code(struct checker *c)
{
    const struct method_info *method = c->method;
    const struct type_frame *map = c->maps, *maps_end = c->maps + c->map_count;
    bool reached_from_above = true;
    for (uint32_t offset = 0; offset < method->code_length;) {
        struct decoded_bytecode instruction = decode_instruction(method->code, method->code_length, offset);
        c->frame.offset = offset;
        c->stack_before = c->frame.stack_size;
        if (map < maps_end && map->offset == offset)
            TRY(enter_map(c, map++, reached_from_above));
        else if (!reached_from_above)
            return checker_refuse(c, (struct fault){map < maps_end ? FAULT_NO_MAP : FAULT_CODE, .offset = offset},
                                  "Expecting a stack map frame");
        TRY(method->handler_count ? check_covered_instruction(c, instruction) : check_instruction(c, instruction));
        reached_from_above = opcode_falls_through(instruction.opcode);
        offset += instruction.length;
    }
    return !reached_from_above ||
           checker_refuse(c, (struct fault){.offset = method->code_length}, "Control flow falls through code end");
}

bool verify_by_stack_maps(struct verification *v)
{
    struct checker checker = {.v = v, .method = v->method};
    struct type_frame *frame = &checker.frame;
    frame->locals = verification_allocate(v, v->method->max_locals * sizeof(vtype));
    frame->stack = verification_allocate(v, v->method->max_stack * sizeof(vtype));
    frame->local_count = verification_entry_locals(v, frame->locals, &checker.result);
    frame->this_uninitialised = frame->local_count > 0 && frame->locals[0] == TYPE_UNINITIALISED_THIS;
    return verification_spend(v, 0) && mark_instructions(&checker) && check_handler_table(&checker) &&
           check_local_variable_table(&checker) && stack_map_read(&checker) && check_code(&checker);
}
