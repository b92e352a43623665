/* What a story says of a stale read: the store that it missed, what would have forbidden that, and what can do it. */
#pragma once

#include "vm/inspect/probes.h"
#include "vm/inspect/threads.h"

#include <jansson.h>

void stale_story_begin(void);
/* Keeps its name, since its stores may yet be missed. */
void stale_story_note_end(const struct thread *thread);
/* Adds to the steps of story.h. Takes over `place`, which is the read's. */
void stale_story_tell(json_t *steps, const struct missed_store *miss, json_t *place);
/* For the name that a step has in `stale.takes`; empty for any other. */
const char *stale_story_cause_words(const char *name);
