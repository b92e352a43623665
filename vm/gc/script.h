/* The same execution under another collector.
 *
 * A heap either leads or follows. One that leads decides which references to clear and when memory has run out, and
 * tells the observers (made_visible). One that follows is given those effects in advance and applies each at its
 * allocation, whatever its own collector finds. System.gc() and the charge for a class's metadata each count as an
 * allocation, so every effect has one. */
#pragma once

#include "vm/machine.h"
#include "vm/observer.h"

/* Before machine_create: heap options that apply after the launch's own, and that Java does not see. Copies them. */
void heap_override_options(const char *const *options, size_t count);
/* Whether a heap with these `options` could decide anything otherwise than that of the launch alone. If so it has the
 * newest GC revision. */
bool heap_overrides_matter(const struct machine_launch *launch, const char *const *options, size_t option_count);

/* Before machine_create: makes the heap half as large again as its options say. Its statistics show their limit. */
void heap_add_margin(void);

/* Before machine_run: makes the heap follow. `last_reads` is from heap_survey_result; the referent of a reference
 * beyond its end is kept until the script clears it. Then give it all effects, in the order of their allocations, which
 * is false if there is no room for more. Both copy what they get. */
void heap_follow(const uint64_t *last_reads, size_t count);
bool heap_add_to_script(const struct gc_effects *effects);
/* Whether a following heap was too small for the execution, and so called machine_abandon. */
bool heap_was_too_small(void);

enum { SURVEY_REFERENCE_LIMIT = 1 << 28 };

/* Before machine_run: makes the heap note each read of a referent, for the first so many references. */
void heap_survey(void);
/* For each reference, heap_allocation_count at the last read of its referent; 0 if there was none. */
const uint64_t *heap_survey_result(size_t *count);
