/* Follows the operand stack from a method's start to find the instruction that pushed each slot, and writes the
 * expression behind the null. The walk is no fixed point: it stops where HotSpot's does, since the words must agree. */
#include "vm/classfile/null_message.h"

#include "vm/arena/pool.h"
#include "vm/classfile/decoder.h"
#include "vm/classfile/descriptor.h"
#include "vm/classfile/source_names.h"

#include <string.h>

enum {
    UNKNOWN_ORIGIN = UINT16_MAX,
    MAX_DETAIL = 5,        /* fields and arrays in a row */
    MAX_NESTING = 64,      /* of indexes in indexes */
    MAX_SLOTS = 1000000,   /* kept for all instructions together */
    MAX_STEPS = 100000000, /* instructions and slots visited */
    MAX_MESSAGE = 1 << 20,
};

struct origins {
    uint64_t written; /* a bit for each of the first locals that may no longer hold its argument */
    uint32_t size;
    uint16_t slots[]; /* the offset of the instruction that pushed each */
};

struct null_source_tracer {
    const struct classfile *file;
    const struct method_info *method;
    struct origins **before; /* by offset; NULL until it is reached */
    struct origins *now;
    size_t slots_kept, steps;
    bool reached_more;
    struct text *out;
};

static size_t origins_bytes(uint32_t size)
{
    return sizeof(struct origins) + size * sizeof(uint16_t);
}

static struct decoded_bytecode instruction_at(const struct null_source_tracer *t, uint32_t offset)
{
    return decode_instruction(t->method->code, t->method->code_length, offset);
}

/* What is known at `offset` also flows back into `now`, and so on to the instruction's later successors. */
static void flow_to(struct null_source_tracer *t, uint32_t offset)
{
    struct origins *known = t->before[offset], *now = t->now;
    t->steps += now->size;
    if (!known) {
        t->before[offset] = meta_copy(now, origins_bytes(now->size));
        t->slots_kept += now->size;
        t->reached_more = true;
        return;
    }
    known->written = now->written |= known->written;
    for (uint32_t i = 0; i < now->size && i < known->size; i++)
        if (known->slots[i] != now->slots[i])
            known->slots[i] = now->slots[i] = UNKNOWN_ORIGIN;
}

static uint32_t slots_of_letters(const char *letters)
{
    uint32_t slots = 0;
    for (; *letters; letters++)
        slots += descriptor_slots(*letters);
    return slots;
}

struct effect {
    uint32_t popped, pushed;
};

static struct effect effect_of(const struct null_source_tracer *t, uint32_t offset, struct decoded_bytecode instruction)
{
    uint8_t opcode = instruction.opcode;
    if (opcode >= BC_getstatic && opcode <= BC_invokedynamic) {
        const char *type = constant_member_descriptor(t->file, (uint16_t)instruction.operand)->text;
        uint32_t receivers = opcode >= BC_getfield && opcode != BC_invokestatic && opcode != BC_invokedynamic;
        if (opcode >= BC_invokevirtual)
            return (struct effect){receivers + descriptor_parameter_slots(type),
                                   descriptor_slots(*descriptor_return_type(type))};
        return opcode == BC_getstatic || opcode == BC_getfield
                   ? (struct effect){receivers, descriptor_slots(*type)}
                   : (struct effect){receivers + descriptor_slots(*type), 0};
    }
    if (opcode == BC_ldc || opcode == BC_ldc2_w)
        return (struct effect){0, opcode == BC_ldc ? 1 : 2};
    if (opcode == BC_multianewarray)
        return (struct effect){t->method->code[offset + 3], 1};
    if (opcode == BC_checkcast)
        return (struct effect){0, 0};
    return (struct effect){slots_of_letters(bytecode_info[opcode].pops),
                           slots_of_letters(bytecode_info[opcode].pushes)};
}

static void apply_shuffle(struct origins *now, struct stack_shuffle shuffle)
{
    uint16_t taken[4];
    now->size -= shuffle.top + shuffle.under;
    memcpy(taken, now->slots + now->size, (shuffle.top + shuffle.under) * sizeof *taken);
    for (uint32_t i = 0; shuffle.copies > 0 && i < shuffle.top; i++)
        now->slots[now->size++] = taken[shuffle.under + i];
    for (uint32_t i = 0; i < shuffle.under + (shuffle.copies == 2 ? shuffle.top : 0U); i++)
        now->slots[now->size++] = taken[i];
}

static void trace_instruction(struct null_source_tracer *t, uint32_t offset, struct decoded_bytecode instruction)
{
    uint8_t opcode = instruction.opcode;
    struct origins *now = memcpy(t->now, t->before[offset], origins_bytes(t->before[offset]->size));
    if (opcode_shuffles(opcode)) {
        struct stack_shuffle shuffle = decode_shuffle(opcode);
        if (now->size < shuffle.top + shuffle.under)
            return;
        apply_shuffle(now, shuffle);
    } else {
        struct effect effect = effect_of(t, offset, instruction);
        if (now->size < effect.popped)
            return;
        now->size -= effect.popped;
        for (uint32_t i = 0; i < effect.pushed; i++)
            now->slots[now->size++] = (uint16_t)offset;
    }
    if (now->size > t->method->max_stack)
        return;
    if (opcode_stores_local(opcode) && instruction.operand < 64)
        now->written |= (uint64_t)1 << instruction.operand;

    /* HotSpot lets a switch run on into the next instruction as well. */
    if (opcode_falls_through(opcode) || opcode_switches(opcode))
        flow_to(t, offset + instruction.length);
    if (opcode_branches(opcode) || opcode == BC_jsr)
        flow_to(t, offset + (uint32_t)instruction.operand);
    if (opcode_switches(opcode)) {
        struct decoded_switch table = decode_switch(t->method->code, offset);
        flow_to(t, offset + (uint32_t)switch_distance(&table, table.case_count));
        for (uint32_t i = 0; i < table.case_count && t->slots_kept <= MAX_SLOTS; i++)
            flow_to(t, offset + (uint32_t)switch_distance(&table, i));
    }
}

/* Sweeps the code until it comes upon `goal` and that has been reached. */
static void trace_to(struct null_source_tracer *t, uint32_t goal)
{
    flow_to(t, 0);
    t->now->size = 1;
    for (uint32_t i = 0; i < t->method->handler_count; i++) {
        t->now->slots[0] = t->method->handlers[i].handler;
        if (!t->before[t->now->slots[0]])
            flow_to(t, t->now->slots[0]);
    }
    while (t->reached_more) {
        t->reached_more = false;
        for (uint32_t offset = 0; offset < t->method->code_length; t->steps++) {
            struct decoded_bytecode instruction = instruction_at(t, offset);
            if (t->before[offset])
                trace_instruction(t, offset, instruction);
            offset += instruction.length;
            if ((offset == goal && t->before[goal]) || t->slots_kept > MAX_SLOTS || t->steps > MAX_STEPS)
                return;
        }
    }
}

/* java.lang.Object and java.lang.String lose their package. */
static void write_class(struct null_source_tracer *t, uint16_t member)
{
    const struct symbol *name = constant_text(t->file, t->file->constants[member].first);
    size_t skipped =
        name == SYMBOL("java/lang/Object") || name == SYMBOL("java/lang/String") ? strlen("java/lang/") : 0;
    source_append_class(t->out, name->text + skipped, name->length - skipped);
}

/* Among parameters so does every class whose name starts like one of those two. */
static void write_method(struct null_source_tracer *t, uint16_t member)
{
    write_class(t, member);
    text_printf(t->out, ".%s(", constant_member_name(t->file, member)->text);
    const char *parameters = constant_member_descriptor(t->file, member)->text + 1;
    for (const char *type = parameters; *type != ')'; type = descriptor_skip(type)) {
        LOCAL_TEXT(text);
        source_append_type(&text, type);
        const char *name = text_chars(&text);
        if (strncmp(name, "java.lang.Object", 16) == 0 || strncmp(name, "java.lang.String", 16) == 0)
            name += strlen("java.lang.");
        text_printf(t->out, "%s%s", type == parameters ? "" : ", ", name);
    }
    text_printf(t->out, ")");
}

static void write_local(struct null_source_tracer *t, uint32_t offset, uint32_t local, bool holds_argument)
{
    struct code_table table = code_table_open(t->file, t->method, SYMBOL("LocalVariableTable"));
    for (const uint8_t *entry; (entry = code_table_next(&table));) {
        uint32_t start = read_u2(entry), name = read_u2(entry + 4);
        if (offset >= start && offset < start + read_u2(entry + 2) && read_u2(entry + 8) == local &&
            constant_tag_at(t->file, name) == CONSTANT_UTF8) {
            text_printf(t->out, "%s", t->file->constants[name].utf8->text);
            return;
        }
    }
    uint32_t next = !(t->method->member.access & ACC_STATIC), number = 0;
    for (const char *type = t->method->member.descriptor->text + 1; *type != ')' && next <= local; number++) {
        next += descriptor_slots(*type);
        type = descriptor_skip(type);
    }
    if (!holds_argument || next <= local)
        text_printf(t->out, "<local%u>", local);
    else if (number == 0)
        text_printf(t->out, "this");
    else
        text_printf(t->out, "<parameter%u>", number);
}

static uint32_t origin_of(const struct null_source_tracer *t, uint32_t offset, uint32_t depth)
{
    const struct origins *origins = t->before[offset];
    return origins && depth < origins->size ? origins->slots[origins->size - 1 - depth] : UNKNOWN_ORIGIN;
}

static bool is_call(uint8_t opcode)
{
    return opcode >= BC_invokevirtual && opcode <= BC_invokeinterface;
}

/* Writes the value that lies `depth` slots under the top of the stack before `user`, if it has a name. */
static bool write_expression(struct null_source_tracer *t, uint32_t user, uint32_t depth, int detail, int nesting)
{
    uint32_t offset = origin_of(t, user, depth);
    if (offset == UNKNOWN_ORIGIN || detail == 0 || nesting > MAX_NESTING || t->out->length > MAX_MESSAGE)
        return false;
    struct decoded_bytecode source = instruction_at(t, offset);
    uint16_t index = (uint16_t)source.operand;
    const uint8_t *operands = t->method->code + offset + 1;
    switch (source.opcode) {
    case BC_iload:
    case BC_aload:
        write_local(t, offset, index, index < 64 && !(t->before[user]->written >> index & 1));
        return true;
    case BC_aconst_null:
        text_printf(t->out, "null");
        return true;
    case BC_iconst_m1 ... BC_iconst_5:
        text_printf(t->out, "%d", source.opcode - BC_iconst_0);
        return true;
    case BC_bipush:
    case BC_sipush:
        text_printf(t->out, "%d", source.opcode == BC_bipush ? (int8_t)*operands : read_u2(operands));
        return true;
    case BC_iaload:
    case BC_aaload:
        if (!write_expression(t, offset, 1, detail - 1, nesting))
            text_printf(t->out, "<array>");
        text_printf(t->out, "[");
        if (!write_expression(t, offset, 0, detail, nesting + 1))
            text_printf(t->out, "...");
        text_printf(t->out, "]");
        return true;
    case BC_getstatic:
        write_class(t, index);
        text_printf(t->out, ".%s", constant_member_name(t->file, index)->text);
        return true;
    case BC_getfield: {
        const char *dot = write_expression(t, offset, 0, detail - 1, nesting) ? "." : "";
        text_printf(t->out, "%s%s", dot, constant_member_name(t->file, index)->text);
        return true;
    }
    case BC_invokevirtual ... BC_invokeinterface:
        write_method(t, index);
        return true;
    default:
        return false;
    }
}

static bool write_action(struct null_source_tracer *t, struct decoded_bytecode instruction)
{
    static const char *const elements[] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    uint16_t index = (uint16_t)instruction.operand;
    switch (instruction.opcode) {
    case BC_iaload ... BC_saload:
        text_printf(t->out, "Cannot load from %s array", elements[instruction.opcode - BC_iaload]);
        return true;
    case BC_iastore ... BC_sastore:
        text_printf(t->out, "Cannot store to %s array", elements[instruction.opcode - BC_iastore]);
        return true;
    case BC_arraylength:
        text_printf(t->out, "Cannot read the array length");
        return true;
    case BC_athrow:
        text_printf(t->out, "Cannot throw exception");
        return true;
    case BC_monitorenter:
    case BC_monitorexit:
        text_printf(t->out, "Cannot %s synchronized block", instruction.opcode == BC_monitorenter ? "enter" : "exit");
        return true;
    case BC_getfield:
    case BC_putfield:
        text_printf(t->out, "Cannot %s field \"%s\"", instruction.opcode == BC_getfield ? "read" : "assign",
                    constant_member_name(t->file, index)->text);
        return true;
    case BC_invokevirtual:
    case BC_invokespecial:
    case BC_invokeinterface:
        if (constant_member_name(t->file, index) == SYMBOL("<init>"))
            return false;
        text_printf(t->out, "Cannot invoke \"");
        write_method(t, index);
        text_printf(t->out, "\"");
        return true;
    default:
        return false;
    }
}

bool null_message_append(struct text *out, const struct classfile *file, const struct method_info *method,
                         uint32_t offset)
{
    struct null_source_tracer *t = &(struct null_source_tracer){.file = file, .method = method, .out = out};
    struct decoded_bytecode failed = instruction_at(t, offset);
    if (!write_action(t, failed))
        return false;
    t->before = meta_allocate((method->code_length + 1) * sizeof(struct origins *));
    t->now = meta_allocate(origins_bytes(method->max_stack + 2U));
    trace_to(t, offset);

    /* The null is always the deepest operand. A source without a name leaves the quotation open, as on HotSpot. */
    uint32_t depth = effect_of(t, offset, failed).popped - 1, origin = origin_of(t, offset, depth);
    if (origin != UNKNOWN_ORIGIN) {
        text_printf(out, " because %s\"", is_call(method->code[origin]) ? "the return value of " : "");
        if (write_expression(t, offset, depth, MAX_DETAIL, 0))
            text_printf(out, "\" is null");
    }
    for (uint32_t i = 0; i <= method->code_length; i++)
        meta_free(t->before[i]);
    meta_free(t->before);
    meta_free(t->now);
    return true;
}
