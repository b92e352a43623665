/* Taxes allocation with concurrent work. */
#include "vm/gc/pacing.h"

#include "vm/gc/accounts.h"
#include "vm/gc/concurrent.h"
#include "vm/gc/pause.h"

/* HotSpot's ShenandoahPacingSurcharge. */
enum { SURCHARGE_PERCENT = 110 };

static struct {
    uint64_t expected_nanos, allocated;
    int64_t owed_nanos;
} pace MACHINE_STATE;

uint64_t pacing_first_guess(size_t collected_bytes)
{
    size_t objects = collected_bytes / USUAL_OBJECT_BYTES;
    return costs_nanos_of(&(struct gc_work){.references = collected_bytes / USUAL_BYTES_A_REFERENCE,
                                            .far_references = objects,
                                            .marked_bytes = collected_bytes,
                                            .marked_objects = objects,
                                            .scanned_bytes = collected_bytes,
                                            .updated_objects = objects});
}

void pacing_begin(uint64_t expected_nanos)
{
    pace = (typeof(pace)){.expected_nanos = expected_nanos, .allocated = accounts.allocated_bytes};
}

/* A cycle that outlasts its estimate is taken to go on for a while. */
uint64_t pacing_nanos_left(void)
{
    uint64_t done = concurrent_cost();
    return size_max(pace.expected_nanos - size_min(pace.expected_nanos, done), done / 2);
}

/* Each byte pays its share of the work that is left. */
static uint64_t tax_for(uint64_t bytes, size_t available_bytes)
{
    double share = (double)bytes / (double)(available_bytes + bytes + 1);
    return (uint64_t)((double)pacing_nanos_left() * share * SURCHARGE_PERCENT / 100);
}

void pacing_run(size_t available_bytes, uint64_t longest_delay_nanos, bool (*step)(void))
{
    uint64_t allocated = size_max(accounts.allocated_bytes, pace.allocated);
    pace.owed_nanos += (int64_t)size_min(tax_for(allocated - pace.allocated, available_bytes), longest_delay_nanos);
    pace.allocated = allocated;
    for (bool goes_on = true; goes_on;) {
        bool is_due = concurrent_is_due();
        if (!is_due && pace.owed_nanos <= 0)
            return;
        uint64_t before = concurrent_cost();
        concurrent_set_waiting(!is_due);
        goes_on = step();
        concurrent_set_waiting(false);
        if (pace.owed_nanos > 0)
            pace.owed_nanos -= (int64_t)(concurrent_cost() - before);
    }
}
