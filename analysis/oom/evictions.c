/* Reads bytecode for the checks of a size that guard a removal, and hears them run. */
#include "analysis/oom/evictions.h"

#include "analysis/oom/call_stacks.h"
#include "replay/log/events.h"
#include "vm/classfile/bytecode.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/objects.h"
#include "vm/machine.h"

#include <string.h>
#include <sys/param.h>

enum {
    NO_CHECK = 1,      /* in `places`; a check's number comes on top */
    LONGEST_LIMIT = 5, /* bytecodes between the size and the comparison */
};

static const char *const size_words[] = {"size", "count", "weight", "bytes", NULL};
static const char *const deciding_words[] = {"eldest", "evict", "expired", "stale", NULL};
static const char *const removing_words[] = {"remove", "evict",  "poll",   "pop",     "clear", "trim",       "purge",
                                             "prune",  "expire", "shrink", "discard", "drop",  "invalidate", NULL};
static const char *const range_words[] = {"headMap", "headSet", "subMap", "subSet", "tailMap", "tailSet", NULL};

static bool has_word(const struct symbol *name, const char *const *words)
{
    while (*words && !strcasestr(name->text, *words))
        words++;
    return *words;
}

static uint32_t next_offset(const struct method_info *info, uint32_t offset)
{
    uint32_t length = bytecode_length(info->code, info->code_length, offset);
    return length ? offset + length : info->code_length;
}

static bool is_call(uint8_t opcode)
{
    return opcode >= BC_invokevirtual && opcode <= BC_invokeinterface;
}

/* The target of the call at the offset, if the method's own class declares it; or NULL. */
static const struct method *called_in_class(const struct method *method, uint32_t offset)
{
    const struct classfile *file = method->holder->file;
    uint16_t index = read_u2(method->info->code + offset + 1);
    return constant_text(file, file->constants[index].first) == file->name
               ? class_declared_method(method->holder, constant_member_name(file, index),
                                       constant_member_descriptor(file, index))
               : NULL;
}

/* In the method itself or, if `looks_further`, in one of its class that it calls. */
static bool removes_after(const struct method *method, uint32_t offset, bool looks_further)
{
    const struct method_info *info = method->info;
    const struct classfile *file = method->holder->file;
    for (; info && offset < info->code_length; offset = next_offset(info, offset)) {
        if (!is_call(info->code[offset]))
            continue;
        const struct symbol *name = constant_member_name(file, read_u2(info->code + offset + 1));
        const struct method *callee = looks_further ? called_in_class(method, offset) : NULL;
        if (has_word(name, removing_words) || (callee && removes_after(callee, 0, false)))
            return true;
    }
    return false;
}

/* A predicate such as isFull leaves the removal to its caller. */
static bool guards_removal(const struct method *predicate)
{
    const struct class *class = predicate->holder;
    if (predicate->descriptor->text[predicate->descriptor->length - 1] != 'Z')
        return false;
    for (const struct method *caller = class->methods; caller < class->methods + class->method_count; caller++) {
        const struct method_info *info = caller->info;
        for (uint32_t offset = 0; info && offset < info->code_length; offset = next_offset(info, offset))
            if (is_call(info->code[offset]) && called_in_class(caller, offset) == predicate &&
                removes_after(caller, offset, true))
                return true;
    }
    return false;
}

/* As in `samples.headMap(now - window).clear()`, which removes nothing until the window is full. */
static bool clears_range(const struct method *method, uint32_t offset)
{
    const struct method_info *info = method->info;
    const struct classfile *file = method->holder->file;
    uint32_t next = next_offset(info, offset);
    return is_call(info->code[offset]) && next < info->code_length && is_call(info->code[next]) &&
           constant_member_name(file, read_u2(info->code + next + 1)) == SYMBOL("clear") &&
           has_word(constant_member_name(file, read_u2(info->code + offset + 1)), range_words);
}

static bool has_counter(const struct method_info *info)
{
    uint32_t offset = 0;
    while (offset < info->code_length && info->code[offset] != BC_iinc)
        offset = next_offset(info, offset);
    return offset < info->code_length;
}

/* Whether what the bytecode gives is compared with a limit, rather than with zero or another size. `i < size()` is a
 * loop. */
static bool meets_limit(const struct method_info *info, uint32_t offset)
{
    uint8_t before = BC_nop;
    for (uint32_t between = 0; between <= LONGEST_LIMIT && (offset = next_offset(info, offset)) < info->code_length;
         between++) {
        uint8_t opcode = info->code[offset];
        if (opcode == BC_lcmp && offset + 1 < info->code_length)
            return before != BC_lconst_0 && info->code[offset + 1] >= BC_iflt && info->code[offset + 1] <= BC_ifle;
        if (opcode >= BC_if_icmplt && opcode <= BC_if_icmple)
            return between || !has_counter(info);
        if (opcode == BC_if_icmpeq || opcode == BC_if_icmpne)
            return between && before > BC_iconst_5 && !is_call(before);
        bool ends_statement = opcode == BC_putfield || opcode == BC_putstatic || opcode == BC_pop ||
                              (between && opcode >= BC_istore && opcode <= BC_sastore);
        if (ends_statement || (opcode >= BC_ifeq && opcode <= BC_return))
            return false;
        before = opcode;
    }
    return false;
}

static bool is_check(const struct method *method, uint32_t offset)
{
    if (!method->info || !method->info->code || method->name == SYMBOL("<init>"))
        return false;
    const uint8_t *bytecode = method->info->code + offset;
    if (*bytecode != BC_getfield && (!is_call(*bytecode) || *bytecode == BC_invokestatic))
        return false;
    if (clears_range(method, offset))
        return true;
    const struct symbol *type = constant_member_descriptor(method->holder->file, read_u2(bytecode + 1));
    if (!strchr("IJ", type->text[strlen(type->text) - 1]) || !meets_limit(method->info, offset))
        return false;
    if (has_word(method->name, deciding_words))
        return true;
    /* The JDK's collections compare their sizes in order to grow. */
    return method->holder->loader != loader_boot() &&
           has_word(constant_member_name(method->holder->file, read_u2(bytecode + 1)), size_words) &&
           (removes_after(method, offset, true) || guards_removal(method));
}

static uint64_t key_of(const struct method *method, uint32_t offset)
{
    return (uint64_t)narrow_pointer(method) << 32 | offset;
}

bool evictions_wants(struct evictions *evictions, struct method *method, uint32_t offset)
{
    uint64_t *place = key_map_at(&evictions->places, key_of(method, offset));
    if (!*place && is_check(method, offset)) {
        json_array_append_new(evictions->checks, call_frame_json(method, offset));
        *place = NO_CHECK + json_array_size(evictions->checks);
    }
    *place = *place ?: NO_CHECK;
    return *place != NO_CHECK;
}

static void on_approaching(struct observer *observer, const struct probe_point *point)
{
    struct evictions *self = OWNER(observer, struct evictions, observer);
    bool reads_number = point->kind == PROBE_READ && point->access.field && point->access.type != 'L';
    jref object = reads_number ? point->access.holder : point->kind == PROBE_CALL ? point->object : 0;
    if (!object || !evictions_wants(self, point->method, point->offset))
        return;
    uint64_t number = object_at(object)->number,
             check = key_map_get(&self->places, key_of(point->method, point->offset)) - NO_CHECK;
    *key_map_at(&self->measured, number) = check;
    if (!reads_number)
        return;
    union value value = object_peek(object, point->access.offset, point->access.type);
    uint64_t size = point->access.type == 'J' ? value.j : value.i,
             *highest = key_map_at(&self->highest, number << 32 | check);
    if (*highest && size > *highest)
        *key_map_at(&self->rises, number) = machine_tick();
    *highest = MAX(*highest, size);
}

/* Another method may take the address of one that is gone. */
static void on_class_changed(struct observer *observer, const struct class_event *event)
{
    if (event->kind == CLASS_EVENT_UNLOAD)
        key_map_free(&OWNER(observer, struct evictions, observer)->places);
}

void evictions_create(struct evictions *evictions, struct observer *rest)
{
    *evictions =
        (struct evictions){.observer = {.approaching = on_approaching, .class_changed = on_class_changed, .next = rest},
                           .checks = json_array()};
}

void evictions_clear(struct evictions *evictions)
{
    key_map_free(&evictions->places);
    key_map_free(&evictions->measured);
    key_map_free(&evictions->highest);
    key_map_free(&evictions->rises);
    json_array_clear(evictions->checks);
}
