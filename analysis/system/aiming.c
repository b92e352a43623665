/* Faults are spread over a run by weight, not by time. A moment weighs the less, the more often its site has been
 * passed, so a heartbeat draws few, and code that runs for the first time draws many: above all that of recovery, which
 * only an earlier fault reaches.
 *
 * Each trial uses a random few of the kinds, as in swarm testing, since a mix of all hides what needs two of one kind.
 */
#include "analysis/system/aiming.h"

#include "analysis/hunt/random.h"

#include <math.h>
#include <string.h>

enum { RESOLUTION = 1 << 30, SHORTEST_NANOS = 1000000, NEAR_WEIGHT = 32 };

double aiming_weight(const struct node_moment *moment)
{
    static const double weights[] = {
        [AFTER_CONNECT] = 0.5, [AFTER_SEND] = 1.5, [AFTER_ACCEPT] = 0.5, [AFTER_RECEIVE] = 1,
        [AFTER_WRITE] = 1.5,   [AFTER_SYNC] = 2,   [AFTER_NAMING] = 2,   [AFTER_CLOCK] = 0.3};
    return weights[moment->kind] / sqrt(moment->occurrence);
}

static double fraction(struct aim *aim)
{
    return (double)random_below(&aim->random, RESOLUTION) / RESOLUTION;
}

static bool one_in(struct aim *aim, uint64_t count)
{
    return random_below(&aim->random, count) == 0;
}

/* Each halving from `most` down is as likely as another. */
static double scaled_down(struct aim *aim, double most, uint64_t halvings)
{
    return ldexp(most * (1 + fraction(aim)) / 2, -(int)random_below(&aim->random, halvings));
}

static uint32_t member_of(struct aim *aim, uint32_t set)
{
    for (uint64_t skipped = random_below(&aim->random, (uint64_t)__builtin_popcount(set)); skipped > 0; skipped--)
        set &= set - 1;
    return (uint32_t)__builtin_ctz(set);
}

struct aim aiming_begin(uint64_t seed, unsigned kinds, uint32_t most_faults, double run_weight)
{
    struct aim aim = {seed, .left = 1, .run_weight = run_weight};
    if (!one_in(&aim, 3))
        aim.left += (uint32_t)random_below(&aim.random, most_faults);
    for (uint64_t count = 1 + random_below(&aim.random, 4); count > 0; count--)
        aim.kinds |= 1U << member_of(&aim, kinds);
    aim.kind = (enum fault_kind)member_of(&aim, aim.kinds);
    aim.distance = fraction(&aim) * run_weight;
    return aim;
}

/* The fault strikes at the sighting itself, or a little before or after it. An answer is often tested with a restart
 * just before the question, since a node must give the same one from what it has on its disk. */
void aiming_close_in(struct aim *aim, const struct node_sighting *sighting, unsigned kinds)
{
    unsigned crashes = kinds & (FAULT(KILL) | FAULT(POWER));
    aim->near = sighting;
    aim->healing_time = one_in(aim, 2) ? sighting->now : 0;
    aim->restarts = sighting->is_answer && crashes && one_in(aim, 3);
    aim->kind = (enum fault_kind)member_of(aim, aim->restarts ? crashes : kinds);
    double offset = aim->restarts    ? -scaled_down(aim, NEAR_WEIGHT, 3)
                    : one_in(aim, 2) ? 0
                                     : scaled_down(aim, aim->run_weight / 4, 7) * (one_in(aim, 3) ? 1 : -1);
    /* The sums of weights may differ in their last bits. */
    aim->distance = sighting->weight + offset - 1e-6;
}

void aiming_pass(struct aim *aim, const struct node_moment *moment)
{
    uint64_t *threads = aim->threads[moment->node];
    size_t place = 0;
    while (place + 1 < sizeof *aim->threads / sizeof *threads && threads[place] != moment->thread)
        place++;
    memmove(threads + 1, threads, place * sizeof *threads);
    threads[0] = moment->thread;
    aim->distance -= aiming_weight(moment);
}

static uint32_t all_of(const struct system *system)
{
    return (uint32_t)((1UL << system->count) - 1);
}

/* Mostly the node of the moment or, for a driver's, its peer. */
static uint32_t draw_target(struct aim *aim, const struct system_run *run, const struct node_moment *moment)
{
    uint32_t candidates = 0;
    for (uint32_t i = 0; i < run->system->count; i++)
        candidates |= (uint32_t)(!run->system->nodes[i].is_driver && run->nodes[i].channel >= 0) << i;
    if (aim->near && candidates >> aim->near->node & 1 && (aim->restarts || !one_in(aim, 4)))
        return aim->near->node;
    uint32_t near = candidates >> moment->node & 1 || moment->kind > AFTER_RECEIVE ? moment->node : moment->peer;
    return !candidates || (candidates >> near & 1 && !one_in(aim, 4)) ? near : member_of(aim, candidates);
}

static void draw_partition(struct aim *aim, const struct system *system, struct system_fault *fault)
{
    uint32_t own = 1U << fault->target, side = own, others = all_of(system) & ~own;
    /* A client that still reaches both sides is the one that sees them disagree. */
    uint32_t servers = others;
    for (uint32_t i = 0; i < system->count; i++)
        servers &= ~((uint32_t)system->nodes[i].is_driver << i);
    others = servers && !one_in(aim, 4) ? servers : others;
    if (one_in(aim, 2))
        side |= (uint32_t)random_below(&aim->random, UINT32_MAX) & others & ~(1U << member_of(aim, others));
    others &= ~side;
    if (one_in(aim, 4))
        others = 1U << member_of(aim, others);
    fault->argument = one_in(aim, 3);
    bool is_inward = fault->argument && one_in(aim, 2);
    fault->senders = is_inward ? others : side;
    fault->receivers = is_inward ? side : others;
}

static struct system_fault draw_fault(struct aim *aim, const struct system_run *run, const struct node_moment *moment)
{
    const struct system *system = run->system;
    struct system_fault fault = {*moment, aim->kind, .target = draw_target(aim, run, moment)};
    fault.nanos = SHORTEST_NANOS * (1 + (int64_t)scaled_down(aim, (double)system->longest_nanos / SHORTEST_NANOS,
                                                             one_in(aim, 2) ? 3 : 12));
    if (aim->near && aim->restarts)
        fault.nanos = SHORTEST_NANOS;
    else if (aim->near && aim->near->now > run->now && one_in(aim, 2))
        fault.nanos = SHORTEST_NANOS + (int64_t)scaled_down(aim, 2 * (double)(aim->near->now - run->now), 4);
    fault.nanos = fault.nanos < system->longest_nanos ? fault.nanos : system->longest_nanos;
    if (fault.kind == FAULT_DELAY || fault.kind == FAULT_RESET)
        fault.target = moment->node;
    if (fault.kind == FAULT_RESET) {
        fault.nanos = 0;
        fault.argument = one_in(aim, 2);
    } else if (fault.kind == FAULT_POWER) {
        fault.argument = one_in(aim, 2) ? 0 : random_below(&aim->random, UINT32_MAX);
    } else if (fault.kind == FAULT_PARTITION) {
        draw_partition(aim, system, &fault);
    } else if (fault.kind == FAULT_SKEW) {
        fault.nanos *= one_in(aim, 2) ? -1 : 1;
    } else if (fault.kind == FAULT_STALL) {
        const uint64_t *threads = aim->threads[fault.target];
        fault.argument =
            threads[one_in(aim, 3) ? 0 : random_below(&aim->random, sizeof *aim->threads / sizeof *threads)]
                ?: threads[0];
    }
    return fault;
}

bool aiming_strike(struct aim *aim, const struct system_run *run, const struct node_moment *moment,
                   struct system_fault *fault)
{
    if (!aim->left || aim->distance > 0)
        return false;
    *fault = draw_fault(aim, run, moment);
    if (!system_run_admits(run, fault) || (fault->kind == FAULT_STALL && !fault->argument))
        return false;
    aim->left--;
    aim->near = NULL;
    aim->kind = (enum fault_kind)member_of(aim, aim->kinds);
    aim->distance = one_in(aim, 8) ? 0 : scaled_down(aim, aim->run_weight, 8);
    return true;
}

void aiming_retime(const struct aim *aim, const struct system_run *run, struct system_fault *fault)
{
    int64_t left = aim->healing_time - run->now;
    if (fault->kind != FAULT_SKEW && left >= SHORTEST_NANOS && left < fault->nanos)
        fault->nanos = left;
}

bool aiming_follow(struct buffer *waiting, const struct system_run *run, const struct node_moment *moment,
                   struct system_fault *fault)
{
    BUFFER_EACH (struct system_fault, each, waiting) {
        if (each->moment.node != moment->node || each->moment.site != moment->site ||
            each->moment.occurrence != moment->occurrence)
            continue;
        *fault = *each;
        fault->moment = *moment;
        if (!system_run_admits(run, fault))
            continue;
        waiting->length -= sizeof *each;
        memmove(each, each + 1, waiting->length - (size_t)((uint8_t *)each - waiting->data));
        return true;
    }
    return false;
}
