/* What a failure depends on. That its plan uses a variation proves little: a changed boot or a spurious wake-up may
 * only have moved something else into place. So the failure is searched for again without each. */
#pragma once

#include "analysis/hunt/rerun.h"
#include "analysis/hunt/search.h"

/* Returns the variations of a shrunk plan without which such a search does not find the failure. `trials` is how many
 * it took with them. A plan that is found and needs less takes the place of `failing`. */
unsigned dependence_find(struct kept_plan *failing, const struct verdict *verdict, struct hunt_search search,
                         uint64_t trials);
