/* What other threads of the host want of the machine's. Being the process's, this state is static. */
#include "replay/worlds/live/visitors.h"

#include "replay/worlds/live/parts.h"

#include <stdatomic.h>
#include <sys/eventfd.h>

static struct live_visitor visitor;
static atomic_bool has_rung, wants_collection;

void live_admit(struct live_visitor admitted)
{
    visitor = admitted;
}

void live_ring(void)
{
    has_rung = true;
    eventfd_write(live_signals_bell(), 1);
}

void live_ask_for_collection(void)
{
    wants_collection = true;
    eventfd_write(live_signals_bell(), 1);
}

size_t live_visitors_take(struct world_wake *wakes, size_t capacity)
{
    if (capacity && wants_collection) {
        wants_collection = false;
        wakes[0] = (struct world_wake){WORLD_WAKE_COLLECT, 0};
        return 1;
    }
    if (has_rung) {
        has_rung = false;
        visitor.visit();
    }
    return 0;
}

LIVE(dump_heap)
{
    return visitor.dump_heap ? -visitor.dump_heap(live_input_text(world, call, 0)) : -ENOSYS;
}
