/* What a hunt has to say, as JSON and as text. A hunted recording keeps it, so it can be told again without a replay.
 */
#pragma once

#include "analysis/hunt/hunt.h"

#include <stdio.h>

/* docs/hunt-reference.md lists the fields. The caller owns the result of either. */
json_t *finding_json(const struct hunt_result *result);
/* JSON's null unless a hunt made the recording. It may be forged, so rely on no field's presence or type. */
json_t *finding_of(const struct recording *recording);

/* Its parts `races` and `intended`. */
json_t *finding_races_json(const struct seen_race *races, size_t count);
json_t *finding_messages_json(const struct verdict *verdicts, size_t count);

void finding_print(FILE *stream, const json_t *finding);
