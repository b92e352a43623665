/* What a recording has taken in from outside, for judging whether it can be given away. */
#pragma once

#include "store/store.h"

#include <jansson.h>

/* Reads the whole log, and exits with a message if that is damaged. docs/commands.md has the fields. */
json_t *contents_json(struct store *store, const struct recording *recording);
void contents_print(const json_t *contents);
