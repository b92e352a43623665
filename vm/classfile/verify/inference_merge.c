/* Joins types and states where paths meet, and copies the parts of a state that an instruction changes. */
#include "vm/classfile/verify/inference.h"

#include <string.h>

static vtype common_superclass(struct verification *v, struct class *one, struct class *other)
{
    while (!verification_extends(v, other, one))
        one = v->hierarchy->super(one);
    return v->hierarchy->super(one) ? type_alias_of(v, one) : v->object;
}

/* When `assigning`, the question is only whether the answer is `target`, and anything may stand for an interface. */
static vtype join_classes(struct verification *v, vtype value, vtype target, bool assigning)
{
    if (value == target || target == v->object)
        return target;
    if (value == v->object && !assigning)
        return value;
    struct class *target_class = verification_load(v, target);
    if (target_class && verification_is_interface(v, target_class))
        return assigning ? target : v->object;
    struct class *value_class = target_class && value != v->object ? verification_load(v, value) : NULL;
    if (!value_class || verification_is_interface(v, value_class))
        return v->object;
    if (verification_extends(v, value_class, target_class))
        return target;
    if (assigning)
        return v->object;
    return verification_extends(v, target_class, value_class) ? value : common_superclass(v, value_class, target_class);
}

static bool fits_any_array(const struct verification *v, vtype type)
{
    return type == v->cloneable || type == v->serializable;
}

/* Towards any other type, int[][] is just Object[]. */
static vtype without_primitive(const struct verification *v, vtype type)
{
    return type_is_class(type_element(type)) ? type : type - type_element(type) - ONE_DIMENSION + v->object;
}

static vtype join(struct verification *v, vtype value, vtype target, bool assigning)
{
    if (value == target)
        return value;
    if (!type_is_reference(value) || !type_is_reference(target))
        return TYPE_TOP;
    if (value == TYPE_NULL || target == TYPE_NULL)
        return value == TYPE_NULL ? target : value;
    if (!type_is_array(value) && !type_is_array(target))
        return join_classes(v, value, target, assigning);
    if (target == v->object || fits_any_array(v, target))
        return target;
    if (value == v->object || fits_any_array(v, value))
        return value;

    value = without_primitive(v, value);
    target = without_primitive(v, target);
    vtype flatter = type_dimensions(value) < type_dimensions(target) ? value : target;
    vtype dimensions = flatter - type_element(flatter);
    if (type_dimensions(value) == type_dimensions(target))
        return dimensions + join_classes(v, type_element(value), type_element(target), assigning);
    return fits_any_array(v, type_element(flatter)) ? flatter : dimensions + v->object;
}

bool inference_is_assignable(struct inference *f, vtype from, vtype to)
{
    return join(f->v, from, to, true) == to && f->v->outcome == VERIFY_PASSED;
}

vtype *inference_copy_locals(struct inference *f, struct inferred_state *state, uint32_t count)
{
    vtype *locals = verification_allocate(f->v, count * sizeof *locals);
    memcpy(locals, state->locals, (count < state->local_count ? count : state->local_count) * sizeof *locals);
    state->locals = locals;
    state->local_count = count;
    return locals;
}

struct active_subroutine *inference_copy_subroutines(struct inference *f, struct inferred_state *state, uint32_t count)
{
    struct active_subroutine *copies = verification_allocate(f->v, count * sizeof *copies);
    for (uint32_t i = 0; i < count; i++) {
        copies[i].touched = verification_allocate(f->v, f->mask_words * sizeof(uint64_t));
        if (i < state->subroutine_count) {
            copies[i].entry = state->subroutines[i].entry;
            memcpy(copies[i].touched, state->subroutines[i].touched, f->mask_words * sizeof(uint64_t));
        }
    }
    state->subroutines = copies;
    state->subroutine_count = count;
    return copies;
}

/* The copy is also an array, with the top first. */
static struct stack_item *copy_stack(struct inference *f, struct inferred_state *state)
{
    struct stack_item *items = verification_allocate(f->v, state->stack_slots * sizeof *items), *copy = items;
    for (const struct stack_item *item = state->stack; item; item = item->below, copy++)
        *copy = (struct stack_item){item->type, item->below ? copy + 1 : NULL};
    state->stack = items;
    return items;
}

void inference_touch(struct inference *f, struct inferred_state *state, uint32_t local)
{
    struct active_subroutine *copies = NULL;
    f->v->effort_left -= state->subroutine_count;
    for (uint32_t i = 0; i < state->subroutine_count && f->v->effort_left >= 0; i++) {
        if (subroutine_touched(&state->subroutines[i], local))
            continue;
        if (!copies)
            copies = inference_copy_subroutines(f, state, state->subroutine_count);
        copies[i].touched[local / 64] |= (uint64_t)1 << local % 64;
    }
}

void inference_replace(struct inference *f, struct inferred_state *state, vtype first, vtype last, vtype replacement)
{
    f->v->effort_left -= state->local_count + state->stack_slots;
    vtype *locals = NULL;
    for (uint32_t i = 0; i < state->local_count; i++) {
        if (state->locals[i] < first || state->locals[i] > last)
            continue;
        if (!locals)
            locals = inference_copy_locals(f, state, state->local_count);
        locals[i] = replacement;
        inference_touch(f, state, i);
    }
    struct stack_item *items = NULL;
    uint32_t depth = 0;
    for (const struct stack_item *item = state->stack; item; item = item->below, depth++) {
        if (item->type < first || item->type > last)
            continue;
        if (!items)
            items = copy_stack(f, state);
        items[depth].type = replacement;
    }
}

static bool merge_stack(struct inference *f, const struct inferred_state *state, struct flow_node *node)
{
    if (state->stack_slots != node->state.stack_slots)
        return inference_refuse(f, "Inconsistent stack height %u != %u", state->stack_slots, node->state.stack_slots);
    const struct stack_item *known = node->state.stack, *arriving = state->stack;
    for (; known != arriving; known = known->below, arriving = arriving->below) {
        /* An unusable item takes any other of its size. */
        if (type_is_wide(known->type) != type_is_wide(arriving->type))
            return inference_refuse(f, "Mismatched stack types");
        if (!inference_is_assignable(f, arriving->type, known->type))
            break;
    }
    if (known == arriving)
        return true;
    struct stack_item *item = copy_stack(f, &node->state);
    for (arriving = state->stack; arriving; arriving = arriving->below, item++) {
        item->type = join(f->v, item->type, arriving->type, false);
        if (item->type == TYPE_TOP)
            return inference_refuse(f, "Mismatched stack types");
    }
    node->changed = true;
    return true;
}

static void merge_locals(struct inference *f, const struct inferred_state *state, struct flow_node *node)
{
    struct inferred_state *known = &node->state;
    if (known->local_count > state->local_count) {
        known->local_count = state->local_count;
        node->changed = true;
    }
    if (known->locals == state->locals)
        return;
    uint32_t i = 0;
    while (i < known->local_count &&
           (state->locals[i] == known->locals[i] || inference_is_assignable(f, state->locals[i], known->locals[i])))
        i++;
    if (i == known->local_count)
        return;
    vtype *locals = inference_copy_locals(f, known, known->local_count);
    for (; i < known->local_count; i++)
        locals[i] = join(f->v, state->locals[i], locals[i], false);
    while (known->local_count > 0 && locals[known->local_count - 1] == TYPE_TOP)
        known->local_count--;
    node->changed = true;
}

/* Keeps the subroutines that both states are in, with the locals that either has touched. Without `merged` it only
 * finds out whether that differs from `known`. */
static bool join_subroutines(struct inference *f, const struct inferred_state *state, struct inferred_state *known,
                             struct active_subroutine *merged)
{
    bool differs = false;
    uint32_t kept = 0, next = 0;
    for (uint32_t i = 0; i < known->subroutine_count; i++) {
        struct active_subroutine ours = known->subroutines[i];
        uint32_t match = next;
        while (match < state->subroutine_count && state->subroutines[match].entry != ours.entry)
            match++;
        f->v->effort_left -= (int64_t)(match - next + f->mask_words);
        if (match == state->subroutine_count)
            continue;
        next = match + 1;
        for (size_t word = 0; word < f->mask_words; word++) {
            uint64_t added = state->subroutines[match].touched[word] & ~ours.touched[word];
            differs |= added != 0;
            if (merged)
                ours.touched[word] |= added;
        }
        if (merged)
            merged[kept] = ours;
        kept++;
    }
    differs |= kept < known->subroutine_count;
    if (merged)
        known->subroutine_count = kept;
    return differs;
}

bool inference_merge(struct inference *f, const struct inferred_state *state, struct flow_node *node)
{
    struct inferred_state *known = &node->state;
    if (!node->reached) {
        *known = *state;
        node->reached = node->changed = true;
        return verification_spend(f->v, 1);
    }
    TRY(verification_spend(f->v, 1 + state->local_count + state->stack_slots) && merge_stack(f, state, node));
    merge_locals(f, state, node);
    if (join_subroutines(f, state, known, NULL)) {
        join_subroutines(f, state, known, inference_copy_subroutines(f, known, known->subroutine_count));
        node->changed = true;
    }
    node->changed |= (state->flags & ~known->flags) != 0;
    known->flags |= state->flags;
    return f->v->outcome == VERIFY_PASSED;
}
