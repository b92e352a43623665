/* Finds pairs of accesses that the happens-before order of the Java memory model leaves unordered.
 *
 * It knows an object by its address, so the collector must move nothing, or else race_detector_forget must follow each
 * collection. A process has one. */
#pragma once

#include "vm/inspect/probes.h"
#include "vm/observer.h"

struct race_side {
    uint32_t thread;
    uint64_t tick;
    bool write;
    uint32_t method; /* race_method_tag of who accessed an element; otherwise 0 */
};

/* The later access is the current thread's, and is about to happen. */
struct race {
    jref holder;
    uint64_t offset;           /* in the holder */
    const struct field *field; /* NULL for an element or a monitor */
    struct race_side earlier, later;
    bool is_monitor;
    bool is_ordered; /* both are volatile, atomic or take a monitor: contention, and no data race */
    bool is_benign;  /* see benign.h */
};

struct race_options {
    void (*found)(const struct race *race);
    bool reports_contention;
};

/* Select these probes with this filter, and PROBE_SPARES_NEW too if it is their only observer. */
enum {
    RACE_PROBES = PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE | PROBE_MONITORS | PROBE_CALL | PROBE_FROM_COMPILED
};
bool race_probe_filter(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                       struct method *callee);

struct observer *race_detector(const struct race_options *options);
/* Starts afresh: all that has happened so far counts as ordered. The machine's tick may have gone back. */
void race_detector_forget(void);

uint32_t race_method_tag(const struct method *method);
