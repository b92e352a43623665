/* A bug mostly needs one read to be stale and an earlier one to be fresh, so a trial has few stale reads. They come at
 * fixed odds, or at one site, which does not depend on how many other reads race. That there are few also keeps the
 * promise that an opaque or acquiring read sees a store in the end, and that a weak compare-and-set succeeds. */
#include "analysis/hunt/stale_choices.h"

#include "analysis/hunt/random.h"
#include "analysis/reordering/weak_memory.h"

enum { MOST_STALE_READS = 8 };

static struct {
    struct site_list sites;
    uint64_t place; /* goes round them */
    uint64_t questions, last_questions;
} history;

static struct {
    uint64_t random, odds;
    uint64_t site; /* or 0 for any */
    uint32_t left;
    bool lasts, tears;
} draw;

static uint64_t below(uint64_t bound)
{
    return random_below(&draw.random, bound);
}

void stale_choices_draw(uint64_t seed)
{
    history.last_questions = history.questions ?: history.last_questions;
    history.questions = 0;
    draw = (typeof(draw)){.random = seed};
    if (below(3) == 0)
        draw.site = site_list_at(&history.sites, history.place += GOLDEN_STEP);
    draw.odds = draw.site ? 1 + below(1U << below(3)) : below(2) ? 2 : 2 + below(1 + history.last_questions);
    draw.left = below(4) ? MOST_STALE_READS : 1;
    draw.lasts = below(3) == 0;
    draw.tears = below(4) == 0;
}

uint32_t stale_choices_answer(const struct choice_point *moment, enum choice_kind kind, uint32_t bound)
{
    history.questions++;
    site_list_add(&history.sites, moment->site);
    if (!draw.left || (draw.site && moment->site != draw.site) || below(draw.odds))
        return 0;
    draw.left--;
    if (kind == CHOICE_WEAK_FAILURE)
        return 1;
    enum stale_manner manner = draw.lasts ? MANNER_LASTING : MANNER_ONCE;
    if (draw.tears)
        manner = below(2) ? MANNER_LOW_HALF : MANNER_HIGH_HALF;
    return weak_memory_choice(1 + (uint32_t)below((bound - 1) / MANNER_COUNT), manner);
}
