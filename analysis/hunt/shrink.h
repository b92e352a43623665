/* Makes a plan as small as it can be while its trial ends the same way: the fewest preemptions, then the fewest
 * choices.
 */
#pragma once

#include "analysis/hunt/search.h"

enum shrinking {
    SHRUNK,
    SHRUNK_IN_PART, /* the effort or the time ran out */
    ONLY_WARM,      /* no trial from a cold start ends that way; the plan is of no use */
};

/* `search` is the one that found it. The result has a cold start, and may not be the least there is. */
enum shrinking shrink(struct plan *plan, const struct verdict *verdict, const struct hunt_search *search);
