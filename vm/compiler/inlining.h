/* What to compile for one method: its instructions that can be reached, with those of small callees in their places.
 *
 * An inlined method keeps the frame that it would have had, at a fixed distance above its caller's. Only the stores to
 * that frame are put off, so the interpreter can take over at any instruction.
 *
 * Ticks: the interpreter's budget (see clock.h) for the method that a step is in is BUDGET plus the step's `offset`.
 * That offset sets aside the whole length of every inlined method that is still ahead. So while BUDGET is not negative,
 * no stop can fall before the next backward branch or real call, and only those need a test. */
#pragma once

#include "vm/interp/probing.h"
#include "vm/interp/translation.h"

struct intrinsic;
struct values;

/* The compiled method, or one inlined call in it. */
struct scope {
    struct method *method;
    const struct scope *caller;
    const struct call *call;
    uint32_t base; /* of its frame, in slots above the outermost */
    uint16_t depth;
    bool keeps_receiver; /* local 0 is never null */
    int32_t call_rests;  /* of the calls that lead here */
    uint32_t *step_of;   /* by instruction; only until the plan is freed */
    uint32_t after;      /* the step that it returns to */
};

enum treatment {
    COMPILED,
    INLINED,     /* a call, whose callee's steps follow */
    INTERPRETED, /* the interpreter runs it, and enters again at the next */
    NOT_YET_RUN, /* the interpreter runs it, and if it does so often the method is compiled again */
};

struct step {
    const struct scope *scope;
    struct instruction *at;
    const struct site *site;
    enum op op;
    enum treatment treatment;
    struct method *callee;             /* the only one that the call has been seen to reach, or NULL */
    const struct intrinsic *intrinsic; /* that stands for the callee, or NULL */
    int32_t offset;
    uint32_t arrivals; /* from steps before it */
    bool is_target;    /* of a jump */
    bool is_fresh;     /* control can also come from later steps or from the interpreter */

    /* While code is generated. */
    struct values *values;
    VECTOR(uint8_t *) jumps;
    uint8_t *address;
    enum probe_stage probe_stage;
};

struct inlining_plan {
    VECTOR(struct step) steps;
    VECTOR(struct scope *) scopes;
    uint32_t extent; /* the highest frame that a call makes, in slots above the outermost */
};

void plan_make(struct inlining_plan *plan, struct method *method);
void plan_free(struct inlining_plan *plan);

static inline struct step *plan_step_at(const struct inlining_plan *plan, const struct scope *scope,
                                        uint32_t instruction)
{
    const struct instruction *at = wide_pointer(instruction);
    return &plan->steps.items[scope->step_of[at - scope->method->translation->code]];
}
