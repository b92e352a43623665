/* The collector's log, in the line formats of HotSpot's -Xlog. Its times are modelled or recorded, so a replay
 * prints the same. */
#pragma once

#include "vm/arena/text.h"
#include "vm/gc/log_output.h"
#include "vm/gc/statistics.h"
#include "vm/include/reprise_policy.h"
#include "vm/observer.h"

/* As heap_take_option. */
bool gc_log_take_option(const char *option, struct text *error);
/* How many files those options name. */
uint32_t gc_log_file_count(void);

#define MILLIS "%lu.%03lums"
#define AS_MILLIS(nanos) (nanos) / 1000000, (nanos) / 1000 % 1000

/* As on HotSpot, each pause has the next number, but those of a concurrent cycle share the cycle's. */
extern struct gc_log_numbers {
    uint64_t next, pause, cycle;
} gc_log_numbers;

#define PAUSE_LINE(level, tags, format, ...) \
    log_line(level, tags, "GC(%lu) " format, gc_log_numbers.pause, ##__VA_ARGS__)
#define CYCLE_LINE(tags, format, ...) log_line(LOG_INFO, tags, "GC(%lu) " format, gc_log_numbers.cycle, ##__VA_ARGS__)
#define EXIT_LINE(...) log_line(LOG_INFO, "gc,heap,exit", __VA_ARGS__)

void gc_log_start(void);
void gc_log_cycle_begin(void);
void gc_log_pause_begin(const struct gc_event *event, bool is_in_cycle);
void gc_log_pause_end(const struct gc_event *event, const struct heap_statistics *before,
                      const struct heap_statistics *after);

enum gc_phase { PHASE_NONE, PHASE_MARK, PHASE_ADDRESSES, PHASE_POINTERS, PHASE_MOVE };

/* Ends the phase of a compaction that was running, and begins this one. */
void gc_log_phase(enum gc_phase phase);

void gc_log_ages(const struct reprise_ages *ages, size_t target_bytes, uint32_t threshold);

void gc_log_concurrent_begin(const char *phase);
void gc_log_concurrent_end(const char *phase, uint64_t nanos);
