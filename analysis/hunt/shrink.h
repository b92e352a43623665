/* Makes a plan as small as it can be while its trial ends the same way: the fewest preemptions, then the fewest
 * choices.
 */
#pragma once

#include "analysis/hunt/trial.h"

/* `boot_seed` is the plain run's. The effort is bounded, so the result may not be the least there is. */
void shrink(struct plan *plan, const struct verdict *verdict, uint64_t boot_seed);
