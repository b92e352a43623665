/* Frees the blocks of unloaded class units, and the symbols that only they used.
 *
 * The heap points to no unloaded unit: whatever holds a class's or a member's address there holds its mirror too. The
 * rest of the machine does, in inline caches, tables and C locals, and a stale pointer that matched a new class would
 * be a wrong answer long after. So nothing is freed on trust:
 *
 * 1. The tables that would hold every unit drop the unloaded ones, and compiled code is discarded.
 * 2. Every word of the machine's variables, C stacks and other blocks is taken for a pointer, and marks where it
 * points.
 * 3. A unit with a mark in any of its blocks stays for the next time, and its own words count as well.
 * 4. The other units are freed, and then the symbols without a mark.
 *
 * A word that only looks like a pointer costs some memory, and a holder that step 1 does not know costs no more than
 * that. Class files and symbols are text, which would look like a great many, so they are not read. */
#include "vm/reclaiming.h"

#include "vm/arena/pool_blocks.h"
#include "vm/classes/class_blocks.h"
#include "vm/classes/module.h"
#include "vm/compiler/compiler.h"
#include "vm/gc/metaspace.h"
#include "vm/interp/install.h"
#include "vm/jni/handles.h"
#include "vm/linking/constraints.h"
#include "vm/observer.h"
#include "vm/revision.h"
#include "vm/threads/context.h"

enum {
    LEAST_DUE_BYTES = 2 << 20, /* of metaspace; and half of what is in use, so that a run is paid for */
    UNIT_BYTES = 1024,         /* counted for a unit beside its classes */
    GRANULE_BYTES = 16,
    SPAN_START = ARENA_CODE_START,
    SPAN_BYTES = ARENA_METADATA_START + ARENA_METADATA_SIZE - SPAN_START,
    BITMAP_BYTES = SPAN_BYTES / GRANULE_BYTES / 8,
};

static struct {
    VECTOR(struct class_unit *) units; /* the oldest first */
    uint32_t ripe_count;
    size_t ripe_bytes, unripe_bytes; /* of those that no run has seen */
} remains MACHINE_STATE;

static struct {
    uint8_t *marked, *unread; /* a bit for each granule; the second has those at which a block starts */
    bool has_met_mark;
} run MACHINE_STATE;

void reclaiming_add(struct class_unit *unit)
{
    if (!revision_has(CHANGE_reclaimed_classes))
        return;
    remains.unripe_bytes += UNIT_BYTES;
    for (uint32_t i = 0; i < unit->classes.count; i++)
        remains.unripe_bytes += unit->classes.items[i]->metaspace_bytes;
    vector_push(&remains.units, unit);
}

void reclaiming_ripen(void)
{
    remains.ripe_count = remains.units.count;
    remains.ripe_bytes += remains.unripe_bytes;
    remains.unripe_bytes = 0;
}

static void set_bit(uint8_t *bitmap, uintptr_t address)
{
    size_t granule = (address - SPAN_START) / GRANULE_BYTES;
    if (address - SPAN_START < SPAN_BYTES)
        bitmap[granule / 8] |= (uint8_t)(1 << granule % 8);
}

static bool has_bit(const uint8_t *bitmap, uintptr_t address)
{
    size_t granule = (address - SPAN_START) / GRANULE_BYTES;
    return bitmap[granule / 8] >> granule % 8 & 1;
}

__attribute__((no_sanitize("address"))) static void read_words(const void *start, const void *end)
{
    for (const uint32_t __attribute__((may_alias)) *word = start; (const void *)(word + 1) <= end; word++)
        set_bit(run.marked, *word);
}

static void leave_unread(void *block)
{
    set_bit(run.unread, (uintptr_t)block);
}

static void read_block(void *block)
{
    if (block)
        read_words(block, (void *)pool_block_at((uintptr_t)block).end);
}

static void read_unless_left(void *block)
{
    if (!has_bit(run.unread, (uintptr_t)block))
        read_block(block);
}

static void ignore(void *block)
{
    (void)block;
}

static bool is_marked(void *block)
{
    for (uintptr_t at = (uintptr_t)block, end = block ? pool_block_at(at).end : 0; at < end; at += GRANULE_BYTES)
        if (has_bit(run.marked, at))
            return true;
    return false;
}

static void look_for_mark(void *block)
{
    run.has_met_mark = run.has_met_mark || is_marked(block);
}

static bool has_mark(struct class_unit *unit)
{
    run.has_met_mark = false;
    class_unit_visit_blocks(unit, look_for_mark, look_for_mark);
    return run.has_met_mark;
}

static void mark_from_the_living(void)
{
    for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        class_unit_visit_blocks(unit, ignore, leave_unread);
    for (uint32_t i = 0; i < remains.units.count; i++)
        class_unit_visit_blocks(remains.units.items[i], i < remains.ripe_count ? leave_unread : ignore, leave_unread);
    leave_unread(remains.units.items);
    symbols_visit_blocks(leave_unread);
    read_words(machine_variables, machine_variables_end);
    context_visit_c_stacks(read_words);
    meta_visit_blocks(read_unless_left);
}

/* Moves the ripe units that must stay to the end of the ripe ones, and returns how many are before them. A unit mostly
 * points to older ones, so going from the newest takes few rounds. */
static uint32_t set_aside_marked(void)
{
    struct class_unit **units = remains.units.items;
    uint32_t count = remains.ripe_count;
    for (uint32_t before = 0; count != before;) {
        before = count;
        for (uint32_t i = count; i-- > 0;)
            if (has_mark(units[i])) {
                struct class_unit *unit = units[i];
                class_unit_visit_blocks(unit, read_block, ignore);
                units[i] = units[--count];
                units[count] = unit;
            }
    }
    return count;
}

static void reclaim(void)
{
    compiler_discard();
    install_forget_unloaded();
    constraints_forget_unloaded();
    modules_forget_unloaded();
    jni_forget_unloaded();

    run.marked = arena_borrow(BITMAP_BYTES);
    run.unread = arena_borrow(BITMAP_BYTES);
    mark_from_the_living();
    uint32_t count = set_aside_marked();
    for (uint32_t i = 0; i < count; i++) {
        class_unit_visit_blocks(remains.units.items[i], meta_free, meta_free);
        remains.units.items[i] = NULL;
    }
    vector_keep_if(&remains.units, unit, unit);
    remains.ripe_count -= count;
    remains.ripe_bytes = 0;
    symbols_sweep(is_marked);
    arena_return(run.marked, BITMAP_BYTES);
    arena_return(run.unread, BITMAP_BYTES);
    run.marked = run.unread = NULL;
}

void reclaiming_run_if_due(void)
{
    if (remains.ripe_bytes < LEAST_DUE_BYTES || remains.ripe_bytes < (size_t)metaspace_usage().used / 2)
        return;
    for (const struct observer *each = observers_first(); each; each = each->next)
        if (!each->keeps_no_metadata)
            return;
    reclaim();
}
