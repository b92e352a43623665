/* Finds the known word that a mistyped one was meant to be. It touches no state, so the host may use it too. */
#pragma once

#include <stddef.h>

/* Start with {.word = mistyped}, and offer each known word. Of equally near ones the first wins. */
struct spelling_match {
    const char *word;
    const char *best; /* NULL if none is near */
    int best_length;
    size_t cost;
};

void spelling_offer(struct spelling_match *nearest, const char *candidate);
/* Offers each of `names`, which are separated by spaces. Then `best` ends after best_length, not at a zero byte. */
void spelling_offer_among(struct spelling_match *nearest, const char *names);
