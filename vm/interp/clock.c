/* Places and removes the trap that stops the interpreter. */
#include "vm/interp/clock.h"

struct clock machine_clock MACHINE_STATE;

void clock_set_stop(uint64_t tick)
{
    machine_clock.remaining = (int64_t)(tick - clock_tick());
    machine_clock.stop = tick;
}

void clock_remove_trap(void)
{
    if (machine_clock.trapped)
        machine_clock.trapped->handler = machine_clock.trapped_handler;
    machine_clock.trapped = NULL;
}

void clock_place_trap(const struct translation *translation, const struct instruction *from, int64_t budget)
{
    clock_remove_trap();
    if (!translation)
        return;
    uint32_t low = (uint32_t)(from - translation->code), high = translation->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (budget + translation->sites[middle].rest > 0)
            low = middle + 1;
        else
            high = middle;
    }
    while (low < translation->count && !translation->sites[low].stop_point)
        low++;
    if (low == translation->count)
        return;
    machine_clock.trapped = &translation->code[low];
    machine_clock.trapped_handler = translation->code[low].handler;
    translation->code[low].handler = op_handlers[OP_trap];
}
