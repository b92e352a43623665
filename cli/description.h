/* What list and show say about a recording. */
#pragma once

#include "store/store.h"

#include <jansson.h>

/* complete, running or incomplete. */
const char *description_state(struct store *store, const struct recording *recording);
/* JAVA_ARGS as a shell would take them. The caller frees it. */
char *description_command(const struct recording *recording);
/* In local time. */
void description_start(const struct recording *recording, const char *format, char *text, size_t size);

json_t *description_json(struct store *store, const struct recording *recording);
