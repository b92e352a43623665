/* How the program uses what a suspect holds: whether it reads it again, lets go of it, or bounds it. The graph must be
 * the machine's. */
#pragma once

#include "analysis/oom/evidence.h"
#include "analysis/oom/verdict.h"

/* One of a sample of the suspect's objects. It outlasts the graph. */
struct specimen {
    object_number object;
    uint32_t number;     /* in the order of allocation */
    object_number class; /* 0 for a part of a collection, which is read whenever that is searched */
    bool is_oldest;      /* of its class, and no part of the sample */
};

/* `pile` may be 0. */
void usage_take_specimens(struct buffer *specimens, const struct ownership *ownership, const struct buffer *objects,
                          object_number pile);

/* The share of them that are older than the recording. */
double usage_earlier_share(const struct observations *seen, const struct buffer *specimens);
/* Sets `removal`, and corrects `growth`, by the ages of the objects. */
void usage_find_turnover(struct facts *facts, const struct evidence *evidence, const struct suspect *suspect,
                         const struct retained_set *retained, const struct buffer *specimens);
/* Sets `reading` and its shares. It needs no graph, so it can be asked again when the program has run on. */
void usage_find_reading(struct facts *facts, const struct observations *seen, const struct buffer *specimens);
/* The check that has measured `pile`, what leads to it, or what leads to most specimens; or NULL. */
const char *usage_find_eviction(const struct evidence *evidence, object_number pile, const struct buffer *specimens);
/* How many entries the pile has room for, if it is a bounded queue's or a fixed array that is not yet full; or 0. */
int64_t usage_find_capacity(const struct ownership *ownership, object_number pile);
/* Whether its entries hang on weak or soft references that a collection can still clear. */
bool usage_awaits_clearing(const struct heap_graph *graph, const struct buffer *specimens);
/* The sum of the limits of the few pools that most threads among the members work for; or 0. */
int64_t usage_find_pool_limit(const struct ownership *ownership, const struct retained_set *retained);
