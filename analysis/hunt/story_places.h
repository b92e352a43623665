/* Where a step of a story happens: a JSON array of the few frames that are worth naming. */
#pragma once

#include "analysis/hunt/library_call.h"

#include <jansson.h>

json_t *story_place_of_thread(const struct thread *thread);
json_t *story_place_of_call(const struct library_call *call);
json_t *story_place_of_exception(jref exception);
