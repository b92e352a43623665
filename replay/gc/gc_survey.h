/* The first replay, which finds the last read of each referent. Its result is the same under every collector, and is
 * kept in the cache. All of this is for a confined replay. */
#pragma once

#include "replay/log/replayer.h"

/* Before any machine is created: fills in what replay_options.last_reads takes, from the cache or by replaying. Leaves
 * it empty if the replay with `options` will fail anyway. */
void gc_survey_find(const struct recording *recording, struct chunk_source *source,
                    const struct replay_options *options, struct buffer *last_reads);

/* After replayer_survey and a replay that was the same to its end: spares later replays the first one. */
void gc_survey_keep(const struct recording *recording);
bool gc_survey_is_kept(const struct recording *recording);
