/* Points: the places where a trial may preempt a thread.
 *
 * Switching anywhere else changes nothing that another thread can see. What is contended is learnt from trials that run
 * under the race detector, and kept by name, so that it holds in every trial and every process. */
#pragma once

#include "analysis/hunt/plan.h"
#include "vm/interp/probe.h"
#include "vm/observer.h"

/* Selects the probes for a set of points; with `learns`, also those of the race detector. */
void points_select(enum point_set set, bool learns);
bool points_include(const struct probe_point *point);
/* Names the point together with the line of the program that led to it. */
uint64_t points_site(const struct probe_point *point);

/* Whether an access by the current thread is to what has been found contended. `field` is NULL for an element. */
bool points_are_contended(const struct field *field);

/* The observer of a trial that learns; ask for it anew before each. */
struct observer *points_learner(void);
/* What that trial found counts from now on. */
void points_keep_lessons(void);

/* For handing the knowledge to another process: it is an array of uint64_t. */
struct span points_knowledge(void);
void points_replace_knowledge(struct span knowledge);
