/* Reads a StackMapTable attribute into whole frames, and describes it for a report. */
#include "vm/classfile/verify/checker.h"

#include <string.h>

enum frame_type {
    SAME_WITH_STACK = 64,
    RESERVED = 128,
    SAME_WITH_STACK_EXTENDED = 247,
    SAME_EXTENDED = 251, /* the three below it chop, the three above it append */
    FULL = 255,
};

enum item { ITEM_UNINITIALISED_THIS = 6, ITEM_OBJECT, ITEM_UNINITIALISED };

struct reader {
    struct checker *c;
    const uint8_t *at, *end;
};

static bool refuse_table(struct reader *reader, const char *reason)
{
    struct verification *v = reader->c->v;
    if (verification_refuse(v, "java/lang/ClassFormatError")) {
        v->final = true;
        text_printf(&v->error->message, "StackMapTable format error: %s", reason);
    }
    return false;
}

static bool take(struct reader *reader, int bytes, uint32_t *value)
{
    if (reader->end - reader->at < bytes)
        return refuse_table(reader, "access beyond the end of attribute");
    *value = bytes == 1 ? *reader->at : read_u2(reader->at);
    reader->at += bytes;
    return true;
}

static bool take_type(struct reader *reader, vtype *type)
{
    static const vtype simple[] = {
        TYPE_TOP, TYPE_INT, TYPE_FLOAT, TYPE_DOUBLE, TYPE_LONG, TYPE_NULL, TYPE_UNINITIALISED_THIS};
    struct checker *c = reader->c;
    uint32_t item = 0, operand = 0;
    TRY(take(reader, 1, &item));
    if (item <= ITEM_UNINITIALISED_THIS) {
        *type = simple[item];
    } else if (item == ITEM_OBJECT) {
        if (reader->end - reader->at < 2 || !take(reader, 2, &operand) ||
            constant_tag_at(c->v->file, operand) != CONSTANT_CLASS)
            return refuse_table(reader, "bad class index");
        *type = type_of_class_constant(c->v, (uint16_t)operand);
    } else if (item == ITEM_UNINITIALISED) {
        TRY(take(reader, 2, &operand));
        if (operand >= c->method->code_length || !(c->marks[operand] & AT_NEW))
            return checker_refuse_format(c, "StackMapTable format error: bad offset for Uninitialized");
        *type = TYPE_NEW + operand;
    } else {
        return refuse_table(reader, "bad verification type");
    }
    return true;
}

static bool refuse_size(struct reader *reader)
{
    return checker_refuse_format(reader->c, "StackMapTable format error: bad type array size");
}

/* Replaces `*slots` by a copy with `count` more types. */
static bool append_types(struct reader *reader, uint32_t count, vtype **slots, uint32_t *size, uint32_t limit)
{
    vtype *grown = verification_allocate(reader->c->v, (*size + 2 * count) * sizeof *grown);
    *slots = memcpy(grown, *slots, *size * sizeof *grown);
    for (; count > 0; count--) {
        vtype type = TYPE_TOP;
        TRY(take_type(reader, &type));
        grown[(*size)++] = type;
        if (type_is_wide(type))
            grown[(*size)++] = type + 1;
    }
    return *size <= limit || refuse_size(reader);
}

static bool chop_locals(struct reader *reader, struct type_frame *frame, uint32_t count)
{
    for (; count > 0; count--) {
        if (frame->local_count == 0)
            return refuse_size(reader);
        frame->local_count -= type_is_second_half(frame->locals[frame->local_count - 1]) ? 2 : 1;
    }
    return true;
}

/* `frame` comes as the previous one, and its offset as the first that this one could have. */
static bool take_frame(struct reader *reader, struct type_frame *frame)
{
    const struct method_info *method = reader->c->method;
    uint32_t type = 0, distance = 0, count = 0;
    TRY(take(reader, 1, &type));
    distance = type % SAME_WITH_STACK;
    TRY(type < RESERVED || take(reader, 2, &distance));
    frame->offset += distance;
    frame->stack_size = 0;
    if (type < SAME_WITH_STACK || type == SAME_EXTENDED)
        return true;
    if (type < RESERVED || type == SAME_WITH_STACK_EXTENDED)
        return append_types(reader, 1, &frame->stack, &frame->stack_size, method->max_stack);
    if (type < SAME_WITH_STACK_EXTENDED)
        return refuse_table(reader, "reserved frame type");

    if (type < SAME_EXTENDED) {
        TRY(chop_locals(reader, frame, SAME_EXTENDED - type));
    } else if (type < FULL) {
        TRY(append_types(reader, type - SAME_EXTENDED, &frame->locals, &frame->local_count, method->max_locals));
    } else {
        frame->local_count = 0;
        TRY(take(reader, 2, &count) &&
            append_types(reader, count, &frame->locals, &frame->local_count, method->max_locals));
        TRY(take(reader, 2, &count) &&
            append_types(reader, count, &frame->stack, &frame->stack_size, method->max_stack));
    }
    frame->this_uninitialised = false;
    for (uint32_t i = 0; i < frame->local_count; i++)
        frame->this_uninitialised |= frame->locals[i] == TYPE_UNINITIALISED_THIS;
    return verification_spend(reader->c->v, frame->local_count);
}

bool stack_map_read(struct checker *c)
{
    struct attribute table = c->method->stack_map;
    if (table.length == 0) {
        c->maps = &c->frame;
        return true;
    }
    struct reader reader = {c, table.bytes, table.bytes + table.length};
    TRY(take(&reader, 2, &c->map_count));
    c->maps = verification_allocate(c->v, c->map_count * sizeof *c->maps);
    struct type_frame frame = c->frame;
    TRY(append_types(&reader, 0, &frame.locals, &frame.local_count, c->method->max_locals));
    /* From JDK 25 on, HotSpot reads frames until the attribute ends, unless it says that it has none. */
    bool reads_to_end = verification_follows(c->v, 25);
    for (uint32_t i = 0; i < c->map_count; i++, frame.offset++) {
        if (reads_to_end && reader.at == reader.end)
            return refuse_table(&reader, "wrong attribute size");
        TRY(take_frame(&reader, &frame));
        if (frame.offset >= c->method->code_length || !c->marks[frame.offset])
            return checker_refuse(c, (struct fault){FAULT_BAD_MAP, .frame = &frame}, "StackMapTable error: bad offset");
        c->maps[i] = frame;
    }
    return reader.at == reader.end || (reads_to_end && !c->map_count) || refuse_table(&reader, "wrong attribute size");
}

/* The rest may meet a table that stack_map_read has not passed. Past the end it reads zeros, and notes that. */
struct describer {
    const uint8_t *at, *end;
    bool cut_short;
};

static uint32_t next_value(struct describer *describer, int bytes)
{
    describer->cut_short |= describer->end - describer->at < bytes;
    if (describer->cut_short)
        return 0;
    describer->at += bytes;
    return bytes == 1 ? describer->at[-1] : read_u2(describer->at - 2);
}

static void describe_types(struct text *out, struct describer *describer, uint32_t count)
{
    static const char *const names[] = {"Top",  "Integer",           "Float",  "Double",       "Long",
                                        "Null", "UninitializedThis", "Object", "Uninitialized"};
    for (uint32_t i = 0; i < count && !describer->cut_short; i++) {
        uint32_t item = next_value(describer, 1);
        text_append(out, ",", i > 0);
        if (item > ITEM_UNINITIALISED)
            text_printf(out, "BAD:%u", item);
        else if (item >= ITEM_OBJECT)
            text_printf(out, "%s[#%u]", names[item], next_value(describer, 2));
        else
            text_printf(out, "%s", names[item]);
    }
}

/* Writes what follows the frame's offset, and returns the name of its kind. */
static const char *describe_frame(struct text *out, struct describer *describer, uint32_t type)
{
    if (type < SAME_WITH_STACK || type == SAME_EXTENDED)
        return type == SAME_EXTENDED ? "same_frame_extended" : "same_frame";
    text_printf(out, ",");
    if (type <= SAME_WITH_STACK_EXTENDED) {
        describe_types(out, describer, 1);
        return type < RESERVED ? "same_locals_1_stack_item_frame" : "same_locals_1_stack_item_extended";
    }
    if (type < SAME_EXTENDED) {
        text_printf(out, "%u", SAME_EXTENDED - type);
        return "chop_frame";
    }
    if (type < FULL) {
        describe_types(out, describer, type - SAME_EXTENDED);
        return "append_frame";
    }
    text_printf(out, "{");
    describe_types(out, describer, next_value(describer, 2));
    text_printf(out, "},{");
    describe_types(out, describer, next_value(describer, 2));
    text_printf(out, "}");
    return "full_frame";
}

void stack_map_describe(struct text *out, struct attribute table)
{
    struct describer describer = {table.bytes, table.bytes + table.length, false};
    uint32_t offset = 0;
    for (uint32_t count = next_value(&describer, 2); count > 0; count--, offset++) {
        uint32_t type = next_value(&describer, 1);
        text_printf(out, "    ");
        if (describer.cut_short || (type >= RESERVED && type < SAME_WITH_STACK_EXTENDED))
            return;
        offset += type < RESERVED ? type % SAME_WITH_STACK : next_value(&describer, 2);
        LOCAL_TEXT(contents);
        const char *kind = describe_frame(&contents, &describer, type);
        if (describer.cut_short) {
            text_printf(out, "%s(@%u), output truncated, Stackmap exceeds table size.", kind, offset);
            return;
        }
        text_printf(out, "%s(@%u%s)\n", kind, offset, text_chars(&contents));
    }
}
