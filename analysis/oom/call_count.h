/* Counts the calls of some methods through a whole run, in order to compare a call that is under way with the others.
 */
#pragma once

#include "base/key_map.h"
#include "vm/inspect/probes.h"
#include "vm/observer.h"

struct call_count {
    struct observer observer;
    struct key_map chosen;                       /* by a method's key */
    struct key_map calls, first_bytes;           /* by the same; the bytes had been allocated at the first call */
    struct key_map latest_bytes, latest_objects; /* at a thread's latest call, by the key plus its object's number */
};

/* Names last longer than methods, which another pass over the run makes anew. */
uint64_t call_count_key(const char *class_name, const char *method_name, const char *descriptor);

void call_count_create(struct call_count *count, struct observer *rest);
/* Keeps the choice. */
void call_count_clear(struct call_count *count);
/* For PROBE_ARRIVAL. */
bool call_count_wants(const struct call_count *count, struct method *method, uint32_t offset);
