/* Interns stacks by the hash of their methods and offsets. */
#include "analysis/oom/call_stacks.h"

#include "analysis/heap/names.h"
#include "analysis/oom/own_code.h"
#include "base/printable.h"
#include "vm/inspect/loaders.h"

#include <xxhash.h>

struct code_position {
    uint32_t method, offset;
};

struct described_frame {
    json_t *words;
    bool is_library, is_users;
};

struct stack {
    json_t *frames;
    size_t first_own, first_users; /* the second lies past the end if there is none */
    uint32_t submitter;
};

jref call_frame_receiver(const struct stack_walk *walk)
{
    return walk->method->access & ACC_STATIC ? 0 : stack_local_reference(walk, 0);
}

json_t *call_frame_json(struct method *method, uint32_t offset)
{
    LOCAL_TEXT(text);
    stack_describe_frame(&text, method, offset);
    return printable_json(text_chars(&text));
}

static struct described_frame frame_at(struct call_stacks *stacks, struct code_position place)
{
    uint64_t *number = key_map_at(&stacks->frames_by_place, (uint64_t)place.method << 32 | place.offset);
    if (!*number) {
        struct method *method = wide_pointer(place.method);
        const char *class = class_external_name(method->holder);
        BUFFER_PUSH(&stacks->frames, struct described_frame,
                    {call_frame_json(method, place.offset), names_is_library(class), own_code_has(class)});
        *number = BUFFER_COUNT(&stacks->frames, struct described_frame);
    }
    return BUFFER_ITEMS(&stacks->frames, struct described_frame)[*number - 1];
}

uint32_t call_stacks_capture(struct call_stacks *stacks, uint32_t depth)
{
    static struct code_position places[CALL_STACK_LIMIT];
    if (stacks->unloaded != class_event_counts().unloaded) {
        stacks->unloaded = class_event_counts().unloaded;
        key_map_free(&stacks->stacks_by_hash);
        key_map_free(&stacks->frames_by_place);
    }
    size_t count = 0;
    for (struct stack_walk walk = stack_walk(current_thread); count < depth && stack_next(&walk);)
        if (!(walk.method->marks & MARK_HIDDEN))
            places[count++] = (struct code_position){narrow_pointer(walk.method), walk.offset};
    uint64_t *number = key_map_at(&stacks->stacks_by_hash, XXH3_64bits(places, count * sizeof *places));
    if (*number)
        return *number;
    struct stack stack = {.frames = json_array()};
    for (size_t i = 0; i < count; i++) {
        struct described_frame frame = frame_at(stacks, places[i]);
        json_array_append(stack.frames, frame.words);
        stack.first_own += frame.is_library && stack.first_own == i;
        stack.first_users += !frame.is_users && stack.first_users == i;
    }
    stack.first_own = stack.first_own < count ? stack.first_own : 0;
    BUFFER_PUSH(&stacks->stacks, struct stack, stack);
    return *number = call_stacks_count(stacks);
}

static const struct stack *stack_at(const struct call_stacks *stacks, uint32_t stack)
{
    return &BUFFER_ITEMS(&stacks->stacks, struct stack)[stack - 1];
}

uint32_t call_stacks_join(struct call_stacks *stacks, uint32_t stack, uint32_t submitter)
{
    uint64_t *number = key_map_at(&stacks->stacks_by_hash, (uint64_t)stack << 32 | submitter);
    if (*number)
        return *number;
    struct stack joined = *stack_at(stacks, stack);
    joined.submitter = submitter;
    json_incref(joined.frames);
    BUFFER_PUSH(&stacks->stacks, struct stack, joined);
    return *number = call_stacks_count(stacks);
}

uint32_t call_stacks_submitter(const struct call_stacks *stacks, uint32_t stack)
{
    return stack ? stack_at(stacks, stack)->submitter : 0;
}

json_t *call_stacks_users_frame(const struct call_stacks *stacks, uint32_t stack)
{
    return stack ? json_array_get(stack_at(stacks, stack)->frames, stack_at(stacks, stack)->first_users) : NULL;
}

uint32_t call_stacks_count(const struct call_stacks *stacks)
{
    return BUFFER_COUNT(&stacks->stacks, struct stack);
}

void call_stacks_free(struct call_stacks *stacks)
{
    BUFFER_EACH (struct stack, stack, &stacks->stacks)
        json_decref(stack->frames);
    BUFFER_EACH (struct described_frame, frame, &stacks->frames)
        json_decref(frame->words);
    buffer_free(&stacks->stacks);
    buffer_free(&stacks->frames);
    key_map_free(&stacks->stacks_by_hash);
    key_map_free(&stacks->frames_by_place);
}

json_t *call_stacks_whole(const struct call_stacks *stacks, uint32_t stack)
{
    return stack ? json_incref(stack_at(stacks, stack)->frames) : json_array();
}

json_t *call_stacks_own(const struct call_stacks *stacks, uint32_t stack, size_t limit)
{
    json_t *array = json_array();
    const struct stack *kept = stack ? stack_at(stacks, stack) : NULL;
    for (size_t i = 0; kept && i < limit && kept->first_own + i < json_array_size(kept->frames); i++)
        json_array_append(array, json_array_get(kept->frames, kept->first_own + i));
    if (limit > 1 && call_stacks_users_frame(stacks, stack) && kept->first_users >= kept->first_own + limit)
        json_array_set(array, limit - 1, call_stacks_users_frame(stacks, stack));
    return array;
}
