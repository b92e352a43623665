/* The first pass of type inference: the bounds of instructions, their operands, and the exception table. */
#include "vm/classfile/verify/inference.h"

static bool begin_refusal(struct inference *f, const char *error_class)
{
    TRY(verification_refuse(f->v, error_class));
    text_printf(&f->v->error->message, "(class: %s, method: %s signature: %s) ", f->v->file->name->text,
                f->method->member.name->text, f->method->member.descriptor->text);
    return true;
}

bool inference_refuse(struct inference *f, const char *format, ...)
{
    TRY(begin_refusal(f, "java/lang/VerifyError"));
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&f->v->error->message, format, arguments);
    va_end(arguments);
    return false;
}

static bool refuse_format(struct inference *f, const char *message)
{
    if (begin_refusal(f, "java/lang/ClassFormatError"))
        text_printf(&f->v->error->message, "%s", message);
    return false;
}

/* Whether an instruction that has no length would have one if the code went on. The few bytes that this may read past
 * the code are the rest of the Code attribute. */
static bool is_cut_short(const struct method_info *method, uint32_t offset)
{
    uint8_t opcode = method->code[offset];
    uint32_t table = (offset + 4) & ~3U;
    uint32_t last_read = opcode == BC_wide           ? offset + 1
                         : opcode == BC_tableswitch  ? table + 8
                         : opcode == BC_lookupswitch ? table + 4
                                                     : offset;
    uint32_t longest = table + 8 + (opcode == BC_lookupswitch ? 8 * UINT16_MAX : 4 * UINT16_MAX + 8);
    return last_read < method->code_length && bytecode_length(method->code, longest, offset);
}

static bool make_nodes(struct inference *f)
{
    const struct method_info *method = f->method;
    for (uint32_t offset = 0, length = 0; offset < method->code_length; offset += length, f->node_count++) {
        length = bytecode_length(method->code, method->code_length, offset);
        if (length == 0 && is_cut_short(method, offset))
            return inference_refuse(f, "Code stops in the middle of instruction  starting at offset %u", offset);
        if (length == 0)
            return inference_refuse(f, "Illegal instruction found at offset %u", offset);
    }
    f->nodes = verification_allocate(f->v, f->node_count * sizeof *f->nodes);
    f->node_at = verification_allocate(f->v, (method->code_length + 1) * sizeof(struct flow_node *));
    struct flow_node *node = f->nodes;
    for (uint32_t offset = 0; offset < method->code_length; offset += node++->instruction.length) {
        node->offset = offset;
        node->instruction = decode_instruction(method->code, method->code_length, offset);
        f->node_at[offset] = node;
    }
    return true;
}

static bool check_target(struct inference *f, const struct flow_node *node, int32_t distance, const char *complaint)
{
    int64_t target = (int64_t)node->offset + distance;
    return (target >= 0 && target < f->method->code_length && f->node_at[target]) ||
           inference_refuse(f, "%s", complaint);
}

static bool check_switch(struct inference *f, const struct flow_node *node)
{
    if (!switch_padding_is_zero(f->method->code, node->offset))
        return inference_refuse(f, "Non zero padding bytes in switch");
    struct decoded_switch table = decode_switch(f->method->code, node->offset);
    if (!switch_is_sorted(&table))
        return inference_refuse(f, "Unsorted lookup switch");
    TRY(check_target(f, node, switch_distance(&table, table.case_count), "Illegal default target in switch"));
    for (uint32_t i = 0; i < table.case_count; i++)
        TRY(check_target(f, node, switch_distance(&table, i), "Illegal branch in tableswitch"));
    return true;
}

static bool check_constant(struct inference *f, uint16_t index, bool suitable)
{
    if (index == 0 || index >= f->v->file->constant_count)
        return inference_refuse(f, "Illegal constant pool index");
    return suitable || inference_refuse(f, "Illegal type in constant pool");
}

static bool require_constant(struct inference *f, uint16_t index, enum constant_tag tag)
{
    return check_constant(f, index, constant_tag_at(f->v->file, index) == tag);
}

static bool check_call(struct inference *f, struct flow_node *node, uint16_t index)
{
    struct verification *v = f->v;
    uint8_t opcode = node->instruction.opcode;
    TRY(require_constant(f, index, opcode == BC_invokeinterface ? CONSTANT_INTERFACE_METHOD : CONSTANT_METHOD));
    const struct symbol *name = constant_member_name(v->file, index);
    vtype holder = type_of_member_class(v, index);
    if (name == SYMBOL("<init>")) {
        if (opcode != BC_invokespecial)
            return inference_refuse(f, "Must call initializers using invokespecial");
    } else if (name->text[0] == '<') {
        return inference_refuse(f, "Illegal call to internal method");
    } else if (opcode == BC_invokespecial && holder != v->this_type &&
               !(verification_names_superclass(v, holder) &&
                 verification_extends(v, v->class, verification_load(v, holder)))) {
        return inference_refuse(f, "Illegal use of nonvirtual function call");
    }
    if (opcode != BC_invokeinterface)
        return opcode == BC_invokestatic || verification_find_protected(v, index, &node->restricted);
    const uint8_t *code = f->method->code + node->offset;
    if (code[3] != signature_of_member(v, index)->slot_count + 1)
        return inference_refuse(f, "Inconsistent args_size for invokeinterface");
    return !code[4] || inference_refuse(f, "Fourth operand byte of invokeinterface must be zero");
}

static bool check_class_user(struct inference *f, const struct flow_node *node, uint16_t index)
{
    TRY(require_constant(f, index, CONSTANT_CLASS));
    uint32_t dimensions = type_dimensions(type_of_class_constant(f->v, index));
    switch (node->instruction.opcode) {
    case BC_new:
        return dimensions == 0 || inference_refuse(f, "Illegal creation of multi-dimensional array");
    case BC_anewarray:
        return dimensions < 255 || inference_refuse(f, "Array with too many dimensions");
    case BC_multianewarray: {
        uint32_t given = f->method->code[node->offset + 3];
        return (given > 0 && given <= dimensions) || inference_refuse(f, "Illegal dimension argument");
    }
    default:
        return true;
    }
}

static bool check_operands(struct inference *f, struct flow_node *node)
{
    struct verification *v = f->v;
    uint8_t opcode = node->instruction.opcode;
    uint16_t index = (uint16_t)node->instruction.operand;
    switch (opcode) {
    case BC_ifeq ... BC_jsr:
    case BC_ifnull:
    case BC_ifnonnull:
        return check_target(f, node, node->instruction.operand, "Illegal target of jump or branch");
    case BC_tableswitch:
    case BC_lookupswitch:
        return check_switch(f, node);
    case BC_ldc:
    case BC_ldc2_w: {
        vtype type = type_of_loadable(v, index);
        bool too_new = constant_tag_at(v->file, index) == CONSTANT_CLASS && v->file->major_version < 49;
        return check_constant(f, index, type && !too_new && type_is_wide(type) == (opcode == BC_ldc2_w));
    }
    case BC_getstatic ... BC_putfield:
        return require_constant(f, index, CONSTANT_FIELD) &&
               (opcode < BC_getfield || verification_find_protected(v, index, &node->restricted));
    case BC_invokevirtual ... BC_invokeinterface:
        return check_call(f, node, index);
    case BC_invokedynamic:
        return inference_refuse(f, "invokedynamic bytecode is not supported in this class file version");
    case BC_new:
    case BC_anewarray:
    case BC_checkcast:
    case BC_instanceof:
    case BC_multianewarray:
        return check_class_user(f, node, index);
    case BC_newarray:
        return type_of_new_array(index) || inference_refuse(f, "Bad type passed to newarray");
    case BC_lload:
    case BC_dload:
    case BC_lstore:
    case BC_dstore:
        return index + 1 < f->method->max_locals || inference_refuse(f, "Illegal local variable number");
    default:
        return !(opcode_loads_local(opcode) || opcode_stores_local(opcode) || opcode == BC_iinc || opcode == BC_ret) ||
               index < f->method->max_locals || inference_refuse(f, "Illegal local variable number");
    }
}

static bool check_handler(struct inference *f, const struct handler_info *handler)
{
    if (f->method->max_stack < 1)
        return inference_refuse(f, "Stack size too large");
    if (!f->node_at[handler->start] || (handler->end < f->method->code_length && !f->node_at[handler->end]))
        return refuse_format(f, "Illegal exception table range");
    if (handler->handler == 0 || !f->node_at[handler->handler])
        return refuse_format(f, "Illegal exception table handler");
    return !handler->catch_type ||
           inference_is_assignable(f, type_of_class_constant(f->v, handler->catch_type), f->v->throwable) ||
           inference_refuse(f, "catch_type not a subclass of Throwable");
}

bool inference_prepare(struct inference *f)
{
    TRY(make_nodes(f));
    for (uint32_t i = 0; i < f->node_count; i++)
        TRY(check_operands(f, &f->nodes[i]) && verification_spend(f->v, 1));
    for (uint32_t i = f->method->handler_count; i-- > 0;)
        TRY(check_handler(f, &f->method->handlers[i]));
    return true;
}
