/* Classes that live and die together: those of one loader, or one hidden class that is not tied to its loader.
 *
 * Whatever a unit needs of another is reachable from its roots. Nothing here collects. */
#pragma once

#include "vm/classes/class.h"
#include "vm/inspect/heap.h"
#include "vm/inspect/loaders.h"
#include "vm/objects/roots.h"

struct class_unit *class_unit_new(struct loader *loader, bool is_hidden);
void class_unit_add(struct class_unit *unit, struct class *class);

/* A new slot that holds null and is a root for as long as the unit lives. */
jref *class_unit_new_root(struct class_unit *unit);
/* Those slots are numbered in the order of their making. */
uint32_t class_unit_root_count(const struct class_unit *unit);
uint32_t class_unit_root_number(const struct class_unit *unit, const jref *slot);
jref *class_unit_root_at(const struct class_unit *unit, uint32_t number);
/* Keeps `class` alive for as long as the unit. */
void class_unit_depend_on(struct class_unit *unit, struct class *class);

static inline bool class_unit_can_be_unloaded(const struct class_unit *unit)
{
    return unit->is_hidden || unit->loader->kind >= LOADER_REFLECTION;
}

/* Without those of its classes and its loader. */
void class_unit_visit_own_blocks(struct class_unit *unit, block_visitor visit);

/* For class_unloading.c. The first changes what loader_visit_roots visits. */
extern bool class_units_skip_those_on_trial;
void class_unit_remove_those_on_trial(void (*removed)(struct class_unit *unit));
