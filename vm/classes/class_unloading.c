/* Decides which class units live, and unloads the others. */
#include "vm/classes/class_unloading.h"

#include "vm/archive.h"
#include "vm/classes/class_events.h"
#include "vm/classes/loader.h"
#include "vm/gc/heap.h"
#include "vm/reclaiming.h"
#include "vm/threads/stack.h"

static bool forbidden MACHINE_STATE;
static uint32_t on_trial MACHINE_STATE;

void class_unloading_forbid(void)
{
    if (forbidden)
        return;
    forbidden = true;
    for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
        unit->might_be_gone = class_unit_can_be_unloaded(unit);
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);)
            walk.method->holder->unit->might_be_gone = false;
}

void class_unloading_begin(void)
{
    on_trial = 0;
    for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next) {
        unit->reached = false;
        unit->on_trial = class_unit_can_be_unloaded(unit);
        on_trial += unit->on_trial;
    }
}

void class_unloading_visit_roots(root_visitor visit, void *context)
{
    if (on_trial)
        for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
            for (struct stack_walk walk = stack_walk(thread); stack_next(&walk);)
                class_unloading_note(walk.method->holder);
    class_units_skip_those_on_trial = true;
    roots_visit(visit, context);
    class_units_skip_those_on_trial = false;
}

static bool survives_copy(bool (*survives)(jref *slot), jref object)
{
    return object && survives(&object);
}

static bool lives(const struct class_unit *unit, bool (*survives)(jref *slot))
{
    if (unit->reached || forbidden)
        return true;
    if (!unit->is_hidden)
        return survives_copy(survives, *unit->loader->object);
    for (uint32_t i = 0; i < unit->classes.count; i++)
        if (survives_copy(survives, unit->classes.items[i]->mirror))
            return true;
    return false;
}

void class_unloading_acquit(bool (*survives)(jref *slot), root_visitor keep, void *context)
{
    for (uint32_t before = 0; on_trial && on_trial != before;) {
        before = on_trial;
        for (struct class_unit *unit = class_unit_first(); unit; unit = unit->next)
            if (unit->on_trial && lives(unit, survives)) {
                unit->on_trial = false;
                on_trial--;
                class_unit_visit_roots(unit, keep, context);
            }
    }
}

static void unload(struct class_unit *unit)
{
    for (uint32_t i = 0; i < unit->classes.count; i++) {
        struct class *class = unit->classes.items[i];
        class->mirror = 0;
        heap_refund_metaspace(class->metaspace_bytes);
        if (!class_is_array(class))
            class_event(CLASS_EVENT_UNLOAD, class, NULL, (struct class_cause){0});
    }
    reclaiming_add(unit);
}

void class_unloading_end(bool leaves_garbage)
{
    /* This cycle began after the garbage of the last one had been swept. */
    if (on_trial) {
        reclaiming_ripen();
        class_unit_remove_those_on_trial(unload);
    }
    if (!leaves_garbage)
        reclaiming_ripen();
    on_trial = 0;
}

ARCHIVE_PART(unloading)
{
    ARCHIVE_NUMBER(archive, forbidden);
}
