/* Finds the frames that fill a stack. It counts them, so it needs no exact period. */
#include "analysis/oom/recursion.h"

#include "analysis/heap/names.h"
#include "analysis/oom/call_stacks.h"
#include "vm/inspect/stacks.h"
#include "vm/machine.h"

#include <sys/param.h>

/* A frame repeats if it is there at least one time in so many of the commonest. */
enum { RARE_SHARE = 16, FRAMES_REPORTED = 12 };

static uint64_t key_of(const struct stack_walk *walk)
{
    return (uint64_t)narrow_pointer(walk->method) << 32 | walk->offset;
}

json_t *recursion_report(void)
{
    struct key_map counts = {0};
    uint32_t depth = 0, most = 0;
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);)
        if (!(walk.method->marks & MARK_HIDDEN)) {
            uint32_t count = ++*key_map_at(&counts, key_of(&walk));
            most = MAX(most, count);
            depth++;
        }

    /* Each repeating frame is listed at its outermost place, so the cycle ends where the program entered it. */
    json_t *cycle = json_array(), *entry = json_array();
    struct method *culprit = NULL;
    uint32_t culprit_count = 0;
    bool has_own_entry = false;
    struct key_map seen = {0};
    for (struct stack_walk walk = stack_walk(current_thread); stack_next(&walk);) {
        uint32_t count = key_map_get(&counts, key_of(&walk));
        bool repeats = count > 1 && count * RARE_SHARE >= most;
        json_t *list = repeats ? cycle : entry;
        bool is_own = count && !names_is_library(class_external_name(walk.method->holder));
        /* As in the other stacks of a report, the entry starts at the program's own first frame. */
        if (repeats || (is_own && !has_own_entry))
            json_array_clear(entry);
        has_own_entry = !repeats && (has_own_entry || is_own);
        if (!count || (repeats && ++*key_map_at(&seen, key_of(&walk)) < count) ||
            json_array_size(list) == FRAMES_REPORTED)
            continue;
        json_array_append_new(list, call_frame_json(walk.method, walk.offset));
        if (!culprit || (repeats && (json_array_size(cycle) == 1 || is_own))) {
            culprit = walk.method;
            culprit_count = count;
        }
    }
    key_map_free(&counts);
    key_map_free(&seen);

    LOCAL_TEXT(thread);
    stack_describe_thread_name(&thread, current_thread);
    json_int_t bytes = (char *)current_thread->stack_limit - (char *)current_thread->stack_base;
    json_t *holder =
        culprit ? names_json("%s.%s", class_external_name(culprit->holder), culprit->name->text) : json_string("?");
    json_t *suspect = json_pack("{so sI sf sO sI sO so si si}", "holder", holder, "retained_bytes", bytes, "share", 1.0,
                                "path", cycle, "growth_bytes", bytes, "allocated_at", cycle, "stored_at", entry,
                                "depth", (int)depth, "repeats", (int)culprit_count);
    json_decref(cycle);
    return json_pack("{ss ss sb sb so sI s[o]}", "area", "stack", "verdict", "recursion", "ran_out", true,
                     "has_history", true, "failed_in", names_json("thread \"%s\"", text_chars(&thread)), "tick",
                     (json_int_t)machine_tick(), "suspects", suspect);
}
