/* Chains the observers, and gives each the places that it wants. */
#include "analysis/oom/observations.h"

/* A filter has no context. */
static struct observations *only;

struct observer *observations_create(struct observations *observations, struct observer *rest)
{
    only = observations;
    call_count_create(&only->calls, rest);
    native_ledger_create(&only->ledger, &only->provenance, &only->calls.observer);
    evictions_create(&only->evictions, &only->ledger.observer);
    reuse_create(&only->reuse, &only->evictions.observer);
    provenance_create(&only->provenance, &only->reuse.observer);
    return &only->provenance.observer;
}

void observations_clear(struct observations *observations)
{
    provenance_clear(&observations->provenance);
    reuse_clear(&observations->reuse);
    evictions_clear(&observations->evictions);
    native_ledger_clear(&observations->ledger);
    call_count_clear(&observations->calls);
    observations->milestone_count = 0;
}

static bool is_wanted(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                      struct method *callee)
{
    (void)callee;
    switch (kind) {
    case PROBE_READ:
        return reuse_wants(&only->reuse, method, offset, field) ||
               (field && evictions_wants(&only->evictions, method, offset));
    case PROBE_CALL:
        return evictions_wants(&only->evictions, method, offset);
    case PROBE_WRITE:
        return native_ledger_wants(method, field);
    case PROBE_ARRIVAL:
        return call_count_wants(&only->calls, method, offset);
    default:
        return true;
    }
}

void observations_probe(enum probing probing)
{
    static const unsigned kinds[] = {[PROBING_READS] = PROBE_READ,
                                     [PROBING_ALL] = PROBE_READ | PROBE_CALL | PROBE_WRITE | PROBE_WRITE_REFERENCE |
                                                     PROBE_ALLOCATION};
    unsigned wanted = kinds[probing] | (only->calls.chosen.count ? PROBE_ARRIVAL : 0);
    if ((probe_kinds & ~PROBE_EVERY_STALE_READ) != wanted)
        probe_select(wanted, is_wanted);
}
