/* Walks frames across the activations of a thread, and puts them into words. */
#include "vm/threads/stack.h"

#include "vm/classes/loader.h"
#include "vm/classlib/fields.h"
#include "vm/interp/frame.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"

struct stack_walk stack_walk(const struct thread *thread)
{
    return (struct stack_walk){.activation = thread->activation};
}

static bool step(struct stack_walk *walk)
{
    if (walk->frame && walk->frame == walk->activation->outermost) {
        walk->activation = walk->activation->outer;
        walk->frame = NULL;
    }
    if (!walk->activation)
        return false;
    walk->at = walk->frame ? wide_pointer(frame_header(walk->frame)->call) : walk->activation->at;
    walk->frame = walk->frame ? frame_caller(walk->frame) : walk->activation->frame;
    walk->method = frame_method(walk->frame);
    return true;
}

/* HotSpot has no frames for entering and leaving a continuation. */
static bool switches_stacks(const struct method *native)
{
    return native->holder->name == SYMBOL("jdk/internal/vm/Continuation");
}

bool stack_next(struct stack_walk *walk)
{
    while (step(walk)) {
        /* Of the frames at stubs, only those of native methods exist as far as Java is concerned. */
        const struct translation *translation = frame_translation(walk->frame, walk->at);
        walk->offset = translation ? translation_site(translation, walk->at)->offset : 0;
        if (translation || (walk->method->info && walk->method->access & ACC_NATIVE && !switches_stacks(walk->method)))
            return true;
    }
    return false;
}

bool stack_is_plumbing(const struct method *method)
{
    if (method->marks & MARK_LAMBDA_FORM)
        return true;
    if (method->name == SYMBOL("invoke") && method->holder->name == SYMBOL("java/lang/reflect/Method"))
        return true;
    for (const struct class *class = method->holder; class; class = class->super)
        if (class->name == SYMBOL("jdk/internal/reflect/MethodAccessorImpl") && class->loader == loader_boot())
            return true;
    return false;
}

struct class *stack_caller(uint32_t depth)
{
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);)
        if (!stack_is_plumbing(walk.method) && depth-- == 0)
            return walk.method->holder;
    return NULL;
}

void stack_describe_frame(struct text *text, struct method *method, uint32_t offset)
{
    const struct classfile *file = method->holder->file;
    text_printf(text, "%s.%s(", class_external_name(method->holder), method->name->text);
    if (method->access & ACC_NATIVE) {
        text_printf(text, "Native Method)");
        return;
    }
    int line = file->source_file ? classfile_line_number(file, method->info, offset) : -1;
    text_printf(text, line >= 0 ? "%s:%d)" : "%s)", file->source_file ? file->source_file->text : "Unknown Source",
                line);
}

void stack_describe(struct text *text, const struct thread *thread, uint32_t limit)
{
    for (struct stack_walk walk = stack_walk(thread); limit > 0 && stack_next(&walk);) {
        if (walk.method->marks & MARK_HIDDEN)
            continue;
        text_printf(text, "\tat ");
        stack_describe_frame(text, walk.method, walk.offset);
        text_printf(text, "\n");
        limit--;
    }
}

void stack_describe_thread_name(struct text *text, const struct thread *thread)
{
    jref name = thread->object ? object_ref(thread->object, LIBRARY_FIELD(thread_name)) : 0;
    if (thread->is_virtual && !(name && string_length(name)))
        text_printf(text, "VirtualThread[#%ld]", OBJECT_FIELD(int64_t, thread->object, LIBRARY_FIELD(thread_java_id)));
    else if (name)
        string_to_utf8(name, text);
    else
        text_printf(text, "main");
}
