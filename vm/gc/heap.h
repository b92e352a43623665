/* What the machine asks of the heap: allocation, the barriers of barriers.h and collection.
 *
 * It never learns which collector answers. A collection costs no ticks, runs no Java and switches no thread. */
#pragma once

#include "vm/arena/text.h"
#include "vm/control/heap.h"
#include "vm/gc/barriers.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/values.h"

/* Sets up the collector that the options chose. False, with a message, if they contradict one another. */
bool heap_create(struct text *error);

/* Zeroed memory that allocation bumps through, whichever collector supplies it. */
struct allocation_buffer {
    uintptr_t top, limit;
    uint64_t count, last_fast; /* of allocations so far, and of the last that the slow path need not see */
};

extern struct allocation_buffer heap_buffer;

/* Takes over an allocation that heap_try_allocate refused. Null with OutOfMemoryError pending. */
jref heap_allocate_slowly(size_t bytes);

/* For an allocation that lacks nothing but room in the buffer: gets a new one, if that is all that the slow path would
 * do. Never collects, and reads no clock. After false, that allocation must come next. */
bool heap_try_refill(size_t bytes);

/* Null, with nothing changed, when the slow path is needed. */
static inline jref heap_try_allocate(size_t bytes)
{
    uintptr_t start = heap_buffer.top;
    if (__builtin_expect(start + bytes > heap_buffer.limit || heap_buffer.count >= heap_buffer.last_fast, 0))
        return 0;
    heap_buffer.top = start + bytes;
    ((struct object *)start)->number = (uint32_t)++heap_buffer.count;
    return ref_to((void *)start);
}

/* `bytes` is a multiple of 8. The memory is zero but for the number; the caller stores the class, and a length or a
 * mirror's size, before anything else can collect. */
static inline jref heap_allocate(size_t bytes)
{
    jref object = heap_try_allocate(bytes);
    return object ? object : heap_allocate_slowly(bytes);
}

/* Whether a policy wants the objects of the allocation at this bytecode to start in the old generation. */
bool heap_pretenures(const struct method *method, uint32_t offset, const struct class *class);
/* Has the next allocation do so, if the collector has such a generation and it has room. */
void heap_pretenure_next(void);

/* Told of each new instance of a CLASS_REFERENCE class, once its class is stored. Never collects. */
void heap_register_reference(jref reference);
/* Every read of Reference.referent by bytecode or Unsafe. Never collects. */
jref heap_read_referent(jref reference);

/* Charges a new class's metadata. May collect; false with OutOfMemoryError pending. */
bool heap_charge_metaspace(size_t bytes);
/* What to charge for one of the boot loader's classes: nothing, once the metaspace is full. HotSpot maps these from an
 * archive, so it can still print the error. */
size_t heap_boot_metaspace_charge(size_t bytes);
/* Takes the charge back when the class is unloaded. */
void heap_refund_metaspace(size_t bytes);

/* As System.gc(), but between two bytecodes, and whatever the options say. */
void heap_collect_unasked(bool clear_soft);

/* While a portable checkpoint is restored nothing is charged, counted or collected. */
void heap_set_restoring(bool restoring);
/* Zeroed memory for one of its objects. Gives up, as a heap that follows does, if there is none. */
jref heap_allocate_restored(size_t bytes);

/* Prints what -Xlog:gc* shows when the machine exits. */
void heap_log_exit(void);
