/* The same execution under another collector.
 *
 * A heap either leads or follows. One that leads decides which references to clear and when memory has run out, and
 * tells the observers (made_visible). One that follows is given those effects in advance and applies each at its
 * allocation, whatever its own collector finds. System.gc() and the charge for a class's metadata each count as an
 * allocation, so every effect has one. */
#pragma once

#include "vm/machine.h"
#include "vm/observer.h"

struct heap_script {
    const struct gc_effects *effects; /* in the order of their allocations */
    size_t effect_count;
    /* For each reference, from heap_survey_result. A referent beyond the end is kept until the script clears it. */
    const uint64_t *last_reads;
    size_t last_read_count;
};

/* Before machine_create: heap options that apply after the launch's own, and that Java does not see. Copies them. */
void heap_override_options(const char *const *options, size_t count);
/* Whether a heap with these `options` could decide anything otherwise than that of the launch alone. If so it has the
 * newest GC revision. */
bool heap_overrides_matter(const struct machine_launch *launch, const char *const *options, size_t option_count);

/* Before machine_create: makes the heap half as large again as its options say. Its statistics show their limit. */
void heap_add_margin(void);

/* Before machine_run: makes the heap follow. Copies the given script. */
void heap_follow(const struct heap_script *given);
/* Whether a following heap was too small for the execution, and so called machine_abandon. */
bool heap_was_too_small(void);

enum { SURVEY_REFERENCE_LIMIT = 8000000 };

/* Before machine_run: makes the heap note each read of a referent, for the first so many references. */
void heap_survey(void);
/* For each reference, heap_allocation_count at the last read of its referent; 0 if there was none. */
const uint64_t *heap_survey_result(size_t *count);
