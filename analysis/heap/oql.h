/* The object query languages of jhat, VisualVM and Eclipse MAT, as one: docs/heap.md lists what of them there is. */
#pragma once

#include "analysis/heap/inspector.h"

struct oql_query;

/* NULL, with a problem that points at the column, if the text is no query. The text must outlive the query. */
struct oql_query *oql_parse(const char *text, struct problem *problem);
void oql_free(struct oql_query *query);

/* An array of at most `limit` results, over the live objects; or NULL, with such a problem. */
json_t *oql_run(struct oql_query *query, struct inspector *inspector, size_t limit, struct problem *problem);
