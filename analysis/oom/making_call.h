/* Whether a suspect is the work of one call that is still under way. The graph must be the machine's. */
#pragma once

#include "analysis/oom/evidence.h"
#include "analysis/oom/verdict.h"

/* `pile` is one of its objects. `is_users` says whether its holder is in the user's code. */
struct making_call making_call_find(const struct evidence *evidence, object_number pile, bool is_users,
                                    const struct buffer *specimens);

/* Has the next pass count the calls that could be the one. False if there are none. */
bool making_call_choose(const struct evidence *evidence, object_number pile, bool is_users);
