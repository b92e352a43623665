/* Finds the objects for which the program has an eviction path, be it ever taken or not.
 *
 * That is a check which compares a size with a limit and is followed by a removal, as in
 * `while (events.size() > 100) events.poll()`; or any comparison in a method that decides on eviction or expiry, such
 * as removeEldestEntry; or the clearing of a sorted collection's range. The bytecode shows where such checks are. A
 * probe shows that one runs, and which object it measures: so a cache whose limit is switched off has none. */
#pragma once

#include "base/key_map.h"
#include "vm/inspect/probes.h"
#include "vm/observer.h"

#include <jansson.h>

struct evictions {
    struct observer observer;
    struct key_map places;   /* by method and offset */
    struct key_map measured; /* by an object's number: the check, from 1 */
    struct key_map highest;  /* by an object's number and a check: the most that a field of it has said */
    struct key_map rises;    /* by an object's number: the tick at which that last rose */
    json_t *checks;          /* their frames */
};

void evictions_create(struct evictions *evictions, struct observer *rest);
void evictions_clear(struct evictions *evictions);
/* For PROBE_READ and PROBE_CALL. */
bool evictions_wants(struct evictions *evictions, struct method *method, uint32_t offset);

/* The frame of the check that has measured the object, or NULL. */
static inline const char *evictions_check_of(const struct evictions *evictions, uint32_t number)
{
    uint64_t check = key_map_get(&evictions->measured, number);
    return check ? json_string_value(json_array_get(evictions->checks, check - 1)) : NULL;
}
