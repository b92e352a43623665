/* The scavenger: copies each condemned object when a slot first leads to it, and leaves the new address in its
 * header.
 *
 * It keeps copied objects on a stack, not in Cheney's queue, which puts children near their parents and lets them be
 * promoted into any kind of space. Slots wait in a short queue while their objects are prefetched.
 *
 * Invariants:
 * - An object is copied once. A copy is never condemned, so a slot may be updated twice.
 * - A live slot that still leads to a condemned object's old place is a root or card yet to be visited, is in the
 *   queue, or lies in a gray object. Referents are left to references_process.
 * - Cards are cleaned as they are scanned, and dirtied again for each old slot that still refers to a young object.
 * - An object that cannot be promoted is forwarded to itself and scanned in place, so the trace always finishes. Its
 *   header is restored at the end. */
#include "vm/gc/trace/scavenger.h"

#include "vm/gc/pause.h"
#include "vm/gc/references.h"
#include "vm/gc/spaces/cards.h"
#include "vm/gc/trace/stranding.h"
#include "vm/gc/trace/work_stack.h"

enum { PREFETCH_DEPTH = 16 };

static struct {
    struct scavenge *task;
    jref condemned_start, condemned_length, to_start, to_length;
    size_t copied_bytes, copied_objects;
    struct recent_stretches recent;
} run MACHINE_STATE;

static struct work_stack gray MACHINE_STATE = WORK_STACK_AT(STACK_COPYING);
static struct work_stack stranded MACHINE_STATE = WORK_STACK_AT(STACK_STRANDED);

static inline bool is_condemned(jref object)
{
    return object - run.condemned_start < run.condemned_length && object - run.to_start >= run.to_length;
}

static __attribute__((cold)) jref strand(jref object)
{
    run.task->failed = true;
    stranding_begin(&stranded, &gray, object);
    return object;
}

static jref evacuate(jref object)
{
    struct scavenge *task = run.task;
    size_t bytes = object_size(object);
    uint32_t age = *header_bits(object) & HEADER_COUNT;
    bool stays_young = !task->promote || (age < task->tenuring_threshold && bytes <= bump_free(task->to));
    uintptr_t place = stays_young ? task->to->top : task->promote(bytes);
    if (!place)
        return strand(object);
    jref copy = ref_at(place);
    model_copy(place, address_of(object), bytes);
    if (stays_young) {
        task->to->top += bytes;
        *header_bits(copy) += age < HEADER_COUNT;
        task->bytes_by_age[age + (age < HEADER_COUNT)] += bytes;
    } else {
        bitmap_set(STARTS, copy);
        pause_event.promoted_bytes += bytes;
    }
    run.copied_bytes += bytes;
    run.copied_objects++;
    pause_work.scattered_objects += pause_is_scattered(&run.recent, object);
    if (!model_is_leaf(object))
        work_stack_push(&gray, copy);
    model_forward(object, copy);
    return copy;
}

static inline void update_root(jref *slot, void *context)
{
    (void)context;
    jref object = *slot;
    if (is_condemned(object))
        *slot = *header_bits(object) & HEADER_FORWARDED ? model_forwardee(object) : evacuate(object);
}

static inline void update_field(jref *slot, void *context)
{
    update_root(slot, context);
    cards_remember((uintptr_t)slot, *slot);
}

/* Slots whose objects are on their way into the cache. */
struct prefetched {
    jref *slots[PREFETCH_DEPTH];
    uint32_t head, tail;
};

static inline void update_oldest(struct prefetched *queue)
{
    update_field(queue->slots[queue->head++ % PREFETCH_DEPTH], NULL);
}

static inline void update_soon(jref *slot, void *context)
{
    struct prefetched *queue = context;
    pause_work.references += *slot != 0;
    if (!is_condemned(*slot)) {
        cards_remember((uintptr_t)slot, *slot);
        return;
    }
    model_prefetch(*slot);
    if (queue->tail - queue->head == PREFETCH_DEPTH)
        update_oldest(queue);
    queue->slots[queue->tail++ % PREFETCH_DEPTH] = slot;
}

static void drain(struct prefetched queue, unsigned follow)
{
    bool is_whole_heap = !run.task->promote;
    while (work_stack_depth(&gray) || queue.head != queue.tail) {
        if (!work_stack_depth(&gray)) {
            update_oldest(&queue);
            continue;
        }
        jref object = work_stack_scan_top(&gray, follow, update_soon, &queue);
        if (is_whole_heap)
            model_note_class(object);
    }
}

static bool survives(jref *slot)
{
    if (!is_condemned(*slot))
        return true;
    if (!(*header_bits(*slot) & HEADER_FORWARDED))
        return false;
    *slot = model_forwardee(*slot);
    return true;
}

static size_t keep(jref *slot, unsigned follow)
{
    size_t before = run.copied_bytes;
    update_root(slot, NULL);
    if (work_stack_depth(&gray))
        drain((struct prefetched){0}, follow);
    return run.copied_bytes - before;
}

void scavenger_run(struct scavenge *task)
{
    run.task = task;
    run.condemned_start = ref_at(task->condemned.start);
    run.condemned_length = ref_at(task->condemned.end) - run.condemned_start;
    run.to_start = ref_at(task->to->start);
    run.to_length = ref_at(task->to->end) - run.to_start;
    run.copied_bytes = run.copied_objects = 0;
    run.recent = (struct recent_stretches){0};

    references_prepare(task->condemned.start, task->condemned.end, task->clear_soft);
    struct prefetched queue = {0};
    if (task->promote)
        pause_work.card_bytes += cards_scan(task->old.start, task->old.end, CARDS_CLEAN, update_soon, &queue);
    else
        model_begin_unloading();
    model_visit_roots(!task->promote, update_root, NULL);
    drain(queue, FOLLOW_KEPT);
    references_process(
        &(struct tracer){task->condemned.start, task->condemned.end, survives, keep, .unloads = !task->promote});

    while (work_stack_depth(&stranded))
        stranding_end(work_stack_pop(&stranded));
    work_stack_trim(&gray);
    work_stack_trim(&stranded);
    pause_work.copied_bytes += run.copied_bytes;
    pause_work.copied_objects += run.copied_objects;
}
