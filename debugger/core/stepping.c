/* Decides where steps end. Only the methods in which a step can end are probed, so stepping over a call costs no more
 * than running it. */
#include "debugger/core/stepping.h"

#include "base/buffer_items.h"
#include "debugger/core/frames.h"
#include "debugger/core/ids.h"
#include "debugger/core/occurrences.h"
#include "vm/classfile/bytecode.h"

#define FRAMES(step) BUFFER_ITEMS(&(step)->frames, struct step_place)
#define FRAME_COUNT(step) BUFFER_COUNT(&(step)->frames, struct step_place)

static bool may_return_to(const struct source_step *step, struct method *method)
{
    return method->info && !(method->access & ACC_NATIVE) && !(step->is_backward && method->holder->is_hidden) &&
           step->admits(step, method->holder);
}

static bool is_among_frames(const struct source_step *step, const struct method *method)
{
    BUFFER_EACH (struct step_place, place, &step->frames)
        if (place->method == ids_method_id(method))
            return true;
    return false;
}

/* A step by lines enters no method that has none. */
static bool may_stop_in(const struct source_step *step, struct method *method)
{
    return may_return_to(step, method) &&
           (step->by_bytecode || frames_line(method, method->info->code_length - 1) >= 0 ||
            is_among_frames(step, method));
}

static struct step_place place_of(const struct frame *frame)
{
    return (struct step_place){ids_method_id(frame->method), frame->depth, frame->offset,
                               frames_line(frame->method, frame->offset)};
}

static bool is_in(const struct step_place *place, const struct moment *moment)
{
    return place->depth == moment->depth && place->method == moment->method;
}

static bool goes_anywhere(const struct source_step *step)
{
    return step->depth == STEP_INTO || FRAME_COUNT(step) == 0;
}

/* The frame that a step over stays in, or NULL. */
static const struct step_place *own_frame(const struct source_step *step)
{
    return step->is_top_admitted && FRAME_COUNT(step) ? &FRAMES(step)[FRAME_COUNT(step) - 1] : NULL;
}

static const struct step_place *calling_frame(const struct source_step *step)
{
    size_t count = FRAME_COUNT(step) - step->is_top_admitted;
    return count ? &FRAMES(step)[count - 1] : NULL;
}

static bool wants_bytecode(struct moment_watcher *watcher, struct method *method, uint32_t offset)
{
    const struct source_step *step = (struct source_step *)watcher;
    if (goes_anywhere(step))
        return offset == PROBE_ANY_OFFSET ? may_stop_in(step, method) : step->admits(step, method->holder);
    uint64_t id = ids_method_id(method);
    if (step->is_backward) {
        const struct step_place *own = own_frame(step), *caller = calling_frame(step);
        return (own && own->method == id && step->depth == STEP_OVER) ||
               (caller && caller->method == id && (offset == PROBE_ANY_OFFSET || offset == caller->offset));
    }
    if (step->ends_at_next_call && (offset == 0 || offset == PROBE_ANY_OFFSET) && may_stop_in(step, method))
        return true;
    for (size_t i = FRAME_COUNT(step) - (step->depth == STEP_OUT && step->is_top_admitted); i-- > 0;)
        if (FRAMES(step)[i].method == id)
            return true;
    return false;
}

/* Whether the thread has left the line, or the frame, that it was seen in last. */
static bool moves_on(struct source_step *step, const struct occurrence *occurrence)
{
    const struct moment *moment = &occurrence->moment;
    struct step_place last = step->last;
    step->last = (struct step_place){moment->method, moment->depth, moment->offset,
                                     frames_line(occurrence->method, moment->offset)};
    return step->by_bytecode || last.line < 0 || occurrence->enters || !is_in(&last, moment) ||
           last.line != step->last.line;
}

static bool ends_backward_step(struct source_step *step, const struct occurrence *occurrence)
{
    const struct step_place *own = own_frame(step), *caller = calling_frame(step);
    if (caller && is_in(caller, &occurrence->moment))
        return occurrence->moment.offset == caller->offset;
    return step->depth == STEP_OVER && own && is_in(own, &occurrence->moment) && moves_on(step, occurrence);
}

static bool ends_forward_step(struct source_step *step, const struct occurrence *occurrence)
{
    const struct moment *moment = &occurrence->moment;
    if (step->ends_at_next_call && occurrence->enters && moment->depth <= FRAMES(step)[0].depth &&
        may_stop_in(step, occurrence->method))
        return true;
    /* A new frame in the place of old ones shows that those have returned. */
    for (size_t i = FRAME_COUNT(step); occurrence->enters && i-- > 0 && FRAMES(step)[i].depth >= moment->depth;)
        FRAMES(step)[i].method = 0;
    for (size_t i = FRAME_COUNT(step); i-- > 0 && FRAMES(step)[i].depth >= moment->depth;)
        if (is_in(&FRAMES(step)[i], moment))
            return &FRAMES(step)[i] != own_frame(step) || (step->depth == STEP_OVER && moves_on(step, occurrence));
    return false;
}

static bool is_in_new_initialiser(const struct source_step *step)
{
    LOCAL_BUFFER(frames);
    frames_list(current_thread, &frames);
    const struct frame *frame = BUFFER_ITEMS(&frames, struct frame);
    for (size_t left = BUFFER_COUNT(&frames, struct frame); left > 1; left--, frame++) {
        const uint8_t *code = frame[1].method->info->code;
        if (frame->method->name == SYMBOL("<clinit>") && code && code[frame[1].offset] != BC_new)
            return !is_among_frames(step, frame->method);
    }
    return false;
}

static bool stops_at(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    struct source_step *step = (struct source_step *)watcher;
    const struct moment *moment = &occurrence->moment;
    if (moment->thread != step->thread)
        return false;
    if (step->skips_first_instruction && is_in(&step->last, moment) && moment->subject == step->last.offset) {
        step->skips_first_instruction = moment->offset < moment->subject;
        return false;
    }
    step->skips_first_instruction = false;
    if (goes_anywhere(step))
        return may_stop_in(step, occurrence->method) && !(step->skips_initialisers && is_in_new_initialiser(step)) &&
               moves_on(step, occurrence);
    return (step->is_backward ? ends_backward_step : ends_forward_step)(step, occurrence);
}

/* A thread that was preempted is shown at an instruction at which it has yet to arrive. */
static bool has_yet_to_arrive(const struct thread *thread, const struct frame *top)
{
    return top->map.references && thread->state == THREAD_RUNNABLE &&
           (thread != current_thread || occurrences_now.moment.kind == MOMENT_PAUSE);
}

static void begin_stretch(struct moment_watcher *watcher)
{
    struct source_step *step = (struct source_step *)watcher;
    const struct thread *thread = ids_thread(step->thread);
    const struct step_place *own = goes_anywhere(step) ? NULL : own_frame(step);
    step->last = (struct step_place){0};
    LOCAL_BUFFER(frames);
    if (thread)
        frames_list(thread, &frames);
    BUFFER_EACH (struct frame, frame, &frames) {
        if (own ? frame->depth != own->depth : !may_stop_in(step, frame->method))
            continue;
        step->last = place_of(frame);
        if (frame == (struct frame *)frames.data && has_yet_to_arrive(thread, frame) && frame->map.first_offset > 0)
            step->last.line = frames_line(frame->method, frame->map.first_offset - 1U);
        return;
    }
}

bool step_begin(struct source_step *step)
{
    step->watcher = (struct moment_watcher){.kinds = MOMENTS(ARRIVAL),
                                            .wants_bytecode = wants_bytecode,
                                            .begin_stretch = begin_stretch,
                                            .stops_at = stops_at,
                                            .next = step->watcher.next};
    const struct thread *thread = ids_thread(step->thread);
    LOCAL_BUFFER(frames);
    if (thread)
        frames_list(thread, &frames);
    const struct frame *top = BUFFER_ITEMS(&frames, struct frame);
    step->frames.length = 0;
    for (size_t i = BUFFER_COUNT(&frames, struct frame); i-- > 0;)
        if (may_return_to(step, top[i].method))
            BUFFER_PUSH(&step->frames, struct step_place, place_of(&top[i]));
    step->is_top_admitted = top && may_stop_in(step, top->method);
    step->skips_first_instruction = top && !step->is_backward && has_yet_to_arrive(thread, top);
    step->last = top ? place_of(top) : (struct step_place){0};
    step->ends_at_next_call = step->is_top_admitted && FRAME_COUNT(step) == 1 &&
                              (BUFFER_COUNT(&frames, struct frame) > 1 || top->method->name == SYMBOL("<clinit>"));
    return step->depth != STEP_OUT || calling_frame(step);
}

void step_free(struct source_step *step)
{
    buffer_free(&step->frames);
}

bool step_admits_own(const struct source_step *step, struct class *class)
{
    (void)step;
    return frames_is_own(class);
}
