/* The slow path of allocation: refilling the buffer, asking the collector for ever more, and making the outcome
 * visible.
 *
 * The program sees a collection only here, at the end of the allocation that caused it, and all at once. */
#include "vm/gc/heap.h"

#include "vm/archive.h"
#include "vm/gc/accounts.h"
#include "vm/gc/concurrent.h"
#include "vm/gc/flags.h"
#include "vm/gc/lifetimes.h"
#include "vm/gc/log.h"
#include "vm/gc/metaspace.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"
#include "vm/gc/references.h"
#include "vm/gc/script_playback.h"
#include "vm/gc/services.h"
#include "vm/gc/spaces/cards.h"
#include "vm/objects/exception.h"
#include "vm/world/digest.h"

/* A buffer is zeroed just before the program fills it, so it should stay in the cache. */
enum { BUFFER_BYTES = 32 << 10 };
/* Under -XX:CollectEvery, one collection in so many takes in the whole heap. */
enum { STRESS_FULL_INTERVAL = 8 };

struct allocation_buffer heap_buffer MACHINE_STATE;
uintptr_t cards_young_start MACHINE_STATE;

static const char *const messages[] = {[GC_HEAP_EXHAUSTED] = "Java heap space",
                                       [GC_METASPACE_EXHAUSTED] = "Metaspace",
                                       [GC_OVERHEAD_EXCEEDED] = "GC overhead limit exceeded"};

static enum gc_failure last_shortage MACHINE_STATE = GC_HEAP_EXHAUSTED;
static bool is_restoring MACHINE_STATE;
static bool pretenures_next MACHINE_STATE;
/* So that the collector is asked once, whichever tier asks. */
static bool has_failed_to_refill MACHINE_STATE;

const char *heap_exhaustion_message(void)
{
    return messages[last_shortage];
}

bool heap_create(struct text *error)
{
    if (!gc_flags_settle(error))
        return false;
    collector = gc_flags.collector;
    barriers = collector->barriers;
    collector->create();
    lifetimes_create();
    pause_create();
    return true;
}

uint64_t heap_allocation_count(void)
{
    return heap_buffer.count;
}

void heap_retire_buffer(void)
{
    accounts_note_ticks();
    accounts_note_allocation(-(int64_t)(heap_buffer.limit - heap_buffer.top));
    if (heap_buffer.limit)
        collector->give_back((struct extent){heap_buffer.top, heap_buffer.limit});
    heap_buffer.top = heap_buffer.limit = 0;
}

static void collect(enum collection_urge urge, const char *cause, size_t bytes)
{
    heap_retire_buffer();
    lifetimes_settle();
    collector->collect(&(struct collection_request){.urge = urge, .cause = cause, .bytes = bytes});
    concurrent_end_slice();
}

/* Counts an allocation and does what is due at it. Returns the failure that a script prescribes. */
static enum gc_failure begin_allocation(void)
{
    uint64_t number = ++heap_buffer.count;
    if (number == 1)
        gc_log_start();
    enum gc_failure failure = GC_NO_FAILURE;
    if (playback_next_allocation() <= number) {
        const struct gc_effects *effects = playback_take();
        references_apply(effects);
        failure = effects->failure;
    }
    uint64_t every = gc_flags.collect_every;
    if (every && number % every == 0)
        collect(number / every % STRESS_FULL_INTERVAL ? URGE_ALLOCATION : URGE_WHOLE_HEAP, "Stress", 0);
    return failure;
}

static void plan_slow_path(uint64_t number)
{
    uint64_t next = size_clamp(playback_next_allocation(), number + 1, INT64_MAX);
    if (gc_flags.collect_every)
        next = size_min(next, number - number % gc_flags.collect_every + gc_flags.collect_every);
    heap_buffer.last_fast = next - 1;
}

/* False, with OutOfMemoryError pending, if there is a failure. */
static bool end_allocation(enum gc_failure failure)
{
    struct gc_effects effects = {.allocation = heap_allocation_count(), .failure = failure};
    plan_slow_path(effects.allocation);
    references_publish(&effects);
    if (effects.reference_count || failure) {
        digest_add(effects.allocation);
        digest_add(failure);
        if (effects.reference_count)
            digest_add_bytes(effects.references, effects.reference_count * sizeof *effects.references);
        OBSERVE(made_visible, &effects);
    }
    if (failure)
        throw_out_of_memory(messages[failure]);
    return !failure;
}

static enum gc_failure exhausted(enum gc_failure failure)
{
    if (playback_is_on())
        playback_give_up();
    return failure;
}

static bool fill_buffer(size_t bytes, bool collected)
{
    size_t most = gc_flags.use_buffers ? size_max(bytes, BUFFER_BYTES) : bytes;
    struct extent extent = collector->allocate(bytes, most, collected);
    if (!extent.start)
        return false;
    memset((void *)extent.start, 0, extent.end - extent.start);
    accounts_note_allocation((int64_t)(extent.end - extent.start));
    heap_buffer.top = extent.start;
    heap_buffer.limit = extent.end;
    return true;
}

static void collect_if_policy_says(void)
{
    static const enum collection_urge urges[] = {
        [REPRISE_MINOR] = URGE_ALLOCATION, [REPRISE_CYCLE] = URGE_CYCLE, [REPRISE_FULL] = URGE_WHOLE_HEAP};
    enum reprise_collection wanted = policy_collection();
    if (wanted != REPRISE_NOTHING)
        collect(urges[wanted], "Policy", 0);
}

/* A heap that follows a script goes on for as long as it can, since the program may not see it give up. */
static bool is_thrashing(void)
{
    return collector->is_thrashing && !playback_is_on() && collector->is_thrashing();
}

/* It must refuse wherever make_room would do more before it fills the buffer. A large array may never get that far. */
bool heap_try_refill(size_t bytes)
{
    if (bytes > BUFFER_BYTES || collector->advance || policy_begins_cycles() || lifetimes_are_traced() ||
        gc_services.times_refills || has_failed_to_refill)
        return false;
    heap_retire_buffer();
    has_failed_to_refill = !fill_buffer(bytes, false);
    return !has_failed_to_refill;
}

static enum gc_failure make_room(size_t bytes)
{
    if (heap_buffer.top + bytes <= heap_buffer.limit)
        return GC_NO_FAILURE;
    heap_retire_buffer();
    lifetimes_note_refill(bytes);
    if (collector->advance) {
        collector->advance();
        concurrent_end_slice();
    }
    collect_if_policy_says();
    bool has_tried = has_failed_to_refill;
    has_failed_to_refill = false;
    if (!has_tried && fill_buffer(bytes, false))
        return GC_NO_FAILURE;
    collect(URGE_ALLOCATION, "Allocation Failure", bytes);
    if (!is_thrashing() && fill_buffer(bytes, true))
        return GC_NO_FAILURE;
    collect(URGE_LAST_RESORT, "Allocation Failure", bytes);
    if (is_thrashing())
        return GC_OVERHEAD_EXCEEDED;
    return fill_buffer(bytes, true) ? GC_NO_FAILURE : GC_HEAP_EXHAUSTED;
}

void heap_pretenure_next(void)
{
    pretenures_next = true;
    heap_buffer.last_fast = 0;
}

/* 0 if the object is to start young after all. */
static uintptr_t take_pretenured(size_t bytes)
{
    if (!collector->allocate_old)
        return 0;
    uintptr_t start = collector->allocate_old(bytes).start;
    accounts_note_allocation(start ? (int64_t)bytes : 0);
    return start ? (uintptr_t)memset((void *)start, 0, bytes) : 0;
}

jref heap_allocate_slowly(size_t bytes)
{
    enum gc_failure failure = begin_allocation();
    /* As the script says that the recorded collector found. */
    if (failure == GC_HEAP_EXHAUSTED || failure == GC_OVERHEAD_EXCEEDED) {
        last_shortage = failure;
        OBSERVE(exhausted, bytes);
    }
    uintptr_t start = pretenures_next && !failure ? take_pretenured(bytes) : 0;
    pretenures_next = false;
    for (enum gc_failure shortage; !start && !failure && (shortage = make_room(bytes));) {
        uint64_t limit = gc_flags.max_heap;
        last_shortage = shortage;
        OBSERVE(exhausted, bytes);
        if (gc_flags.max_heap == limit)
            failure = exhausted(shortage);
    }
    if (!end_allocation(failure))
        return 0;
    if (!start) {
        start = heap_buffer.top;
        heap_buffer.top += bytes;
    }
    object_at(ref_at(start))->number = (uint32_t)heap_buffer.count;
    return ref_at(start);
}

void heap_set_restoring(bool restoring)
{
    is_restoring = restoring;
}

jref heap_allocate_restored(size_t bytes)
{
    if (heap_buffer.top + bytes > heap_buffer.limit) {
        heap_retire_buffer();
        if (!fill_buffer(bytes, false) && !fill_buffer(bytes, true))
            playback_give_up();
    }
    heap_buffer.top += bytes;
    return ref_at(heap_buffer.top - bytes);
}

void heap_collect_explicitly(void)
{
    enum gc_failure failure = begin_allocation();
    if (!gc_flags.ignore_explicit)
        collect(URGE_WHOLE_HEAP, "System.gc()", 0);
    end_allocation(failure);
}

void heap_collect_unasked(bool clear_soft)
{
    enum gc_failure failure = begin_allocation();
    collect(clear_soft ? URGE_LAST_RESORT : URGE_WHOLE_HEAP, "Hunt", 0);
    end_allocation(failure);
}

static bool make_metaspace_room(size_t bytes)
{
    if (metaspace_is_calm(bytes))
        return true;
    collect(URGE_CYCLE, "Metadata GC Threshold", 0);
    if (!metaspace_fits(bytes))
        collect(URGE_LAST_RESORT, "Metadata GC Clear Soft References", 0);
    metaspace_resize(bytes);
    return metaspace_fits(bytes);
}

bool heap_charge_metaspace(size_t bytes)
{
    if (is_restoring)
        return true;
    enum gc_failure failure = begin_allocation();
    if (!failure && !make_metaspace_room(bytes))
        failure = exhausted(GC_METASPACE_EXHAUSTED);
    if (!failure)
        metaspace_add(bytes);
    return end_allocation(failure);
}

ARCHIVE_PART(allocations)
{
    ARCHIVE_BELOW(archive, heap_buffer.count, INT64_MAX);
}
