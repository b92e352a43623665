/* What a hunt of a system has to say, as JSON and for people; and the recordings of its find. */
#pragma once

#include "analysis/system/system_search.h"

#include <jansson.h>
#include <stdio.h>

/* Runs a find once more to tell its story, and again to record each life of each node, as GROUP-NODE-LIFE. Returns the
 * document of docs/systems-reference.md, or NULL. */
json_t *system_story_report(struct system_hunt *hunt, const char *group, struct problem *problem);

void system_story_print(FILE *stream, const json_t *report);
