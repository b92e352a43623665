/* Leaves out the frames of test frameworks, reflection and method handles. */
#include "analysis/hunt/story_places.h"

#include "analysis/hunt/points.h"
#include "analysis/origin.h"
#include "base/printable.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/stacks.h"
#include "vm/launch/option_syntax.h"

/* Gathers the innermost frame worth naming and, if that is the library's, the program's frame that led to it. */
struct place_finder {
    json_t *frames;
    int wanted; /* of the program's frames */
};

static void offer_frame(struct place_finder *finder, struct method *method, uint32_t offset)
{
    bool is_programs = points_is_subject(method->holder),
         is_framework = !is_programs &&
                        (origin_is_program(method->holder) || option_after(method->holder->name->text, "reprise/"));
    if (!finder->wanted || origin_is_conduit(method) || stack_is_plumbing(method) || is_framework ||
        (!is_programs && json_array_size(finder->frames)))
        return;
    LOCAL_TEXT(frame);
    stack_describe_frame(&frame, method, offset);
    json_array_append_new(finder->frames, printable_json(text_chars(&frame)));
    finder->wanted -= is_programs;
}

json_t *story_place_of_thread(const struct thread *thread)
{
    struct place_finder finder = {json_array(), 1};
    for (struct stack_walk walk = stack_walk(thread); finder.wanted && stack_next(&walk);)
        offer_frame(&finder, walk.method, walk.offset);
    return finder.frames;
}

json_t *story_place_of_call(const struct library_call *call)
{
    struct place_finder finder = {json_array(), 1};
    offer_frame(&finder, call->caller, call->offset);
    return finder.frames;
}

/* The program's first frame is often a helper that only checks. */
json_t *story_place_of_exception(jref exception)
{
    struct place_finder finder = {json_array(), 2};
    struct method *method;
    uint32_t offset;
    for (int32_t i = 0; finder.wanted && backtrace_at(exception, i, &method, &offset); i++)
        offer_frame(&finder, method, offset);
    return finder.frames;
}
