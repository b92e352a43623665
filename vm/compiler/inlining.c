/* Finds what can be reached, and decides what to inline.
 *
 * A search from the method's start and its handlers ends at each instruction that is still unresolved, so most code
 * that has never run is left out. What it reaches becomes steps, in the order of the instructions. A call is followed
 * by its callee's steps if it has had one target, which is small, is not being inlined already, and has no instruction
 * that must be interpreted: the interpreter can come back only into the outermost method. A last pass, backwards, gives
 * each step its offset. */
#include "vm/compiler/inlining.h"

#include "vm/compiler/intrinsics.h"
#include "vm/compiler/space.h"
#include "vm/interp/shortcut.h"

enum { MOST_INLINED_INSTRUCTIONS = 28, MOST_INLINED_TICKS = 200, DEEPEST_INLINING = 7, MOST_STEPS_FOR_INLINING = 1200 };

/* What is known of one instruction of a scope. */
struct reach {
    uint32_t arrivals;
    bool is_reached, is_target, is_fresh;
};

struct search {
    struct method *method;
    struct reach *reaches;
    VECTOR(uint32_t) work;
    uint32_t reached;
    bool needs_interpreter;
};

static enum treatment treatment_of(struct method *method, const struct instruction *at, enum op op)
{
    if (op == OP_unresolved)
        return NOT_YET_RUN;
    if (op == OP_shortcut)
        return probe_kinds && ((const struct shortcut *)wide_pointer((uint32_t)at->x))->traits & SHORTCUT_REPORTS
                   ? INTERPRETED
                   : COMPILED;
    bool is_heard = op_properties[op].changes_owner && probe_kinds & PROBE_MONITORS;
    bool is_probed = is_heard || translation_site(method->translation, at)->probed;
    return op_properties[op].never_compiled || (is_probed && !probes_are_compiled()) ? INTERPRETED : COMPILED;
}

static void reach(struct search *search, uint32_t index, bool is_target, bool is_fresh)
{
    struct reach *found = &search->reaches[index];
    found->arrivals++;
    found->is_target |= is_target;
    found->is_fresh |= is_fresh;
    if (!found->is_reached)
        vector_push(&search->work, index);
    found->is_reached = true;
}

static void reach_by_jump(struct search *search, uint32_t from, uint32_t target, bool is_fresh)
{
    uint32_t index = (uint32_t)((struct instruction *)wide_pointer(target) - search->method->translation->code);
    reach(search, index, true, is_fresh || index <= from);
}

static void reach_successors(struct search *search, uint32_t index)
{
    const struct instruction *at = &search->method->translation->code[index];
    enum op op = search->method->translation->sites[index].op;
    enum treatment treatment = treatment_of(search->method, at, op);
    bool is_interpreted = treatment == INTERPRETED;
    search->reached++;
    search->needs_interpreter |= is_interpreted;
    if (op_has_target(op))
        reach_by_jump(search, index, (uint32_t)at->x, is_interpreted);
    const struct switch_table *table = op_is(op, KIND_SWITCH) ? wide_pointer((uint32_t)at->x) : NULL;
    for (uint32_t i = 0; table && i <= table->count; i++)
        reach_by_jump(search, index, table->cases[i].target, is_interpreted);
    if (treatment != NOT_YET_RUN && op_falls_through(op))
        reach(search, index + 1 + op_is(op, KIND_CALL), false, is_interpreted);
}

/* An inlined method's exception handlers are left to the interpreter. */
static struct search explore(struct method *method, bool is_outermost)
{
    const struct translation *translation = method->translation;
    struct search search = {.method = method, .reaches = meta_allocate(translation->count * sizeof(struct reach))};
    reach(&search, 0, false, is_outermost);
    for (uint32_t i = 0; is_outermost && translation->catches && i < method->info->handler_count; i++)
        reach_by_jump(&search, 0, translation->catches[i].instruction, true);
    while (search.work.count)
        reach_successors(&search, search.work.items[--search.work.count]);
    meta_free(search.work.items);
    return search;
}

static struct method *sole_callee(const struct instruction *at, const struct site *site)
{
    if (op_selects_callee(site->op) && site->targets_seen != 1)
        return NULL;
    bool is_virtual = op_properties[site->op].dispatch == BY_virtual;
    return wide_pointer(is_virtual ? ((const struct call *)at)->link : (uint32_t)at->x);
}

static bool may_inline(const struct inlining_plan *plan, const struct scope *scope, const struct method *callee)
{
    if (!callee->translation || shortcut_of(callee) || callee->successor || callee->tick_length > MOST_INLINED_TICKS ||
        scope->depth == DEEPEST_INLINING || plan->steps.count > MOST_STEPS_FOR_INLINING)
        return false;
    while (scope && scope->method != callee)
        scope = scope->caller;
    return !scope;
}

static void add_scope(struct inlining_plan *plan, struct scope contents, const struct reach *reaches);

/* Returns how many returns lead back, or -1 if the call is not inlined. */
static int32_t plan_call(struct inlining_plan *plan, const struct scope *scope)
{
    struct step *step = &plan->steps.items[plan->steps.count - 1];
    const struct call *call = (const struct call *)step->at;
    uint32_t base = scope->base + call->frame_slots;
    plan->extent = base > plan->extent ? base : plan->extent;
    struct method *callee = step->callee = sole_callee(step->at, step->site);
    step->intrinsic = callee ? intrinsic_for(callee) : NULL;
    if (!callee || step->intrinsic || !may_inline(plan, scope, callee))
        return -1;
    struct search search = explore(callee, false);
    int32_t returns = -1;
    if (!search.needs_interpreter && search.reached <= MOST_INLINED_INSTRUCTIONS) {
        step->treatment = INLINED;
        add_scope(plan,
                  (struct scope){.method = callee,
                                 .caller = scope,
                                 .call = call,
                                 .base = base,
                                 .depth = (uint16_t)(scope->depth + 1),
                                 .call_rests = scope->call_rests + call->rest},
                  search.reaches);
        returns = 0;
        for (uint32_t i = 0; i < callee->translation->count; i++)
            returns += search.reaches[i].is_reached && op_is(callee->translation->sites[i].op, KIND_RETURN);
    }
    meta_free(search.reaches);
    return returns;
}

static void add_scope(struct inlining_plan *plan, struct scope contents, const struct reach *reaches)
{
    const struct translation *translation = contents.method->translation;
    struct scope *scope = space_allocate(sizeof *scope);
    *scope = contents;
    scope->keeps_receiver = !(scope->method->access & ACC_STATIC) && !translation->stores_local_zero;
    scope->step_of = meta_allocate(translation->count * sizeof *scope->step_of);
    vector_push(&plan->scopes, scope);
    int32_t returns = -1;
    for (uint32_t i = 0; i < translation->count; i++) {
        if (!reaches[i].is_reached)
            continue;
        struct step step = {.scope = scope,
                            .at = &translation->code[i],
                            .site = &translation->sites[i],
                            .op = translation->sites[i].op,
                            .arrivals = reaches[i].arrivals + (returns > 1 ? (uint32_t)returns - 1 : 0),
                            .is_target = reaches[i].is_target || returns >= 0,
                            .is_fresh = reaches[i].is_fresh};
        step.treatment = treatment_of(scope->method, step.at, step.op);
        scope->step_of[i] = plan->steps.count;
        vector_push(&plan->steps, step);
        returns = op_is(step.op, KIND_CALL) && step.treatment == COMPILED ? plan_call(plan, scope) : -1;
    }
    scope->after = plan->steps.count;
}

void plan_make(struct inlining_plan *plan, struct method *method)
{
    *plan = (struct inlining_plan){0};
    struct search search = explore(method, true);
    add_scope(plan, (struct scope){.method = method}, search.reaches);
    meta_free(search.reaches);
    int32_t ahead = 0;
    for (uint32_t i = plan->steps.count; i-- > 0;) {
        struct step *step = &plan->steps.items[i];
        ahead += step->treatment == INLINED ? step->callee->tick_length : 0;
        step->offset = ahead + step->scope->call_rests;
    }
}

void plan_free(struct inlining_plan *plan)
{
    for (uint32_t i = 0; i < plan->steps.count; i++) {
        meta_free(plan->steps.items[i].values);
        meta_free(plan->steps.items[i].jumps.items);
    }
    for (uint32_t i = 0; i < plan->scopes.count; i++)
        meta_free(plan->scopes.items[i]->step_of);
    meta_free(plan->steps.items);
    meta_free(plan->scopes.items);
}
