/* Which courses of an amount a diagnosis takes for a trend. */
#include "analysis/oom/growth.h"

#include "tests/unit/unit.h"

#include <stdlib.h>

enum { LEAST_GROWTH = 100 };

static enum growth course(uint32_t censuses, const int64_t amounts[CENSUS_LIMIT], bool is_one_array)
{
    struct history history = {.count = censuses, .middle = (censuses - 1) / 2};
    return growth_of(&history, amounts, LEAST_GROWTH, is_one_array);
}

TEST(growth, one_rise_is_a_trend_only_if_it_adds_to_what_was_there)
{
    CU_ASSERT_EQUAL(course(2, (int64_t[CENSUS_LIMIT]){1000, 2000}, false), GROWTH_STEADY);
    CU_ASSERT_EQUAL(course(2, (int64_t[CENSUS_LIMIT]){10, 2000}, false), GROWTH_BEGINNING);
    CU_ASSERT_EQUAL(course(2, (int64_t[CENSUS_LIMIT]){1000, 2000}, true), GROWTH_BEGINNING);
}

TEST(growth, noise_neither_hides_a_trend_nor_makes_one)
{
    unsigned short seed[3] = {1};
    for (int round = 0; round < 1000; round++) {
        uint32_t censuses = 4 + (uint32_t)nrand48(seed) % (CENSUS_LIMIT - 3);
        int64_t growing[CENSUS_LIMIT] = {0}, level[CENSUS_LIMIT] = {0}, stopped[CENSUS_LIMIT] = {0};
        for (int64_t census = 0; census < censuses; census++) {
            level[census] = 1000 + nrand48(seed) % LEAST_GROWTH;
            growing[census] = level[census] + 1000 * census;
            stopped[census] = level[census] + (census ? 5000 : 0);
        }
        CU_ASSERT_EQUAL(course(censuses, growing, false), GROWTH_STEADY);
        CU_ASSERT_EQUAL(course(censuses, level, false), GROWTH_LEVEL);
        CU_ASSERT_EQUAL(course(censuses, stopped, false), GROWTH_STOPPED);
    }
}
