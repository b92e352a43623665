/* A decider for shrinking: it looks for the same failure with fewer preemptions, anywhere. Dropping choices cannot find
 * that when the cheaper way runs the threads in another order. */
#pragma once

#include "analysis/hunt/random.h"
#include "analysis/hunt/trial.h"

/* Varies all but the threads as the plan does where it can. The plan must outlive the
 * trial; `sites` grows. Valid until the next call. */
struct decider *preemption_bounding_draw(uint64_t seed, const struct plan *plan, size_t most_preemptions,
                                         struct site_list *sites);
