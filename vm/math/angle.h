/* Reduction of an angle by multiples of pi/2. */
#pragma once

#include "vm/math/double_bits.h"

/* The high word of pi/4. Angles up to it need no reduction. */
enum { QUARTER_PI_WORD = 0x3fe921fb };

struct reduced_angle {
    unsigned quadrant;       /* the multiple of pi/2 that was taken away, modulo 4 */
    struct double_pair rest; /* within about pi/4 of zero */
};

/* `angle` is finite, and its high word is above QUARTER_PI_WORD. */
struct reduced_angle angle_reduce(double angle);
