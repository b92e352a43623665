/* Vector clocks against plain arrays. */
#include "analysis/races/vector_clock.h"
#include "tests/unit/unit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { CLOCKS = 6, LANES = 40, STEPS = 20000 };

/* They lie at every height of the tree, and some are neighbours. */
static uint32_t lane_at(size_t index)
{
    return (uint32_t)(index < LANES / 2 ? index : index * index * index * (index % 3 + 1) + index);
}

TEST(vector_clock, no_change_shows_in_a_clock_that_shares_nodes)
{
    unsigned seed = 1;
    struct vector_clock clocks[CLOCKS] = {0};
    uint64_t model[CLOCKS][LANES] = {0};
    size_t wrong = 0;
    for (uint64_t step = 1; step <= STEPS; step++) {
        size_t one = rand_r(&seed) % CLOCKS, other = rand_r(&seed) % CLOCKS, lane = rand_r(&seed) % LANES;
        int action = rand_r(&seed) % 10;
        if (action < 4) {
            uint64_t time = step - rand_r(&seed) % step / 8;
            vector_clock_advance(&clocks[one], lane_at(lane), time);
            model[one][lane] = MAX(model[one][lane], time);
        } else if (action < 8) {
            vector_clock_join(&clocks[one], &clocks[other]);
            for (size_t i = 0; i < LANES; i++)
                model[one][i] = MAX(model[one][i], model[other][i]);
        } else {
            vector_clock_clear(&clocks[one]);
            memset(model[one], 0, sizeof model[one]);
        }
        for (size_t clock = 0; clock < CLOCKS; clock++)
            for (size_t i = 0; i < LANES; i++)
                wrong += vector_clock_time(&clocks[clock], lane_at(i)) != model[clock][i];
    }
    CU_ASSERT_EQUAL(wrong, 0);
    for (size_t clock = 0; clock < CLOCKS; clock++)
        vector_clock_clear(&clocks[clock]);
}
