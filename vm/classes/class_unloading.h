/* Unloading classes, as a collector that traces the whole heap drives it.
 *
 * A unit lives while the trace reaches its loader, one of its mirrors or an instance of one of its classes, or while a
 * frame runs one of its methods. Its metadata is freed later: see vm/reclaiming.h. */
#pragma once

#include "vm/classes/class_unit.h"

/* Puts every unit that can be unloaded on trial. */
void class_unloading_begin(void);

/* For each object that the trace scans. Workers may call it at once. */
static inline void class_unloading_note(const struct class *class)
{
    if (!__atomic_load_n(&class->unit->reached, __ATOMIC_RELAXED))
        __atomic_store_n(&class->unit->reached, true, __ATOMIC_RELAXED);
}

/* As roots_visit, but for the roots of the units on trial. */
void class_unloading_visit_roots(root_visitor visit, void *context);

/* Acquits the units that have turned out to live, and visits their roots, until that leads to no more. */
void class_unloading_acquit(bool (*survives)(jref *slot), root_visitor keep, void *context);

/* Unloads those that are still on trial. `leaves_garbage` if the collector may yet read the class of a dead object. */
void class_unloading_end(bool leaves_garbage);

/* From now on nothing is unloaded, since the program can list every class. The list must leave out the units that
 * another collector could have unloaded by now, so this marks them `might_be_gone`. */
void class_unloading_forbid(void);
