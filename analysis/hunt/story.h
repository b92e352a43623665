/* The story of a failing trial: who was stopped where, what the others did meanwhile, and what broke. */
#pragma once

#include "analysis/hunt/trial.h"

#include <jansson.h>

/* Makes the trial, which has its setting, tell its story as it runs. */
void story_attach(struct trial *trial);

/* An array of steps, each with tick, thread, text and at, the frames that say where. The caller owns it. */
json_t *story_take(void);
