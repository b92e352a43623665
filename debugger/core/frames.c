/* Reads stacks and the class file's debugging tables. */
#include "debugger/core/frames.h"

#include "base/buffer_items.h"
#include "base/test_frameworks.h"
#include "debugger/core/occurrences.h"
#include "vm/classfile/bytecode.h"
#include "vm/classfile/descriptor.h"
#include "vm/inspect/loaders.h"

#include <string.h>

static struct frame frame_of(const struct thread *thread, const struct stack_walk *walk)
{
    struct frame frame = {walk->method, walk->frame, frame_depth(thread, walk->frame), walk->offset,
                          stack_frame_map(walk)};
    /* One instruction stands for several bytecodes, and the debugger goes through them all. */
    const struct moment *now = &occurrences_now.moment;
    if (now->kind == MOMENT_ARRIVAL && occurrences_now.frame == walk->frame && now->subject == walk->offset)
        frame.offset = now->offset;
    return frame;
}

void frames_list(const struct thread *thread, struct buffer *frames)
{
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);)
        if (walk.method->info)
            BUFFER_PUSH(frames, struct frame, frame_of(thread, &walk));
}

bool frames_find(const struct thread *thread, uint32_t index, struct frame *frame)
{
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);)
        if (walk.method->info && index-- == 0) {
            *frame = frame_of(thread, &walk);
            return true;
        }
    return false;
}

int frames_line(const struct method *method, uint32_t offset)
{
    return method->info ? classfile_line_number(method->holder->file, method->info, offset) : -1;
}

bool frames_is_return(const struct method *method, uint32_t offset)
{
    const struct method_info *info = method->info;
    return info && offset < info->code_length && info->code[offset] >= BC_ireturn && info->code[offset] <= BC_return;
}

bool frames_is_library(const struct class *class)
{
    return class->loader->kind != LOADER_APPLICATION && class->loader->kind != LOADER_CUSTOM;
}

bool frames_is_own(const struct class *class)
{
    return !frames_is_library(class) && !class->is_hidden;
}

bool frames_is_subject(const struct class *class)
{
    const char *name = class->name->text;
    return frames_is_own(class) && !test_frameworks_have(name) && (class->file->source_file || !strstr(name, "$Proxy"));
}

bool frame_read(const struct frame *frame, uint32_t slot, char type, union value *value)
{
    *value = NO_VALUE;
    if (slot >= frame->map.local_count)
        return false;
    if (descriptor_is_reference(type) && !(frame->map.references[slot / 32] >> slot % 32 & 1))
        return false;
    *value = frame->locals[slot];
    return true;
}

jref frame_receiver(const struct frame *frame)
{
    union value receiver;
    return !(frame->method->access & ACC_STATIC) && frame_read(frame, 0, 'L', &receiver) ? receiver.ref : 0;
}

static struct variable open_variables(const struct method *method, const struct symbol *table)
{
    return (struct variable){.table = method->info ? code_table_open(method->holder->file, method->info, table)
                                                   : (struct code_table){0}};
}

struct variable variables_of(const struct method *method)
{
    return open_variables(method, SYMBOL("LocalVariableTable"));
}

struct variable variables_generic_of(const struct method *method)
{
    return open_variables(method, SYMBOL("LocalVariableTypeTable"));
}

bool variables_next(struct variable *variable)
{
    const struct classfile *file = variable->table.file;
    for (const uint8_t *entry; (entry = code_table_next(&variable->table));) {
        uint16_t name = read_u2(entry + 4), type = read_u2(entry + 6);
        if (constant_tag_at(file, name) != CONSTANT_UTF8 || constant_tag_at(file, type) != CONSTANT_UTF8)
            continue;
        *variable = (struct variable){.name = file->constants[name].utf8->text,
                                      .type = file->constants[type].utf8->text,
                                      .start = read_u2(entry),
                                      .length = read_u2(entry + 2),
                                      .slot = read_u2(entry + 8),
                                      .table = variable->table};
        return true;
    }
    return false;
}

/* By name, since resolving the handler's class could load it. */
static bool catches(const struct classfile *file, const struct handler_info *handler, const struct class *class)
{
    while (class && handler->catch_type && class->name != constant_text(file, handler->catch_type))
        class = class->super;
    return class;
}

bool frames_find_handler(const struct thread *thread, jref exception, struct frame *handler)
{
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);) {
        const struct method_info *info = walk.method->info;
        if (!info)
            continue;
        for (const struct handler_info *each = info->handlers; each != info->handlers + info->handler_count; each++)
            if (walk.offset >= each->start && walk.offset < each->end &&
                catches(walk.method->holder->file, each, class_of(exception))) {
                *handler = frame_of(thread, &walk);
                handler->offset = each->handler;
                return true;
            }
    }
    return false;
}
