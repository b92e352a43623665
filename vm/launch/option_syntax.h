/* The shape of the arguments of `java`. These functions touch no state, so the host may call them too. */
#pragma once

#include "vm/launch/spelling.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What follows `prefix` in `word`, or NULL if it does not start so. */
const char *option_after(const char *word, const char *prefix);

/* Whether `word` is among `names`, which are separated by spaces. */
bool option_is_among(const char *word, const char *names);

/* Whether the next word belongs to this option. */
bool option_takes_value(const char *word);
bool option_is_class_path(const char *word);
/* Whether it prints something in place of running a program, so that the words after it do not count. */
bool option_is_final(const char *word);
/* Offers the options that people type most. */
void option_offer_names(struct spelling_match *nearest);

/* The index of the word at which options for the VM end: the main class or jar, -m, or a final option; or `count`. */
size_t option_find_end(const char *const *words, size_t count);
/* What follows `prefix` in the first of the options that starts so, or NULL. */
const char *option_find_first(const char *const *words, size_t count, const char *prefix);

/* Reads a decimal or hexadecimal number with an optional k, m, g or t. False if it is malformed or overflows. */
bool option_parse_size(const char *text, uint64_t *bytes);
