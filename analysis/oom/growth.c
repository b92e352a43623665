/* Counts the rises and falls between censuses. */
#include "analysis/oom/growth.h"

#include <string.h>
#include <sys/param.h>

enum { NOISE_SHARE = 16 };

/* An array that doubles grows seldom, but never shrinks. */
static bool is_steady(const struct history *history, const int64_t *amounts, bool is_one_array)
{
    uint32_t rises = 0, late_rises = 0, falls = 0, last = history->count - 1;
    int64_t growth = amounts[last] - amounts[history->middle];
    /* A large heap may have only two censuses, and a buffer or a burst that came between them is no trend. */
    if (last == 1 && (is_one_array || amounts[0] * NOISE_SHARE < growth))
        return false;
    for (uint32_t census = 1; census <= last; census++) {
        int64_t change = amounts[census] - amounts[census - 1];
        bool is_rise = change > 0 && change * NOISE_SHARE >= growth;
        rises += is_rise;
        late_rises += is_rise && census > history->middle;
        falls += -change * 4 > amounts[census - 1];
    }
    return !falls && late_rises && (late_rises + 1 >= last - history->middle || (is_one_array && rises > 1));
}

/* A census may come while a table is being copied, and much of it is a local variable's. */
static void fill_one_dip(int64_t *amounts, uint32_t last)
{
    for (uint32_t census = 1; census < last; census++)
        if (amounts[census] < amounts[census - 1]) {
            if (amounts[census + 1] > amounts[census - 1])
                amounts[census] = (amounts[census - 1] + amounts[census + 1]) / 2;
            return;
        }
}

enum growth growth_of(const struct history *history, const int64_t *measured, int64_t least, bool is_one_array)
{
    uint32_t last = history->count - 1;
    int64_t amounts[CENSUS_LIMIT];
    memcpy(amounts, measured, sizeof amounts);
    fill_one_dip(amounts, last);
    if (last && amounts[last] - amounts[history->middle] >= least && is_steady(history, amounts, is_one_array))
        return GROWTH_STEADY;
    int64_t highest = 0;
    for (uint32_t census = 0; census < last; census++)
        highest = MAX(highest, amounts[census]);
    if (last && amounts[last] - highest >= MAX(least, amounts[last] / NOISE_SHARE))
        return GROWTH_BEGINNING;
    bool has_kept_all = amounts[last] >= highest - highest / NOISE_SHARE;
    return has_kept_all && amounts[last] - amounts[0] >= MAX(least, amounts[last] / 4) ? GROWTH_STOPPED : GROWTH_LEVEL;
}
