/* A word is near if a few slips of the finger lead to it, or if it was abbreviated, as in "rm" or "ver". */
#include "vm/launch/spelling.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_WORD = 48, COST_OF_MISTAKE = 2, COST_OF_ABBREVIATION = 3 };

static bool is_same(char left, char right)
{
    return left == right || ((left ^ right) == ('a' ^ 'A') && (left | right) >= 'a' && (left | right) <= 'z');
}

/* Insertions, deletions, substitutions and swaps of neighbours. */
static size_t count_mistakes(const char *a, size_t rows, const char *b, size_t columns)
{
    uint8_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1];
    for (size_t i = 0; i <= rows; i++)
        for (size_t j = 0; j <= columns; j++) {
            int least = (int)(i + j);
            if (i && j)
                least = MIN(cost[i - 1][j - 1] + !is_same(a[i - 1], b[j - 1]), MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && is_same(a[i - 1], b[j - 2]) && is_same(a[i - 2], b[j - 1]))
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (uint8_t)least;
        }
    return cost[rows][columns];
}

/* It starts alike, and its other letters come in the same order. */
static bool abbreviates(const char *word, const char *candidate, size_t length)
{
    size_t dashes = strspn(word, "-"), matched = 0;
    if (strlen(word) < dashes + 2 || length <= dashes || !is_same(word[dashes], candidate[dashes]))
        return false;
    for (size_t i = 0; i < length && word[matched]; i++)
        matched += is_same(word[matched], candidate[i]);
    return !word[matched];
}

static void offer(struct spelling_match *nearest, const char *candidate, size_t length)
{
    size_t typed = strlen(nearest->word);
    if (typed > LONGEST_WORD || length > LONGEST_WORD)
        return;
    size_t mistakes = count_mistakes(nearest->word, typed, candidate, length);
    size_t forgiven = typed < 5 ? 1 : typed < 16 ? 2 : 3;
    size_t cost = mistakes <= forgiven ? mistakes * COST_OF_MISTAKE : SIZE_MAX;
    if (abbreviates(nearest->word, candidate, length))
        cost = MIN(cost, (size_t)COST_OF_ABBREVIATION);
    if (cost < (nearest->best ? nearest->cost : SIZE_MAX))
        *nearest = (struct spelling_match){nearest->word, candidate, (int)length, cost};
}

void spelling_offer(struct spelling_match *nearest, const char *candidate)
{
    offer(nearest, candidate, strlen(candidate));
}

void spelling_offer_among(struct spelling_match *nearest, const char *names)
{
    for (size_t length; *names; names += length + (names[length] == ' '))
        offer(nearest, names, length = strcspn(names, " "));
}
