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
    .ticks = 3 * FIRST_UNITS_PER_NANO,
};

/* In picoseconds, fitted to the programs of datasets/study/prices.sweep; `datasets/study/run fit` prints a new table.
 * Pauses and remembered cards are too little of their time to be priced by them. The first price is from programs with
 * small heaps, and the second is rounded from several fits. */
static const struct gc_work usual_prices = {
    .pauses = 7285000,
    .root_bytes = 43,
    .reference_objects = 0,
    .references = 2165,
    .far_references = 10498,
    .copied_bytes = 73,
    .copied_objects = 14488,
    .scattered_objects = 107910,
    .evacuated_objects = 0,
    .relocated_objects = 49151,
    .marked_bytes = 79,
    .marked_objects = 6392,
    .shared_objects = 2919,
    .block_objects = 24252,
    .counted_objects = 41269,
    .compacted_bytes = 117,
    .compacted_objects = 18590,
    .ranked_bytes = 0,
    .scanned_bytes = 0,
    .updated_objects = 10317,
    .card_bytes = 78,
    .remembered_cards = 70000,
    .swept_bytes = 2,
    .holes = 35239,
    .ticks = 391,
    .distant_bytes = 0,
    .moved_objects = 2653,
    .refills = 463060,
    .watched_stores = 2391,
    .card_ticks = 0,
    .watched_ticks = 83,
    .guarded_ticks = 21,
    .relocating_ticks = 111,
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

static uint64_t price_of(enum work_kind kind)
{
    const struct gc_work *prices = gc_revision_has(GC_CHANGE_fitted_costs) ? &usual_prices : &first_prices;
    return gc_flags.given_prices >> kind & 1 ? gc_flags.prices[kind] : prices->counts[kind];
}

static uint64_t nanos_of(uint64_t units)
{
    return gc_revision_has(GC_CHANGE_fitted_costs) ? units / PICOS_PER_NANO : units / FIRST_UNITS_PER_NANO;
}

uint64_t costs_nanos_of(const struct gc_work *work)
{
    uint64_t sum = 0;
    for (enum work_kind kind = 0; kind < WORK_KINDS; kind++)
        sum += work->counts[kind] * price_of(kind);
    return nanos_of(sum);
}

uint64_t costs_program_nanos(void)
{
    return nanos_of(machine_tick() * price_of(WORK_ticks));
}
