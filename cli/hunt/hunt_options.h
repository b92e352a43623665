/* From the command line of `hunt` to what a hunt needs. */
#pragma once

#include "analysis/hunt/hunt.h"
#include "cli/flags.h"
#include "cli/java/word_list.h"

/* Exits with a message if the user's words are wrong. The result lives as long as the process. */
const struct hunt_options *hunt_options_prepare(const struct invocation *invocation);

/* For a suite or a system, before there is anything to prepare. Each exits as that does. */
const struct hunt_options *hunt_options_check(const struct invocation *invocation);
double hunt_options_seconds(const struct invocation *invocation);
bool hunt_options_vary_order(const struct invocation *invocation);
bool hunt_options_mix_classes(const struct invocation *invocation);

/* The flags that decide what is varied and what fails, which a find keeps for --rerun. */
#define HUNT_RULE_FLAGS                                                                           \
    (FLAG(fail_on) | FLAG(fail_on_throw) | FLAG(fail_on_race) | FLAG(max_ticks) | FLAG(without) | \
     FLAG(short_timeout) | FLAG(boot_seed) | FLAG(gc) | FLAG(heap))

/* Adds those of these flags that were given, in their order, as one word each. */
void hunt_options_add_given(struct word_list *words, const struct invocation *invocation, flag_set flags);
