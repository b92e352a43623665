/* Goes down the tree of holdings for as long as an inner one explains part of an outer one. */
#include "analysis/oom/suspects.h"

#include <string.h>
#include <sys/param.h>

enum {
    GROWTH_SHARE = 50, /* a suspect has at least one part in so many of the growth */
    SIZE_SHARE = 20,   /* or of the whole */
    NOISE_BYTES = 16 << 10,
    SMALLEST_CROWD = 8,
    MANY_ENTRIES = 64,
    SMALLEST_CROWD_WITHOUT_HISTORY = 64,
};

void history_add_census(struct history *history, const struct ownership *ownership, uint64_t tick)
{
    history->ticks[history->count] = tick;
    ownership_tally(ownership, &history->holders, &history->censuses[history->count++]);
}

void history_free(struct history *history)
{
    holders_free(&history->holders);
    for (size_t i = 0; i < CENSUS_LIMIT; i++)
        buffer_free(&history->censuses[i]);
    *history = (struct history){0};
}

struct tally history_tally(const struct history *history, uint32_t census, uint32_t holder)
{
    const struct buffer *tallies = &history->censuses[census];
    return holder < BUFFER_COUNT(tallies, struct tally) ? BUFFER_ITEMS(tallies, struct tally)[holder]
                                                        : (struct tally){0};
}

/* A cache that filled early has stopped growing, and a leak has not: so each later stretch counts by its rate. */
static void rate(struct suspect *suspect, const struct history *history)
{
    uint32_t last = history->count - 1, middle = history->middle;
    suspect->amount = suspect->amounts[last];
    suspect->growth = suspect->amount - suspect->amounts[middle];
    suspect->urgency = 0;
    int64_t lowest = suspect->amount;
    for (uint32_t census = last; census-- > middle;) {
        lowest = MIN(lowest, suspect->amounts[census]);
        suspect->urgency += (double)(suspect->amount - lowest) / (last - census);
    }
    /* What is emptied and filled again has grown since it was lowest. */
    if (lowest < suspect->amount)
        suspect->growth = suspect->amount - lowest;
}

/* A holder's past is known only for all its holdings together, so each gets its present share. */
static struct suspect weigh(const struct history *history, const struct holding *holding, enum measure measure)
{
    struct suspect suspect = {.holder = holding->holder};
    uint64_t whole = history_tally(history, history->count - 1, holding->holder).amounts[measure];
    for (uint32_t census = 0; whole && census < history->count; census++)
        suspect.amounts[census] = (long double)history_tally(history, census, holding->holder).amounts[measure] *
                                  holding->tally.amounts[measure] / whole;
    rate(&suspect, history);
    return suspect;
}

/* Whether the holder grew by having more objects, rather than by each of them growing. */
static bool has_multiplied(const struct history *history, uint32_t holder, enum measure measure)
{
    struct tally now = history_tally(history, history->count - 1, holder);
    struct tally then = history_tally(history, history->middle, holder);
    if (!then.references || !then.amounts[measure])
        return true;
    double more = (double)now.references / then.references;
    return more * more >= (double)now.amounts[measure] / then.amounts[measure] && more > 1;
}

struct suspect_search {
    const struct history *history;
    const struct holding *holdings;
    enum measure measure;
    double all_urgency;
    uint64_t total;
};

static bool is_growing(const struct suspect_search *search, const struct suspect *suspect)
{
    bool is_noise = search->measure == MEASURE_HEAP && suspect->growth < NOISE_BYTES;
    return !is_noise && suspect->urgency > 0 && suspect->urgency * GROWTH_SHARE >= search->all_urgency;
}

static bool matters(const struct suspect_search *search, const struct suspect *suspect)
{
    return suspect->amount > 0 &&
           (is_growing(search, suspect) || (uint64_t)suspect->amount * SIZE_SHARE >= search->total);
}

static enum holder_kind kind_of(const struct suspect_search *search, uint32_t holder)
{
    return holders_at(&search->history->holders, holder)->kind;
}

static bool is_one_of_many(const struct suspect_search *search, const struct holding *holding,
                           const struct suspect *suspect)
{
    enum holder_kind kind = kind_of(search, holding->holder);
    if (!holding->outer || kind == HOLDER_THREAD_LOCAL || kind == HOLDER_VARIABLE)
        return false;
    const struct holding *outer = &search->holdings[holding->outer];
    /* An instance field makes a ThreadLocal for each object, so there the entries themselves are the many. */
    if (holding->tally.references <= outer->tally.references)
        return kind_of(search, outer->holder) == HOLDER_THREAD_LOCAL && holding->tally.references >= MANY_ENTRIES &&
               holding->tally.references > search->holdings[outer->outer].tally.references;
    return !is_growing(search, suspect) || has_multiplied(search->history, holding->holder, search->measure);
}

static bool is_crowd(const struct suspect_search *search, const struct holding *holding)
{
    if (kind_of(search, holding->holder) != HOLDER_THREADS)
        return false;
    if (search->history->count == 1)
        return holding->tally.references >= SMALLEST_CROWD_WITHOUT_HISTORY;
    return holding->tally.references >= SMALLEST_CROWD &&
           has_multiplied(search->history, holding->holder, search->measure);
}

static int most_likely_first(const void *a, const void *b)
{
    const struct suspect *first = a, *second = b;
    return first->urgency != second->urgency ? LARGER_FIRST(first->urgency, second->urgency)
           : first->amount != second->amount ? LARGER_FIRST(first->amount, second->amount)
                                             : LARGER_FIRST(second->holder, first->holder);
}

static void rank(struct suspects *suspects, const struct suspect_search *search, struct buffer *candidates)
{
    BUFFER_EACH (struct suspect, candidate, candidates) {
        rate(candidate, search->history);
        if (!is_growing(search, candidate))
            candidate->urgency = 0;
    }
    BUFFER_SORT(candidates, struct suspect, most_likely_first);
    BUFFER_EACH (struct suspect, candidate, candidates) {
        if (!matters(search, candidate) || kind_of(search, candidate->holder) == HOLDER_SOFT)
            continue;
        if (suspects->count < SUSPECT_LIMIT)
            suspects->list[suspects->count++] = *candidate;
        else
            suspects->left_out += candidate->urgency > 0;
    }
}

void suspects_find(struct suspects *suspects, const struct history *history, const struct ownership *ownership,
                   enum measure measure)
{
    size_t count = BUFFER_COUNT(&ownership->holdings, struct holding);
    const struct holding *holdings = BUFFER_ITEMS(&ownership->holdings, struct holding);
    struct suspect_search search = {history, holdings, measure, .total = holdings[0].tally.amounts[measure]};
    for (size_t i = 1; i < count; i++)
        search.all_urgency += holdings[i].outer ? 0 : weigh(history, &holdings[i], measure).urgency;
    *suspects = (struct suspects){.measure = measure,
                                  .total = search.total,
                                  .blamed = problem_require_memory(calloc(count, sizeof *suspects->blamed))};
    bool *is_open = problem_require_memory(calloc(count, sizeof *is_open));
    is_open[0] = true;
    LOCAL_BUFFER(candidates);
    struct key_map places = {0};
    for (size_t i = 1; i < count; i++) {
        const struct holding *holding = &holdings[i];
        uint32_t outer = suspects->blamed[i] = suspects->blamed[holding->outer];
        struct suspect own = is_open[holding->outer] ? weigh(history, holding, measure) : (struct suspect){0};
        if (!matters(&search, &own) || is_one_of_many(&search, holding, &own))
            continue;
        uint64_t *place = key_map_at(&places, holding->holder);
        if (!*place) {
            BUFFER_PUSH(&candidates, struct suspect,
                        {.holder = holding->holder, .is_crowd = is_crowd(&search, holding)});
            *place = BUFFER_COUNT(&candidates, struct suspect);
        }
        struct suspect *list = BUFFER_ITEMS(&candidates, struct suspect), *inner = &list[*place - 1];
        for (uint32_t census = 0; census < history->count; census++) {
            inner->amounts[census] += own.amounts[census];
            if (outer) {
                int64_t *rest = &list[key_map_get(&places, outer) - 1].amounts[census];
                *rest = MAX(*rest - own.amounts[census], 0);
            }
        }
        enum holder_kind kind = kind_of(&search, holding->holder);
        suspects->blamed[i] = holding->holder;
        is_open[i] = !inner->is_crowd && kind != HOLDER_FINALIZER && kind != HOLDER_SOFT;
    }
    rank(suspects, &search, &candidates);
    key_map_free(&places);
    free(is_open);
}

void suspects_free(struct suspects *suspects)
{
    free(suspects->blamed);
    suspects->blamed = NULL;
}
