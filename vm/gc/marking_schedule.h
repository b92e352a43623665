/* When g1 begins a cycle, and how fast the cycle must go so that it ends before the old regions fill the heap. All
 * times are modelled. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* At the end of each evacuation or compaction. Only one that freed no old region tells how fast these grow. */
void marking_schedule_note_pause(bool was_young_only);

/* Whether a cycle should begin, if the old regions get so much more and the young ones are planned to hold so much. */
bool marking_schedule_is_due(size_t more_bytes, size_t young_bytes);

/* After concurrent_begin_cycle, and when the cycle has found what can be freed. */
void marking_schedule_begin(void);
void marking_schedule_end(void);

/* At a refill during a cycle; `step` is as for pacing_run. */
void marking_schedule_run(bool (*step)(void));
