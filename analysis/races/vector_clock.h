/* Vector clocks that share what they have in common, so that each of a hundred thousand threads can have one. */
#pragma once

#include <stdint.h>

enum { CLOCK_FAN_BITS = 4, CLOCK_FAN = 1 << CLOCK_FAN_BITS };

struct clock_node {
    uint32_t users;
    union {
        uint64_t times[CLOCK_FAN];
        struct clock_node *children[CLOCK_FAN];
    };
};

/* All zero is the clock that knows of nothing. Copy one by joining it into such a clock. */
struct vector_clock {
    struct clock_node *root;
    uint32_t height; /* of the root over the leaves */
};

static inline uint64_t vector_clock_time(const struct vector_clock *clock, uint32_t lane)
{
    const struct clock_node *node = lane >> CLOCK_FAN_BITS * clock->height < CLOCK_FAN ? clock->root : 0;
    for (uint32_t height = clock->height; node && height; height--)
        node = node->children[(lane >> CLOCK_FAN_BITS * height) % CLOCK_FAN];
    return node ? node->times[lane % CLOCK_FAN] : 0;
}

/* Neither ever lowers a time. */
void vector_clock_advance(struct vector_clock *clock, uint32_t lane, uint64_t time);
void vector_clock_join(struct vector_clock *into, const struct vector_clock *from);
void vector_clock_clear(struct vector_clock *clock);
