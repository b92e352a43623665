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

static unsigned variations_of(const struct choice *choice)
{
    switch (choice->kind) {
    case CHOICE_NOTIFY:
        return VARIATION(NOTIFY);
    case CHOICE_SPURIOUS:
        return VARIATION(SPURIOUS);
    case CHOICE_TIMEOUT:
        return VARIATION(TIMEOUTS);
    case CHOICE_COLLECT:
        return VARIATION(GC) | (choice->argument & PERTURB_FORGET_DEAD_LOCALS ? VARIATION(LIVENESS) : 0);
    case CHOICE_REHASH:
        return VARIATION(HASHES);
    case CHOICE_POSTPONE:
        return VARIATION(MOUNTING);
    case CHOICE_CARRIERS:
        return VARIATION(CARRIERS);
    case CHOICE_DELAY:
        return VARIATION(CLOCK);
    default:
        return choice->moment.kind == AT_CLASS_INIT ? VARIATION(CLASS_INIT) : 0;
    }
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
