/* The lines of the collector's log. */
#include "vm/gc/log.h"

#include "vm/gc/concurrent.h"
#include "vm/gc/flags.h"
#include "vm/gc/pause.h"

#define CHANGE "%ldK(%ldK)->%ldK(%ldK)"
#define AS_CHANGE(before, after) \
    (before).used >> 10, (before).committed >> 10, (after).used >> 10, (after).committed >> 10

static struct {
    enum gc_phase phase;
    uint64_t start_nanos;
    bool is_in_cycle;
} running MACHINE_STATE;

struct gc_log_numbers gc_log_numbers MACHINE_STATE;

void gc_log_start(void)
{
    if (gc_flags_stand_in())
        observe_log(2, "reprise: %s stands in for %s\n", collector->name, gc_flags_stand_in());
    log_line(LOG_INFO, "gc", "Using %s", collector->title);
    if (gc_flags_stand_in())
        log_line(LOG_INFO, "gc", "It stands in for %s", gc_flags_stand_in());
    log_line(LOG_INFO, "gc,init", "Compressed Oops: Enabled (32-bit)");
    if (collector->log.start)
        collector->log.start();
    log_line(LOG_INFO, "gc,init", "Heap Min Capacity: %luM", gc_flags.initial_heap >> 20);
    log_line(LOG_INFO, "gc,init", "Heap Initial Capacity: %luM", gc_flags.initial_heap >> 20);
    log_line(LOG_INFO, "gc,init", "Heap Max Capacity: %luM", gc_flags.max_heap >> 20);
}

void gc_log_cycle_begin(void)
{
    gc_log_numbers.cycle = gc_log_numbers.next++;
}

static const char *pause_name(const struct gc_event *event, struct text *name)
{
    text_printf(name, "Pause %s", event->pause);
    if (!running.is_in_cycle && !collector->log.is_terse)
        text_printf(name, " (%s)", event->cause);
    return text_chars(name);
}

void gc_log_pause_begin(const struct gc_event *event, bool is_in_cycle)
{
    running.is_in_cycle = is_in_cycle;
    gc_log_numbers.pause = is_in_cycle ? gc_log_numbers.cycle : gc_log_numbers.next++;
    LOCAL_TEXT(name);
    PAUSE_LINE(LOG_INFO, "gc,start", "%s", pause_name(event, &name));
    PAUSE_LINE(LOG_DEBUG, "gc,ergo", "Scope: %s", event->reason);
}

static const char *phase_name(enum gc_phase phase)
{
    static const char *const names[] = {"Phase 1: Mark live objects", "Phase 2: Compute new object addresses",
                                        "Phase 3: Adjust pointers", "Phase 4: Move objects"};
    return (*collector->log.compaction_phases ? collector->log.compaction_phases : names)[phase - PHASE_MARK];
}

void gc_log_phase(enum gc_phase phase)
{
    if (running.phase)
        PAUSE_LINE(LOG_INFO, "gc,phases", "%s " MILLIS, phase_name(running.phase),
                   AS_MILLIS(pause_nanos_so_far() - running.start_nanos));
    running.phase = phase;
    running.start_nanos = pause_nanos_so_far();
    if (phase)
        PAUSE_LINE(LOG_INFO, "gc,phases,start", "%s", phase_name(phase));
}

void gc_log_ages(const struct reprise_ages *ages, size_t target_bytes, uint32_t threshold)
{
    PAUSE_LINE(LOG_DEBUG, "gc,age", "Desired survivor size %zu bytes, new threshold %u (max threshold %u)",
               target_bytes, threshold, ages->maximum_threshold);
    PAUSE_LINE(LOG_TRACE, "gc,age", "Age table with threshold %u (max threshold %u)", threshold,
               ages->maximum_threshold);
    uint64_t total = 0;
    for (int age = 1; age < REPRISE_AGE_LIMIT; age++)
        if (ages->bytes_by_age[age]) {
            total += ages->bytes_by_age[age];
            PAUSE_LINE(LOG_TRACE, "gc,age", "- age %3d: %10lu bytes, %10lu total", age, ages->bytes_by_age[age], total);
        }
}

static void log_times(uint64_t number, uint64_t nanos)
{
    uint64_t hundredths = (nanos + 5000000) / 10000000;
    log_line(LOG_INFO, "gc,cpu", "GC(%lu) User=%lu.%02lus Sys=0.00s Real=%lu.%02lus", number, hundredths / 100,
             hundredths % 100, hundredths / 100, hundredths % 100);
}

void gc_log_concurrent_begin(const char *phase)
{
    CYCLE_LINE(collector->log.phase_start_tags ?: "gc", "Concurrent %s", phase);
}

void gc_log_concurrent_end(const char *phase, uint64_t nanos)
{
    CYCLE_LINE(collector->log.phase_end_tags ?: "gc", "Concurrent %s " MILLIS, phase, AS_MILLIS(nanos));
    if (collector->log.has_phase_times)
        log_times(gc_log_numbers.cycle, nanos);
}

static struct memory_usage young_usage(const struct heap_statistics *heap)
{
    return (struct memory_usage){.used = heap->pools[0].now.used + heap->pools[1].now.used,
                                 .committed = heap->pools[0].now.committed + heap->pools[1].now.committed};
}

static void log_spaces(const struct heap_statistics *before, const struct heap_statistics *after)
{
    uint32_t last = after->pool_count - 1;
    if (collector->young.name)
        PAUSE_LINE(LOG_INFO, "gc,heap", "%s: " CHANGE " Eden: " CHANGE " From: " CHANGE, collector->young.name,
                   AS_CHANGE(young_usage(before), young_usage(after)),
                   AS_CHANGE(before->pools[0].now, after->pools[0].now),
                   AS_CHANGE(before->pools[1].now, after->pools[1].now));
    PAUSE_LINE(LOG_INFO, "gc,heap", "%s: " CHANGE, collector->old.name ? collector->old.name : collector->pool,
               AS_CHANGE(before->pools[last].now, after->pools[last].now));
}

/* The model has no separate space for compressed classes. */
static void log_metaspace(const struct heap_statistics *before, const struct heap_statistics *after)
{
    PAUSE_LINE(LOG_INFO, "gc,metaspace", "Metaspace: " CHANGE " NonClass: " CHANGE " Class: 0K(0K)->0K(0K)",
               AS_CHANGE(before->metaspace, after->metaspace), AS_CHANGE(before->metaspace, after->metaspace));
}

void gc_log_pause_end(const struct gc_event *event, const struct heap_statistics *before,
                      const struct heap_statistics *after)
{
    if (!running.is_in_cycle) {
        if (collector->log.spaces)
            collector->log.spaces(event);
        else if (event->promotion_failed)
            PAUSE_LINE(LOG_INFO, "gc,promotion", "Promotion failed");
        else
            log_spaces(before, after);
        if (collector->log.spaces || !event->promotion_failed)
            log_metaspace(before, after);
    }
    LOCAL_TEXT(line);
    pause_name(event, &line);
    if (!running.is_in_cycle || !collector->log.is_terse)
        text_printf(&line, " %luM->%luM(%luM)", event->before_bytes >> 20, event->after_bytes >> 20,
                    event->capacity_bytes >> 20);
    PAUSE_LINE(LOG_INFO, "gc", "%s " MILLIS, text_chars(&line), AS_MILLIS(event->modelled_nanos));
    if (!collector->log.is_terse)
        log_times(gc_log_numbers.pause, event->modelled_nanos);
}

static void log_generation(const char *name, struct memory_usage usage)
{
    EXIT_LINE(" %-20s total %ldK, used %ldK", name, usage.committed >> 10, usage.used >> 10);
}

static void log_space(const char *name, int64_t used, int64_t capacity)
{
    EXIT_LINE("  %s space %ldK, %3ld%% used", name, capacity >> 10, used * 100 / capacity);
}

static void log_generations(void)
{
    struct heap_statistics heap = heap_statistics();
    struct memory_usage old = heap.pools[heap.pool_count - 1].now;
    if (collector->young.name) {
        log_generation(collector->young.summary, young_usage(&heap));
        log_space("eden", heap.pools[0].now.used, heap.pools[0].now.committed);
        log_space("from", heap.pools[1].now.used, heap.pools[1].now.committed);
        log_space("to  ", 0, heap.pools[1].now.committed);
    }
    log_generation(collector->old.summary ? collector->old.summary : collector->pool, old);
    log_space(" the", old.used, old.committed);
}

void heap_log_exit(void)
{
    (collector->log.abort ?: concurrent_end_phase)();
    EXIT_LINE("Heap");
    (collector->log.exit ?: log_generations)();
    struct heap_statistics heap = heap_statistics();
    EXIT_LINE(" Metaspace       used %ldK, committed %ldK, reserved %ldK", heap.metaspace.used >> 10,
              heap.metaspace.committed >> 10, (int64_t)ARENA_METADATA_SIZE >> 10);
}
