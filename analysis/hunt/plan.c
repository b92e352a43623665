/* What can be read off a plan. */
#include "analysis/hunt/plan.h"

#include "analysis/origin.h"
#include "base/buffer_items.h"
#include "vm/control/perturbation.h"

#define VARIATION_ROW(identifier, spelling, words) {spelling, words},
const struct variation_info variation_info[VARIATION_COUNT] = {VARIATIONS(VARIATION_ROW)};

uint64_t choice_point_key(const struct choice_point *moment)
{
    return origin_mix(moment->site, (uint64_t)moment->thread << 32 | moment->occurrence) | 1;
}

void plan_copy(struct plan *into, const struct plan *from)
{
    into->setting = from->setting;
    into->choices.length = 0;
    buffer_append(&into->choices, from->choices.data, from->choices.length);
}

size_t plan_preemptions(const struct plan *plan)
{
    size_t count = 0;
    BUFFER_EACH (const struct choice, choice, &plan->choices)
        count += choice_preempts(choice);
    return count;
}

bool plan_has(const struct plan *plan, enum choice_kind kind)
{
    BUFFER_EACH (const struct choice, choice, &plan->choices)
        if (choice->kind == kind)
            return true;
    return false;
}

unsigned choice_kind_variations(enum choice_kind kind)
{
    static const unsigned variations[] = {
        [CHOICE_NOTIFY] = VARIATION(NOTIFY),
        [CHOICE_SPURIOUS] = VARIATION(SPURIOUS),
        [CHOICE_STALL] = VARIATION(TIMEOUTS),
        [CHOICE_TIMEOUT] = VARIATION(TIMEOUTS),
        [CHOICE_COLLECT] = VARIATION(GC),
        [CHOICE_REHASH] = VARIATION(HASHES),
        [CHOICE_DELAY] = VARIATION(CLOCK),
        [CHOICE_POSTPONE] = VARIATION(MOUNTING),
        [CHOICE_CARRIERS] = VARIATION(CARRIERS),
        [CHOICE_DATE] = VARIATION(DATE),
        [CHOICE_SHORT_READ] = VARIATION(SHORT_IO),
        [CHOICE_SHORT_WRITE] = VARIATION(SHORT_IO),
        [CHOICE_LISTING] = VARIATION(DIRECTORY_ORDER),
        [CHOICE_PORT] = VARIATION(PORTS),
        [CHOICE_LATENESS] = VARIATION(CLOCK),
        [CHOICE_STALE_READ] = VARIATION(MEMORY),
        [CHOICE_WEAK_FAILURE] = VARIATION(MEMORY),
    };
    return variations[kind];
}

static unsigned variations_of(const struct choice *choice)
{
    bool forgets = choice->kind == CHOICE_COLLECT && choice->argument & PERTURB_FORGET_DEAD_LOCALS;
    return choice_kind_variations(choice->kind) | (forgets ? VARIATION(LIVENESS) : 0) |
           (choice->moment.kind == AT_CLASS_INIT ? VARIATION(CLASS_INIT) : 0);
}

unsigned plan_variations(const struct plan *plan)
{
    unsigned variations = 0;
    BUFFER_EACH (const struct choice, choice, &plan->choices)
        variations |= variations_of(choice);
    return variations;
}

uint64_t plan_schedule_hash(const struct plan *plan)
{
    uint64_t hash = 1;
    BUFFER_EACH (const struct choice, choice, &plan->choices)
        if (choice->kind <= CHOICE_TIMEOUT || choice->kind == CHOICE_POSTPONE)
            hash = origin_mix(origin_mix(hash, choice_point_key(&choice->moment)),
                              (uint64_t)choice->kind << 32 | choice->argument);
    return hash;
}
