/* Reduction of an angle by multiples of pi/2: Cody and Waite's method up to 2^20 * pi/2, Payne and Hanek's beyond.
 *
 * The slices of pi/2 and the thresholds are those of fdlibm 5.3 (Sun Microsystems): its __ieee754_rem_pio2. */
#include "vm/math/angle.h"

enum { LARGEST_MODERATE_WORD = 0x413921fb };

/* pi/2 in slices of 33 bits, each with the double nearest to all that follows it. */
static const struct double_pair half_pi_slices[] = {
    {1.57079632673412561417e+00, 6.07710050650619224932e-11},
    {6.07710050630396597660e-11, 2.02226624879595063154e-21},
    {2.02226624871116645580e-21, 8.47842766036889956997e-32},
};

/* How many leading bits may cancel before the next slice is needed. */
static const int tolerated_cancellation[] = {16, 49};

static struct reduced_angle reduce_moderate(double angle)
{
    unsigned turns = (unsigned)(angle * 6.36619772367581382433e-01 + 0.5);
    double rest = angle - turns * half_pi_slices[0].head;
    double owed = turns * half_pi_slices[0].tail;
    bool clear_of_multiple = turns < 32 && high_word(angle) != high_word(turns * HALF_PI_HEAD);
    for (int slice = 1; slice <= 2 && !clear_of_multiple; slice++) {
        if (exponent_of(angle) - exponent_of(rest - owed) <= tolerated_cancellation[slice - 1])
            break;
        double taken = turns * half_pi_slices[slice].head, next = rest - taken;
        owed = turns * half_pi_slices[slice].tail - ((rest - next) - taken);
        rest = next;
    }
    double head = rest - owed;
    return (struct reduced_angle){turns, {head, (rest - head) - owed}};
}

/* Long numbers are written in base 2^24, so that the product of two digits is exact in a double. */
enum { DIGIT_BITS = 24, DIGIT_MASK = (1 << DIGIT_BITS) - 1, GUARD_COLUMNS = 4, MOST_DIGITS = 16 };

/* The fraction digits of 2/pi; enough for the largest double. */
static const uint32_t two_over_pi[] = {
    0xa2f983, 0x6e4e44, 0x1529fc, 0x2757d1, 0xf534dd, 0xc0db62, 0x95993c, 0x439041, 0xfe5163, 0xabdebb, 0xc561b7,
    0x246e3a, 0x424dd2, 0xe00649, 0x2eea09, 0xd1921c, 0xfe1deb, 0x1cb129, 0xa73ee8, 0x8235f5, 0x2ebb44, 0x84e99c,
    0x7026b4, 0x5f7e41, 0x3991d6, 0x398353, 0x39f49c, 0x845f8b, 0xbdf928, 0x3b1ff8, 0x97ffde, 0x05980f, 0xef2f11,
    0x8b5a0a, 0x6d1f6d, 0x367ecf, 0x27cb09, 0xb74f46, 0x3f669e, 0x5fea2d, 0x7527ba, 0xc7ebe5, 0xf17b3d, 0x0739f7,
    0x8a5292, 0xea6bfb, 0x5fb11f, 0x8d5d08, 0x560330, 0x46fc7b, 0x6babf0, 0xcfbc20, 0x9af436, 0x1da9e3,
};

/* The first digits of pi/2, each with its weight. */
static const double half_pi_digits[] = {0x1.921fb4p+0, 0x1.4442dp-24, 0x1.846988p-48, 0x1.8cc516p-72, 0x1.01b838p-96};

/* An angle in quarter turns: the nearest whole number, and the distance from it. */
struct quarter_turns {
    unsigned whole;
    bool below;                   /* the angle is less than `whole` */
    uint32_t digits[MOST_DIGITS]; /* of the distance, the most significant first */
    int count, first_nonzero;
    int exponent; /* of the weight of digits[0] */
};

/* Multiplies by 2/pi in columns 0 to `last_column`. Column 0 is the first that is not a multiple of 8. */
static struct quarter_turns multiply_by_two_over_pi(double angle, int last_column)
{
    uint64_t significand = (bits_of(angle) & ((1UL << FRACTION_BITS) - 1)) | 1UL << FRACTION_BITS;
    uint64_t factor[] = {significand >> 29, significand >> 5 & DIGIT_MASK, significand << 19 & DIGIT_MASK};
    int factor_exponent = exponent_of(angle) - (DIGIT_BITS - 1);
    int skipped = factor_exponent < 3 ? 0 : (factor_exponent - 3) / DIGIT_BITS;
    /* Columns 0 and 1 are joined in `top`, in which this many bits lie after the binary point: 22 to 51. */
    int point = DIGIT_BITS * (skipped + 2) - factor_exponent;

    struct quarter_turns turns = {.count = last_column + 2, .exponent = 2 * DIGIT_BITS - point};
    uint64_t carry = 0, top = 0;
    for (int column = last_column; column >= 0; column--) {
        for (int place = 0; place < 3 && place <= skipped + column; place++)
            /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it cannot bound an exponent */
            carry += factor[place] * two_over_pi[skipped + column - place];
        if (column == 0)
            top = carry << DIGIT_BITS | turns.digits[2];
        turns.digits[column + 1] = carry & DIGIT_MASK;
        carry >>= DIGIT_BITS;
    }

    turns.below = top >> (point - 1) & 1;
    turns.whole = (unsigned)(top >> point) + turns.below;
    if (turns.below) {
        uint32_t borrow = 0;
        for (int place = turns.count - 1; place > 2; place--) {
            uint32_t taken = turns.digits[place] + borrow;
            turns.digits[place] = -taken & DIGIT_MASK;
            borrow = taken != 0;
        }
        top = -(top + borrow);
    }
    top &= (1UL << point) - 1;
    for (int place = 2; place >= 0; place--, top >>= DIGIT_BITS)
        turns.digits[place] = top & DIGIT_MASK;
    /* No double is within 2^-62 of a multiple of pi/2, so a digit is found. */
    while (turns.digits[turns.first_nonzero] == 0)
        turns.first_nonzero++;
    return turns;
}

static struct double_pair distance_in_radians(const struct quarter_turns *turns)
{
    double digits[MOST_DIGITS], columns[MOST_DIGITS] = {0};
    int count = turns->count - turns->first_nonzero;
    for (int column = 0; column < count; column++) {
        int place = turns->first_nonzero + column;
        digits[column] = turns->digits[place] * power_of_two(turns->exponent - DIGIT_BITS * place);
        for (int term = 0; term <= column && term <= GUARD_COLUMNS; term++)
            columns[column] += half_pi_digits[term] * digits[column - term];
    }
    double head = 0;
    for (int column = count - 1; column >= 0; column--)
        head += columns[column];
    double tail = columns[0] - head;
    for (int column = 1; column < count; column++)
        tail += columns[column];
    return turns->below ? (struct double_pair){-head, -tail} : (struct double_pair){head, tail};
}

static struct reduced_angle reduce_huge(double angle)
{
    /* Each leading digit that cancels costs one more column. */
    for (int last_column = GUARD_COLUMNS;;) {
        struct quarter_turns turns = multiply_by_two_over_pi(angle, last_column);
        int needed = GUARD_COLUMNS + turns.first_nonzero - 1;
        if (needed <= last_column)
            return (struct reduced_angle){turns.whole, distance_in_radians(&turns)};
        last_column = needed;
    }
}

struct reduced_angle angle_reduce(double angle)
{
    double size = fabs(angle);
    struct reduced_angle reduced = high_word(size) <= LARGEST_MODERATE_WORD ? reduce_moderate(size) : reduce_huge(size);
    if (angle < 0)
        reduced = (struct reduced_angle){-reduced.quadrant, {-reduced.rest.head, -reduced.rest.tail}};
    reduced.quadrant %= 4;
    return reduced;
}
