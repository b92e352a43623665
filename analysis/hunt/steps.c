/* Reads the step off the bytecode. Within a class that is safe to share, it is the program's call of that class. */
#include "analysis/hunt/steps.h"

#include "analysis/hunt/errands.h"
#include "analysis/hunt/points.h"
#include "analysis/hunt/user_code.h"
#include "analysis/origin.h"
#include "analysis/races/benign.h"
#include "analysis/state/threads.h"
#include "base/printable.h"
#include "vm/classfile/bytecode.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"

/* Of libraries; after them comes the first of the user's own. */
enum { LIBRARY_FRAMES = 3 };

struct frame_list {
    json_t *frames;
    bool has_own;
};

static void add_frame(struct frame_list *list, struct method *method, uint32_t offset)
{
    LOCAL_TEXT(frame);
    stack_describe_frame(&frame, method, offset);
    json_array_append_new(list->frames, printable_json(text_chars(&frame)));
}

static void offer_frame(struct frame_list *list, struct method *method, uint32_t offset)
{
    if (list->has_own || method->holder->is_hidden || !points_is_subject(method->holder))
        return;
    list->has_own = user_code_has(method->holder);
    if (list->has_own || json_array_size(list->frames) < LIBRARY_FRAMES)
        add_frame(list, method, offset);
}

static json_t *step_json(const struct thread *thread, const struct text *text, json_t *frames)
{
    return json_pack("{so sI so so}", "thread", thread->object ? threads_name_json(thread) : json_null(), "thread_id",
                     (json_int_t)thread->id, "text", printable_json(text_chars(text)), "at", frames);
}

static void describe_member(struct text *text, const char *verb, const struct classfile *file, uint16_t index)
{
    text_printf(text, "%s ", verb);
    for (const char *letter = constant_text(file, file->constants[index].first)->text; *letter; letter++)
        text_append(text, *letter == '/' ? "." : letter, 1);
    text_printf(text, ".%s", constant_member_name(file, index)->text);
}

/* The class that declares it may be above the one that the bytecode names. 0 if that is not loaded. */
static uint64_t field_key(const struct class *from, uint16_t index)
{
    const struct symbol *name = constant_member_name(from->file, index),
                        *named = constant_text(from->file, from->file->constants[index].first);
    for (const struct class *class = named == from->name ? from : loader_find_loaded(from->loader, named); class;
         class = class->super)
        for (uint32_t i = 0; i < class->field_count; i++)
            if (class->fields[i].name == name)
                return origin_field_key(&class->fields[i]);
    return 0;
}

/* Returns the key of its field, if it has one. */
static uint64_t describe_bytecode(struct text *text, const struct stack_walk *walk, bool resumes)
{
    const uint8_t *code = walk->method->info->code + walk->offset;
    const struct class *holder = walk->method->holder;
    if (*code >= BC_getstatic && *code <= BC_putfield) {
        describe_member(text, *code == BC_getstatic || *code == BC_getfield ? "reads" : "writes", holder->file,
                        read_u2(code + 1));
        return field_key(holder, read_u2(code + 1));
    }
    if (*code >= BC_invokevirtual && *code <= BC_invokeinterface)
        describe_member(text, resumes ? "goes on in" : "calls", holder->file, read_u2(code + 1));
    else
        text_printf(text, "%s",
                    *code >= BC_iaload && *code <= BC_saload     ? "reads an element"
                    : *code >= BC_iastore && *code <= BC_sastore ? "writes an element"
                    : *code == BC_monitorenter                   ? "takes a monitor"
                    : *code == BC_monitorexit                    ? "leaves a monitor"
                                                                 : "goes on");
    return 0;
}

/* The frame whose bytecode says it best: the innermost that is not within a class that is safe to share. */
static struct stack_walk telling_frame(const struct thread *thread)
{
    struct stack_walk found = {0};
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);) {
        if (origin_is_conduit(walk.method) || walk.method->holder->is_hidden)
            continue;
        bool is_access = walk.method->info->code[walk.offset] <= BC_putfield;
        if (origin_is_program(walk.method->holder) ||
            (!found.method && is_access && !benign_class(walk.method->holder)))
            return walk;
        found = found.method ? found : walk;
    }
    return found;
}

struct pending_step steps_describe_next(const struct thread *thread, bool resumes)
{
    struct stack_walk telling = thread_has_frames(thread) ? telling_frame(thread) : (struct stack_walk){0};
    LOCAL_TEXT(text);
    if (!telling.method)
        return (struct pending_step){NULL, thread->id, 0};
    uint64_t field = describe_bytecode(&text, &telling, resumes);
    struct frame_list list = {json_array(), false};
    if (!points_is_subject(telling.method->holder))
        add_frame(&list, telling.method, telling.offset);
    for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);)
        offer_frame(&list, walk.method, walk.offset);
    json_t *step = step_json(thread, &text, list.frames);
    if (!list.has_own && errands_of(thread->id))
        json_object_set(step, "set_going_by", errands_of(thread->id));
    return (struct pending_step){step, thread->id, field};
}

json_t *steps_describe_throw(jref exception)
{
    LOCAL_TEXT(text);
    struct frame_list list = {json_array(), false};
    text_printf(&text, "gets %s", class_external_name(class_of(exception)));
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);)
        offer_frame(&list, walk.method, walk.offset);
    return step_json(current_thread, &text, list.frames);
}

json_t *steps_describe_own_call(const struct thread *thread)
{
    for (struct stack_walk walk = stack_walk(thread); thread_has_frames(thread) && stack_next(&walk);) {
        if (walk.method->holder->is_hidden || !walk.method->info->code || !user_code_has(walk.method->holder))
            continue;
        LOCAL_TEXT(text);
        struct frame_list list = {json_array(), false};
        describe_bytecode(&text, &walk, false);
        add_frame(&list, walk.method, walk.offset);
        return step_json(thread, &text, list.frames);
    }
    return NULL;
}

bool steps_uses_descriptors(enum world_operation operation)
{
#define OPERATION_CASE(name, number, traits) case WORLD_##name:
    switch (operation) {
        FILE_OPERATIONS(OPERATION_CASE)
        NETWORK_OPERATIONS(OPERATION_CASE)
        return true;
    default:
        return false;
    }
#undef OPERATION_CASE
}
