/* What each kind of work costs. A change to a price changes decisions, and so needs a GC revision. */
#include "vm/gc/costs.h"
#include "vm/gc/flags.h"
#include "vm/gc/statistics.h"
#include "vm/machine.h"

enum { FIRST_UNITS_PER_NANO = 1024, PICOS_PER_NANO = 1000 };

/* Of GC revision 1. */
static const struct gc_work first_prices = {
    .pauses = 50000 * FIRST_UNITS_PER_NANO,
    .copied_bytes = 1000,
    .marked_bytes = 500,
    .compacted_bytes = 500,
    .scanned_bytes = 500,
    .swept_bytes = 10,
};

/* In picoseconds, as `datasets/study/run fit` found them. */
static const struct gc_work usual_prices = {
    .pauses = 7284692,
    .root_bytes = 32,
    .reference_objects = 0,
    .references = 10893,
    .far_references = 10663,
    .copied_bytes = 168,
    .copied_objects = 7109,
    .scattered_objects = 813,
    .evacuated_objects = 0,
    .relocated_objects = 32513,
    .marked_bytes = 107,
    .marked_objects = 0,
    .shared_objects = 7674,
    .block_objects = 21195,
    .counted_objects = 39802,
    .compacted_bytes = 0,
    .compacted_objects = 9751,
    .ranked_bytes = 73,
    .scanned_bytes = 286,
    .updated_objects = 0,
    .card_bytes = 0,
    .remembered_cards = 28184,
    .swept_bytes = 1,
    .holes = 44595,
    .distant_bytes = 0,
    .refills = 315740,
    .watched_stores = 693,
    .card_ticks = 53,
    .watched_ticks = 265,
    .guarded_ticks = 52,
    .relocating_ticks = 56,
};

const char *costs_name(enum work_kind kind)
{
#define WORK_NAME(name) #name,
    static const char *const names[] = {ALL_WORK(WORK_NAME)};
    return names[kind];
}

double costs_usual_price(enum work_kind kind)
{
    return (double)usual_prices.counts[kind] / PICOS_PER_NANO;
}

/* So that no sum overflows. */
double costs_highest_price(enum work_kind kind)
{
    return kind == WORK_pauses ? 1e7 : 1e3;
}

uint64_t costs_nanos_of(const struct gc_work *work)
{
    bool is_fitted = gc_revision_has(GC_CHANGE_fitted_costs);
    const uint64_t *prices = is_fitted ? usual_prices.counts : first_prices.counts;
    uint64_t sum = 0;
    for (size_t i = 0; i < WORK_KINDS; i++)
        sum += work->counts[i] * (gc_flags.given_prices >> i & 1 ? gc_flags.prices[i] : prices[i]);
    return is_fitted ? sum / PICOS_PER_NANO : sum / FIRST_UNITS_PER_NANO;
}

uint64_t costs_program_nanos(void)
{
    return machine_tick() * (gc_revision_has(GC_CHANGE_fitted_costs) ? NANOS_PER_TICK : FIRST_NANOS_PER_TICK);
}
