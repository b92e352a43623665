/* The memory pools and their managers as Java sees them.
 *
 * Everything here has been through the settle operation, so a replay under another collector gets the recorded names,
 * numbers and figures. Functions that return a jref may run Java, and return null with an exception pending. */
#pragma once

#include "vm/gc/history.h"
#include "vm/inspect/values.h"

/* A pool is an index into a past_pause's usages; a manager is an index into heap_statistics' managers. */
enum {
    METASPACE_POOL = HISTORY_METASPACE,
    POOL_LIMIT,
    METASPACE_MANAGER = HEAP_MANAGER_LIMIT,
    MANAGER_LIMIT,
};

/* Replaces bytes that depend on the collector with the recorded ones, in a replay. They must hold no padding. */
void pools_settle(void *bytes, size_t size);

bool pools_manages(uint32_t manager, uint32_t pool);
const char *pools_manager_name(uint32_t manager);
/* What its notifications say has happened. */
const char *pools_manager_action(uint32_t manager);

struct memory_usage pools_usage(uint32_t pool);
jref pools_usage_object(struct memory_usage usage);

/* The bean, once Java has asked for the managers; never collects. */
jref pools_manager_bean(uint32_t manager);
/* From a bean back to its index. Neither collects. */
uint32_t pools_pool_of(jref bean);
uint32_t pools_manager_of(jref bean);

/* The com.sun.management.GcInfo of a pause. */
jref pools_pause_object(jref builder, const struct past_pause *pause);
