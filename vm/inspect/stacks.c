/* Says what a frame holds, in terms that depend on no tier. */
#include "vm/inspect/stacks.h"

#include "vm/interp/frame.h"

struct frame_map stack_frame_map(const struct stack_walk *walk)
{
    const struct translation *translation =
        walk->method->access & ACC_NATIVE ? NULL : frame_translation(walk->frame, walk->at);
    const struct site *site = translation ? translation_site(translation, walk->at) : NULL;
    if (!site)
        return (struct frame_map){0};
    return (struct frame_map){translation->registers <= SITE_INLINE_ROOTS ? &site->roots : wide_pointer(site->roots),
                              translation->stack_start, site->first};
}

jref stack_local_reference(const struct stack_walk *walk, uint32_t index)
{
    struct frame_map map = stack_frame_map(walk);
    return index < map.local_count && map.references[index / 32] >> index % 32 & 1 ? walk->frame[index].ref : 0;
}

struct method *stack_running_method(void)
{
    return frame_method(current_thread->activation->frame);
}
