/* The heap verifier. It shares no state with the tracers that it checks. */
#include "vm/gc/trace/verifier.h"

#include "vm/arena/failure.h"
#include "vm/gc/pause.h"
#include "vm/gc/spaces/cards.h"
#include "vm/gc/trace/work_stack.h"

struct heap_verification {
    const char *when, *cause;
    jref holder; /* null for the roots */
    jref highest;
};

static struct work_stack gray MACHINE_STATE = WORK_STACK_AT(STACK_VERIFIER);

static _Noreturn void report(const struct heap_verification *check, const jref *slot, const char *fault)
{
    if (!check->holder)
        machine_fail("the heap is damaged %s a collection (%s): a root %s (%#lx)", check->when, check->cause, fault,
                     address_of(*slot));
    machine_fail("the heap is damaged %s a collection (%s): offset %lu of a %s %s (%#lx)", check->when, check->cause,
                 (uintptr_t)slot - address_of(check->holder), model_class_name(check->holder), fault,
                 address_of(*slot));
}

static const char *fault_of_new_object(jref object)
{
    uintptr_t start = address_of(object);
    if (!collector->holds((struct extent){start, start + ARRAY_HEADER_BYTES}))
        return "refers to free memory";
    if (!model_has_class(object))
        return "refers to something without a class";
    if (*header_bits(object) & HEADER_FORWARDED)
        return "refers to an object that has moved";
    uintptr_t end = start + object_size(object);
    if (!collector->holds((struct extent){start, end}))
        return "refers to an object that reaches into free memory";
    if (bitmap_find(VERIFIED_WORDS, true, object, ref_at(end)) != ref_at(end))
        return "refers to an object that overlaps another";
    if (start < cards_young_start &&
        (!bitmap_test(STARTS, object) || bitmap_find(STARTS, true, object + 1, ref_at(end)) != ref_at(end)))
        return "refers to an old object that its cards cannot find";
    return NULL;
}

static void check_slot(jref *slot, void *context)
{
    struct heap_verification *check = context;
    jref object = heap_resolve(*slot);
    if (!object)
        return;
    if (!check->holder && object != *slot)
        report(check, slot, "refers to an object's old place");
    if (check->holder && (uintptr_t)slot < cards_young_start && address_of(object) >= cards_young_start &&
        *heap_card(slot) != CARD_DIRTY)
        report(check, slot, "refers to a young object from a clean card");
    const char *unknown =
        check->holder && collector->fault_of_slot ? collector->fault_of_slot(check->holder, slot) : NULL;
    if (unknown)
        report(check, slot, unknown);
    if (bitmap_test(VERIFIED_STARTS, object))
        return;
    const char *fault = fault_of_new_object(object);
    if (fault)
        report(check, slot, fault);
    jref end = ref_at(address_of(object) + object_size(object));
    bitmap_set(VERIFIED_STARTS, object);
    bitmap_set_range(VERIFIED_WORDS, object, end);
    check->highest = (jref)size_max(check->highest, end);
    work_stack_push(&gray, object);
}

void verifier_check(const char *when, const char *cause)
{
    /* The two bitmaps are clear again before anything can take a snapshot, so they are never declared. */
    jref lowest = ref_at(ARENA_HEAP_START);
    struct heap_verification check = {.when = when, .cause = cause, .highest = lowest};
    struct gc_work unchecked = pause_work;
    model_visit_roots(false, check_slot, &check);
    pause_work = unchecked;
    while (work_stack_depth(&gray)) {
        check.holder = (jref)work_stack_pop(&gray);
        model_visit(check.holder, FOLLOW_ALL, check_slot, &check);
    }
    size_t first = lowest / BITMAP_WORD_BITS, bytes = (check.highest / BITMAP_WORD_BITS + 1 - first) * sizeof(uint64_t);
    arena_discard(VERIFIED_STARTS + first, align_up(bytes, PAGE_BYTES));
    arena_discard(VERIFIED_WORDS + first, align_up(bytes, PAGE_BYTES));
    work_stack_trim(&gray);
}
