/* Events for people and for scripts. It all follows from the schema, so a new kind needs nothing here. */
#pragma once

#include "store/recording.pb-c.h"

#include <jansson.h>
#include <stdbool.h>

/* The kinds' names in the schema's order; NULL past the end. */
const char *event_kind_name_at(size_t index);
const char *event_kind_name(const Event *event);

/* tick, thread and kind, and then the fields of its body. Of long inputs and outputs it has the beginning. */
json_t *event_json(const Event *event);

/* The kind and the body on one line, as in: switch cause=slice to=3. The caller frees it. */
char *event_line(const Event *event);

struct world_file_status;
/* False unless the event is the answer to a question for a file's status. */
bool event_file_status(const Event *event, struct world_file_status *status);
