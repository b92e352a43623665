/* The library mounts virtual threads nearly in the order of their queueing, and only as many as there are processors.
 * It promises neither. So a trial may have more carriers, which lets more threads be halfway through at once, and may
 * send a thread that is about to be mounted to the back of the queue: any, at fixed odds, which shuffles them; or one
 * again and again, which makes it the last.
 *
 * A trial never has fewer carriers, since a deadlock that only that brings about is not one of this machine's. */
#include "analysis/hunt/virtual_order.h"

#include "analysis/hunt/random.h"
#include "analysis/hunt/trial.h"
#include "vm/inspect/virtual_scheduler.h"

enum { FEWEST_CARRIERS = 4, CARRIER_DOUBLINGS = 4, MOST_POSTPONEMENTS = 200, LAGGARD_DOUBLINGS = 6 };

static struct {
    uint64_t random;
    uint32_t carriers; /* 0 for as many as it has */
    uint32_t postponements_left;
    uint64_t passing_odds; /* 0 unless it shuffles */
    uint64_t mounts_to_go; /* until the one whose thread is to lag */
    uint64_t laggard;      /* the site of that thread's mounts */
} order;

static uint64_t below(uint64_t bound)
{
    return random_below(&order.random, bound);
}

void virtual_order_draw(uint64_t seed, unsigned variations)
{
    order = (typeof(order)){.random = seed};
    if (variations & VARIATION(CARRIERS) && below(2))
        order.carriers = FEWEST_CARRIERS << below(CARRIER_DOUBLINGS);
    if (!(variations & VARIATION(MOUNTING)) || below(2))
        return;
    if (below(2)) {
        order.passing_odds = 2 + below(3);
        order.postponements_left = MOST_POSTPONEMENTS;
    } else {
        order.mounts_to_go = 1 + below(1U << below(LAGGARD_DOUBLINGS));
        order.postponements_left = 1 + below(1U << below(LAGGARD_DOUBLINGS));
    }
}

void virtual_order_vary(const struct choice_point *moment)
{
    if (order.carriers && moment->kind <= AT_POINT && virtual_scheduler_exists()) {
        trial_vary(CHOICE_CARRIERS, order.carriers);
        order.carriers = 0;
    }
    if (moment->kind != AT_MOUNT || !order.postponements_left)
        return;
    if (order.mounts_to_go && --order.mounts_to_go == 0)
        order.laggard = moment->site;
    if (order.passing_odds ? below(order.passing_odds) : moment->site == order.laggard)
        order.postponements_left -= trial_vary(CHOICE_POSTPONE, 0);
}
