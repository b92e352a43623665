/* Finds the known word that a mistyped one was meant to be. It touches no state, so the host may use it too. */
#pragma once

#include <stddef.h>

/* Start with {.word = mistyped}, and offer each known word. Of equally near ones the first wins. */
struct nearest {
    const char *word;
    const char *best; /* NULL if none is near */
    int best_length;
    size_t cost;
};

void nearest_offer(struct nearest *nearest, const char *candidate);
/* Offers each of `names`, which are separated by spaces. Then `best` ends after best_length, not at a zero byte. */
void nearest_offer_among(struct nearest *nearest, const char *names);
