/* The collector's log, in the line formats of HotSpot's -Xlog. Every time in it is modelled, so a replay prints the
 * same. */
#pragma once

#include "vm/arena/text.h"
#include "vm/gc/statistics.h"
#include "vm/include/reprise_policy.h"
#include "vm/observer.h"

/* As heap_take_option. */
bool gc_log_take_option(const char *option, struct text *error);
/* How many files those options name. */
uint32_t gc_log_file_count(void);

void gc_log_start(void);
void gc_log_pause_begin(const struct gc_event *event);
void gc_log_pause_end(const struct gc_event *event, const struct heap_statistics *before,
                      const struct heap_statistics *after);

enum gc_phase { PHASE_NONE, PHASE_MARK, PHASE_ADDRESSES, PHASE_POINTERS, PHASE_MOVE };

/* Ends the phase of a compaction that was running, and begins this one. */
void gc_log_phase(enum gc_phase phase);

void gc_log_ages(const struct reprise_ages *ages, size_t target_bytes, uint32_t threshold);

/* A concurrent phase has ended, at this cost. */
void gc_log_concurrent(const char *phase, uint64_t nanos);
void gc_log_concurrent_failure(void);
