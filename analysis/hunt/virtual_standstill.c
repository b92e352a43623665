/* No thread runs, so each virtual one that is still mounted is pinned, and each that is ready has no carrier. */
#include "analysis/hunt/virtual_standstill.h"

#include "analysis/hunt/trial.h"
#include "vm/inspect/loaders.h"
#include "vm/inspect/stacks.h"
#include "vm/inspect/thread_census.h"
#include "vm/inspect/thread_view.h"
#include "vm/launch/option_syntax.h"

enum { NAMES_SHOWN = 4 };

bool virtual_standstill_is_timed(const struct thread *thread)
{
    for (struct stack_walk walk = stack_walk(thread); thread->timed && stack_next(&walk);) {
        if (walk.method->holder->loader != loader_boot())
            break;
        if (walk.method->name == SYMBOL("close") &&
            option_after(walk.method->holder->name->text, "java/util/concurrent/"))
            return false;
    }
    return thread->timed;
}

bool virtual_standstill_has_sleeper(void)
{
    struct thread_objects all = thread_objects_find();
    LOCAL_THREAD_VIEW(view);
    bool has_sleeper = false;
    for (uint32_t i = 0; i < all.count && !has_sleeper; i++) {
        const struct thread *thread = thread_view_of(&view, all.items[i]);
        has_sleeper = thread->is_virtual && virtual_standstill_is_timed(thread);
    }
    meta_free(all.items);
    return has_sleeper;
}

struct name_list {
    struct text text;
    uint32_t count;
};

static void append_name(struct text *text, const char *before, const struct thread *thread)
{
    text_printf(text, "%s\"", before);
    stack_describe_thread_name(text, thread);
    text_printf(text, "\"");
}

/* False if the list is too long for it. */
static bool add_name(struct name_list *list, const struct thread *thread)
{
    if (list->count++ >= NAMES_SHOWN)
        return false;
    append_name(&list->text, list->count > 1 ? ", " : "", thread);
    return true;
}

static void append_list(struct text *text, const char *before, const struct name_list *list)
{
    text_printf(text, "%s%s", before, text_chars(&list->text));
    if (list->count > NAMES_SHOWN)
        text_printf(text, " and %u more", list->count - NAMES_SHOWN);
}

bool virtual_standstill_describe_pinning(struct text *text)
{
    struct name_list ready = {0}, pinned = {0};
    struct thread_objects all = thread_objects_find();
    struct thread thread;
    for (uint32_t i = 0; i < all.count && thread_outline(all.items[i], &thread); i++) {
        if (thread.state == THREAD_UNMOUNTED)
            add_name(&ready, &thread);
        if (thread.carrier && add_name(&pinned, thread.carrier))
            append_name(&pinned.text, " by ", &thread);
    }
    bool is_pinning = ready.count && pinned.count;
    if (is_pinning) {
        append_list(text, "no carrier is free for ", &ready);
        append_list(text, ", since all are pinned: ", &pinned);
    }
    text_free(&ready.text);
    text_free(&pinned.text);
    meta_free(all.items);
    return is_pinning;
}

void virtual_standstill_describe_waiters(struct text *text)
{
    struct name_list waiters = {0};
    struct thread_objects all = thread_objects_find();
    LOCAL_THREAD_VIEW(view);
    for (uint32_t i = 0; i < all.count; i++) {
        const struct thread *thread = thread_view_of(&view, all.items[i]);
        if (thread->is_virtual && !virtual_standstill_is_timed(thread) && trial_is_programs(thread))
            add_name(&waiters, thread);
    }
    if (waiters.count)
        append_list(text, waiters.count > 1 ? "; and so do the virtual threads " : "; and so does the virtual thread ",
                    &waiters);
    text_free(&waiters.text);
    meta_free(all.items);
}
