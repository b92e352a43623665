/* What a store does for a request, be it from this process or from a server's client. It only reads and writes the
 * store: nothing that it is sent is run. */
#pragma once

#include "cluster/network/wire.h"

/* Replaces the content of `frame` with the packed reply, which may be a refusal. */
void service_answer(struct store *store, const StoreRequest *request, struct buffer *frame);
void service_refuse(const char *reason, struct buffer *frame);
