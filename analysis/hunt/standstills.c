/* Counts the jumps of the clock for which nothing has got on. */
#include "analysis/hunt/standstills.h"

#include "analysis/hunt/deadlocks.h"
#include "analysis/hunt/virtual_standstill.h"
#include "replay/worlds/simulated/simulated.h"
#include "vm/arena/pool.h"

enum { SECONDS_PER_LOOK_FOR_CYCLE = 10, NANOS_PER_SECOND = 1000000000 };

/* Threads with timers may yet wake the others, so a standstill, or a cycle that is not of locks alone, is a deadlock
 * only once it has lasted through one of these. */
static const struct {
    int64_t seconds;
    uint64_t jumps;
} long_enough[] = {{3600, 20}, {60, 20000}};

/* When something began to stand still. */
struct standstill {
    int64_t start;
    uint64_t jumps;
};

static struct {
    struct standstill all, cycle;
    uint64_t cycle_state;
    int64_t cycle_look;
} waiting;

void standstills_begin(void)
{
    waiting = (typeof(waiting)){.cycle_look = simulated_elapsed()};
}

void standstills_note_turn(void)
{
    waiting.all.jumps = 0;
}

/* Counts one more jump of the clock. */
static bool has_lasted(struct standstill *standstill)
{
    if (!standstill->jumps++)
        standstill->start = simulated_elapsed();
    int64_t seconds = (simulated_elapsed() - standstill->start) / NANOS_PER_SECOND;
    for (size_t i = 0; i < COUNT_OF(long_enough); i++)
        if (seconds >= long_enough[i].seconds && standstill->jumps >= long_enough[i].jumps)
            return true;
    return false;
}

/* A timer, such as a heartbeat's, keeps a deadlock from being a standstill. */
static bool judge_cycle(struct verdict *verdict)
{
    bool is_due = waiting.cycle_state && has_lasted(&waiting.cycle);
    if (!is_due && simulated_elapsed() - waiting.cycle_look < (int64_t)SECONDS_PER_LOOK_FOR_CYCLE * NANOS_PER_SECOND)
        return false;
    uint64_t earlier = waiting.cycle_state;
    waiting.cycle_state = deadlocks_find_any(verdict);
    waiting.cycle_look = simulated_elapsed();
    if (waiting.cycle_state != earlier)
        waiting.cycle.jumps = 0;
    return is_due && waiting.cycle_state == earlier;
}

bool standstills_judge(struct verdict *verdict)
{
    bool has_timers = simulated_next_deadline() >= 0;
    if (has_timers && !deadlocks_is_standstill()) {
        waiting.all.jumps = 0;
        return judge_cycle(verdict);
    }
    if (has_timers && !has_lasted(&waiting.all))
        return false;
    if (has_timers && virtual_standstill_has_sleeper()) {
        waiting.all.jumps = 0;
        return false;
    }
    *verdict = deadlocks_verdict_of_standstill();
    return true;
}
