/* Only entries, returns, throws, handlers and thread switches change which stack runs, so only those are probed. At
 * each, the ticks since the one before belong to the frame that runs now; or, if that has just been entered, to its
 * caller. The stacks form a tree, and a shadow of the running one spares most of each walk. */
#include "analysis/activity/tick_profile.h"

#include "base/buffer_items.h"
#include "base/key_map.h"
#include "base/printable.h"
#include "vm/classfile/bytecode.h"
#include "vm/inspect/probes.h"
#include "vm/inspect/stacks.h"
#include "vm/machine.h"

/* Stacks are numbered from 1, callers first. 0 is the empty one. */
struct profiled_stack {
    uint32_t caller;
    struct method *method;
    uint64_t ticks, total_ticks;
};

struct shadow_frame {
    const union value *frame;
    struct method *method;
    uint32_t stack;
};

struct profiled_method {
    struct method *method;
    uint64_t self_ticks, total_ticks;
    uint32_t first_stack;
};

static struct {
    bool is_on;
    uint64_t from, charged_until;
    struct buffer stacks, shadow, unseen;
    struct key_map callees; /* from a stack and a method to a stack */
} profile;

static struct profiled_stack *stack_at(uint32_t number)
{
    return &BUFFER_ITEMS(&profile.stacks, struct profiled_stack)[number];
}

static struct shadow_frame *shadow_top(void)
{
    return profile.shadow.length ? (struct shadow_frame *)(profile.shadow.data + profile.shadow.length) - 1 : NULL;
}

static void pop_above(const union value *frame)
{
    while (shadow_top() && shadow_top()->frame > frame)
        profile.shadow.length -= sizeof(struct shadow_frame);
}

static void push(struct shadow_frame frame)
{
    uint32_t caller = shadow_top() ? shadow_top()->stack : 0;
    uint64_t *known = key_map_at(&profile.callees, (uint64_t)caller << 32 | narrow_pointer(frame.method));
    if (!*known) {
        *known = BUFFER_COUNT(&profile.stacks, struct profiled_stack);
        BUFFER_PUSH(&profile.stacks, struct profiled_stack, {.caller = caller, .method = frame.method});
    }
    frame.stack = (uint32_t)*known;
    BUFFER_PUSH(&profile.shadow, struct shadow_frame, frame);
}

static bool is_shadowed(const struct stack_walk *walk)
{
    pop_above(walk->frame);
    return shadow_top() && shadow_top()->frame == walk->frame && shadow_top()->method == walk->method;
}

/* Makes the shadow that of the frames which the walk has yet to visit. */
static void follow(struct stack_walk walk)
{
    bool has_met = false;
    while (!has_met && stack_next(&walk))
        if (!(has_met = is_shadowed(&walk))) {
            pop_above(walk.frame - 1);
            BUFFER_PUSH(&profile.unseen, struct shadow_frame, {.frame = walk.frame, .method = walk.method});
        }
    if (!has_met)
        profile.shadow.length = 0;
    for (size_t i = BUFFER_COUNT(&profile.unseen, struct shadow_frame); i-- > 0;)
        push(BUFFER_ITEMS(&profile.unseen, struct shadow_frame)[i]);
    profile.unseen.length = 0;
}

/* A native method takes no ticks. */
static void charge_until(uint64_t tick)
{
    if (tick <= profile.charged_until)
        return;
    uint32_t stack = shadow_top() ? shadow_top()->stack : 0;
    while (stack && stack_at(stack)->method->access & ACC_NATIVE)
        stack = stack_at(stack)->caller;
    stack_at(stack)->ticks += tick - profile.charged_until;
    profile.charged_until = tick;
}

static uint32_t bytecodes_before(const struct method *method, uint32_t end)
{
    uint32_t count = 0;
    for (uint32_t offset = 0; offset < end; count++)
        offset += bytecode_length(method->info->code, method->info->code_length, offset);
    return count;
}

/* A method's first instruction may stand for several bytecodes, and a stop before it comes before its arrival. */
static void catch_up(bool enters)
{
    struct stack_walk walk = stack_walk(current_thread);
    if (!stack_next(&walk))
        return;
    struct frame_map map = stack_frame_map(&walk);
    if (enters || (map.references && (map.first_offset == 0 || walk.offset == 0) && !is_shadowed(&walk))) {
        follow(walk);
        charge_until(machine_tick() - bytecodes_before(walk.method, walk.offset));
        push((struct shadow_frame){.frame = walk.frame, .method = walk.method});
    } else {
        follow(stack_walk(current_thread));
    }
    charge_until(machine_tick());
}

static bool is_return(const struct method *method, uint32_t offset)
{
    return method->info->code[offset] >= BC_ireturn && method->info->code[offset] <= BC_return;
}

static bool changes_stack(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                          struct method *callee)
{
    (void)kind;
    (void)field;
    (void)callee;
    if (offset == PROBE_ANY_OFFSET || offset == 0 || is_return(method, offset))
        return true;
    for (uint32_t i = 0; i < method->info->handler_count; i++)
        if (method->info->handlers[i].handler == offset)
            return true;
    return false;
}

static void on_arrived(struct observer *observer, const struct arrival *arrival)
{
    (void)observer;
    if (!profile.is_on)
        return;
    catch_up(arrival->enters);
    if (is_return(arrival->method, arrival->last)) {
        charge_until(machine_tick() + 1);
        pop_above(arrival->frame - 1);
    }
}

static void on_thrown(struct observer *observer, uint32_t exception)
{
    (void)observer;
    (void)exception;
    if (profile.is_on)
        catch_up(false);
}

static void on_thread_changed(struct observer *observer, const struct thread *thread, bool takes_over)
{
    (void)observer;
    if (!profile.is_on || !takes_over)
        return;
    catch_up(false);
    profile.shadow.length = 0;
    follow(stack_walk(thread));
}

struct observer *tick_profile_observer(void)
{
    static struct observer observer = {.arrived = on_arrived, .thrown = on_thrown, .thread_changed = on_thread_changed};
    return &observer;
}

void tick_profile_begin(void)
{
    profile.is_on = true;
    profile.from = profile.charged_until = machine_tick();
    BUFFER_PUSH(&profile.stacks, struct profiled_stack, {0});
    follow(stack_walk(current_thread));
    probe_select(PROBE_ARRIVAL, changes_stack);
}

static bool is_recursive(const struct profiled_stack *stack)
{
    uint32_t outer = stack->caller;
    while (outer && stack_at(outer)->method != stack->method)
        outer = stack_at(outer)->caller;
    return outer;
}

static int most_ticks_first(const void *left, const void *right)
{
    const struct profiled_method *a = left, *b = right;
    int order = LARGER_FIRST(a->self_ticks, b->self_ticks);
    return order ? order : LARGER_FIRST(b->first_stack, a->first_stack);
}

/* Leaves in `places` each method's index plus one. */
static json_t *describe_methods(struct key_map *places)
{
    LOCAL_BUFFER(methods);
    for (uint32_t i = 1; i < BUFFER_COUNT(&profile.stacks, struct profiled_stack); i++) {
        const struct profiled_stack *stack = stack_at(i);
        if (!stack->total_ticks)
            continue;
        uint64_t *place = key_map_at(places, (uintptr_t)stack->method);
        if (!*place) {
            BUFFER_PUSH(&methods, struct profiled_method, {.method = stack->method, .first_stack = i});
            *place = BUFFER_COUNT(&methods, struct profiled_method);
        }
        struct profiled_method *method = &BUFFER_ITEMS(&methods, struct profiled_method)[*place - 1];
        method->self_ticks += stack->ticks;
        method->total_ticks += is_recursive(stack) ? 0 : stack->total_ticks;
    }
    BUFFER_SORT(&methods, struct profiled_method, most_ticks_first);
    json_t *rows = json_array();
    BUFFER_EACH (struct profiled_method, each, &methods) {
        json_array_append_new(
            rows, json_pack("{so so so sI sI}", "class", printable_json(class_external_name(each->method->holder)),
                            "name", printable_json(each->method->name->text), "descriptor",
                            printable_json(each->method->descriptor->text), "self_ticks", (json_int_t)each->self_ticks,
                            "total_ticks", (json_int_t)each->total_ticks));
        *key_map_at(places, (uintptr_t)each->method) = json_array_size(rows);
    }
    return rows;
}

static json_t *describe_stacks(const struct key_map *method_places)
{
    struct key_map places = {0};
    json_t *rows = json_array();
    for (uint32_t i = 1; i < BUFFER_COUNT(&profile.stacks, struct profiled_stack); i++) {
        const struct profiled_stack *stack = stack_at(i);
        if (!stack->total_ticks)
            continue;
        json_t *caller = stack->caller ? json_integer((json_int_t)key_map_get(&places, stack->caller)) : json_null();
        *key_map_at(&places, i) = json_array_size(rows);
        json_array_append_new(rows, json_pack("{so sI sI sI}", "caller", caller, "method",
                                              (json_int_t)key_map_get(method_places, (uintptr_t)stack->method) - 1,
                                              "self_ticks", (json_int_t)stack->ticks, "total_ticks",
                                              (json_int_t)stack->total_ticks));
    }
    key_map_free(&places);
    return rows;
}

json_t *tick_profile_end(void)
{
    catch_up(false);
    profile.is_on = false;
    for (uint32_t i = (uint32_t)BUFFER_COUNT(&profile.stacks, struct profiled_stack); i-- > 1;) {
        stack_at(i)->total_ticks += stack_at(i)->ticks;
        stack_at(stack_at(i)->caller)->total_ticks += stack_at(i)->total_ticks;
    }
    struct key_map places = {0};
    json_t *methods = describe_methods(&places), *stacks = describe_stacks(&places);
    key_map_free(&places);
    key_map_free(&profile.callees);
    buffer_free(&profile.stacks);
    buffer_free(&profile.shadow);
    buffer_free(&profile.unseen);
    return json_pack("{sI sI so so}", "from", (json_int_t)profile.from, "to", (json_int_t)machine_tick(), "methods",
                     methods, "stacks", stacks);
}
