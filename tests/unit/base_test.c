/* The hash map against a plain array, and the clock's units against one another. */
#include "base/host_clock.h"
#include "base/key_map.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

enum { KEYS = 2000, STEPS = 20000 };

/* The keys are small numbers moved up by `shift` bits, as addresses and packed pairs are. 0 is a key and a value. */
static void check_against_array(unsigned shift)
{
    unsigned seed = shift;
    uint64_t model[KEYS] = {0};
    struct key_map map = {0};
    size_t wrong = 0;
    for (int step = 0; step < STEPS; step++) {
        uint64_t number = step % 100 ? rand_r(&seed) % KEYS : 0;
        wrong += key_map_get(&map, number << shift) != model[number];
        uint64_t *value = key_map_at(&map, number << shift);
        wrong += *value != model[number];
        *value = model[number] = (uint64_t)(rand_r(&seed) % 4) << rand_r(&seed) % 63;
    }
    for (uint64_t number = 0; number < KEYS; number++)
        wrong += key_map_get(&map, number << shift) != model[number];
    CU_ASSERT_EQUAL(wrong, 0);
    CU_ASSERT(map.count < KEYS && 2 * map.count <= map.capacity);
    *key_map_at(&map, 0) = *key_map_at(&map, 1) = 1;
    key_map_free(&map);
    CU_ASSERT_EQUAL(key_map_get(&map, 0) | key_map_get(&map, 1), 0);
}

TEST(key_map, agrees_with_an_array)
{
    for (unsigned shift = 0; shift <= 52; shift += 4)
        check_against_array(shift);
}

TEST(host_clock, gives_one_time_in_every_unit)
{
    const int64_t wait = 1999999999;
    int64_t before = host_clock_nanos(CLOCK_MONOTONIC), millis = host_clock_millis(CLOCK_MONOTONIC);
    double seconds = host_clock_seconds(CLOCK_MONOTONIC);
    struct timespec deadline = host_clock_after(CLOCK_MONOTONIC, wait);
    int64_t after = host_clock_nanos(CLOCK_MONOTONIC), start = deadline.tv_sec * 1000000000 + deadline.tv_nsec - wait;
    CU_ASSERT(before / 1000000 <= millis && millis <= after / 1000000);
    CU_ASSERT(before / 1e9 <= seconds && seconds <= after / 1e9);
    CU_ASSERT(before <= start && start <= after && deadline.tv_nsec < 1000000000);
}
