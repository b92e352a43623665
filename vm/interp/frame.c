/* What the machine does with whole frames: finds their roots, hashes them, and unwinds them. */
#include "vm/interp/frame.h"

#include "vm/classfile/descriptor.h"
#include "vm/classlib/java_virtual_thread.h"
#include "vm/interp/decode.h"
#include "vm/linking/resolve.h"
#include "vm/objects/exception.h"
#include "vm/observer.h"
#include "vm/threads/monitor.h"
#include "vm/world/digest.h"

union value *frame_stack_top(void)
{
    return current_thread->activation ? frame_top_of(current_thread->activation) : current_thread->stack_base;
}

union value *frame_top_of(const struct activation *activation)
{
    const struct method *method = frame_method(activation->frame);
    const struct translation *translation = frame_translation(activation->frame, activation->at);
    return activation->frame + (translation ? translation->frame_slots : method->argument_slots);
}

static void visit_register(union value *slot, root_visitor visit, void *context)
{
    if (slot->ref)
        visit(&slot->ref, context);
}

static void visit_arguments(union value *frame, root_visitor visit, void *context)
{
    const struct method *method = frame_method(frame);
    /* A method that the VM made up collects only as it throws, when its arguments no longer matter. */
    if (!method->info)
        return;
    if (!(method->access & ACC_STATIC))
        visit_register(frame++, visit, context);
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_skip(type)) {
        if (descriptor_is_reference(*type))
            visit_register(frame, visit, context);
        frame += descriptor_slots(*type);
    }
}

static void visit_registers(union value *frame, const struct translation *translation, const struct site *site,
                            uint32_t end, root_visitor visit, void *context)
{
    const uint32_t *words = translation->registers <= SITE_INLINE_ROOTS ? &site->roots : wide_pointer(site->roots);
    for (uint32_t first = 0; first < end; first += 32)
        for (uint32_t word = words[first / 32]; word; word &= word - 1) {
            uint32_t index = first + (uint32_t)__builtin_ctz(word);
            if (index < end)
                visit_register(&frame[index], visit, context);
        }
}

void frame_visit_roots(const struct thread *thread, root_visitor visit, void *context)
{
    for (const struct activation *activation = thread->activation; activation; activation = activation->outer) {
        union value *frame = activation->frame;
        const struct instruction *at = activation->at;
        for (;; at = wide_pointer(frame_header(frame)->call), frame = frame_caller(frame)) {
            const struct translation *translation = frame_translation(frame, at);
            if (translation) {
                const struct site *site = translation_site(translation, at);
                uint32_t innermost_end = activation->unwinding ? translation->stack_start : translation->registers;
                visit_registers(frame, translation, site, frame == activation->frame ? innermost_end : site->kept,
                                visit, context);
            } else {
                visit_arguments(frame, visit, context);
            }
            if (frame == activation->outermost)
                break;
        }
    }
}

void frame_digest_primitives(void)
{
    const struct activation *activation = current_thread->activation;
    const struct site *site = translation_site(frame_method(activation->frame)->translation, activation->at);
    digest_add(site->offset);
    for (uint32_t locals = site->primitives; locals; locals &= locals - 1)
        digest_add(activation->frame[__builtin_ctz(locals)].bits);
}

/* An exception from resolving a catch type replaces the pending one, and the search goes on with that. */
static const struct catch_entry *find_catch(struct method *method, const struct site *site)
{
    const struct method_info *info = method->info;
    jref exception = exception_take();
    ROOTED(exception);
    const struct catch_entry *found = NULL;
    for (uint32_t i = 0; i < info->handler_count && !found; i++) {
        const struct handler_info *handler = &info->handlers[i];
        if (!handler_covers(handler, site->offset))
            continue;
        struct class *caught =
            handler->catch_type ? resolve_class(method->holder, handler->catch_type) : class_of(exception);
        if (!caught)
            exception = exception_take();
        else if (class_is_subtype(class_of(exception), caught))
            found = &method->translation->catches[site->context * info->handler_count + i];
    }
    throw_object(exception);
    return found;
}

int32_t frame_unwind(struct activation *activation)
{
    if (activation->is_frozen)
        return -1;
    if (!current_thread->exception_came_through)
        OBSERVE(thrown, current_thread->exception);
    activation->unwinding = true;
    for (;;) {
        union value *frame = activation->frame;
        const struct translation *translation = frame_translation(frame, activation->at);
        if (translation && translation->catches) {
            const struct catch_entry *entry =
                find_catch(frame_method(frame), translation_site(translation, activation->at));
            if (entry) {
                if (current_thread->is_virtual && java_virtual_catches_all(frame_method(frame)))
                    OBSERVE(uncaught, current_thread->exception);
                frame[translation->stack_start] = ref_value(exception_take());
                activation->at = wide_pointer(entry->instruction);
                activation->unwinding = false;
                return entry->rest;
            }
        }
        monitor_exit_frame(frame);
        if (frame == activation->outermost) {
            current_thread->exception_came_through = true;
            return -1;
        }
        activation->at = wide_pointer(frame_header(frame)->call);
        activation->frame = frame_caller(frame);
    }
}
