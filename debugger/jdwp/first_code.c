/* A line can have several entries in a line table. The nth of one code stands for the nth of the other. */
#include "debugger/jdwp/first_code.h"

#include "vm/classfile/bytecode.h"
#include "vm/classfile/descriptor.h"

#include <string.h>

static const struct method *first_of(const struct method *method)
{
    const struct method *declared = class_declared_method(method->holder, method->name, method->descriptor);
    return declared && declared->successor ? declared : method;
}

static struct code_table lines_of(const struct method *method)
{
    return code_table_open(method->holder->file, method->info, SYMBOL("LineNumberTable"));
}

struct counterpart {
    uint32_t offset;
    bool is_exact; /* both begin their entries */
};

static struct counterpart counterpart_of(const struct method *method, uint32_t offset)
{
    const struct method *first = first_of(method);
    if (first == method)
        return (struct counterpart){offset, true};
    int line = frames_line(method, offset);
    if (line < 0)
        return (struct counterpart){0, offset == 0};
    uint32_t entries = 0, start = 0;
    bool begins_entry = false;
    struct code_table table = lines_of(method);
    for (const uint8_t *entry; (entry = code_table_next(&table));)
        if (read_u2(entry + 2) == line && read_u2(entry) <= offset) {
            entries++;
            begins_entry |= read_u2(entry) == offset;
        }
    table = lines_of(first);
    for (const uint8_t *entry; entries && (entry = code_table_next(&table));)
        if (read_u2(entry + 2) == line) {
            entries--;
            start = read_u2(entry);
        }
    return (struct counterpart){start, begins_entry && !entries};
}

uint32_t first_code_offset(const struct method *method, uint32_t offset)
{
    return counterpart_of(method, offset).offset;
}

bool first_code_is_at(const struct method *method, uint32_t offset, uint32_t wanted)
{
    struct counterpart translated = counterpart_of(method, offset);
    return translated.is_exact && translated.offset == wanted;
}

uint32_t first_code_slot(const struct frame *frame, uint32_t slot)
{
    const struct method *first = first_of(frame->method);
    if (first == frame->method)
        return slot;
    uint32_t offset = first_code_offset(frame->method, frame->offset);
    for (struct variable known = variables_of(first); variables_next(&known);) {
        if (known.slot != slot || !variable_is_live(&known, offset))
            continue;
        for (struct variable each = variables_of(frame->method); variables_next(&each);)
            if (variable_is_live(&each, frame->offset) && strcmp(each.name, known.name) == 0)
                return each.slot;
    }
    /* Parameters arrive in the same slots in any code. */
    uint32_t parameter_slots = descriptor_parameter_slots(first->descriptor->text) + !(first->access & ACC_STATIC);
    return slot < parameter_slots ? slot : UINT32_MAX;
}
