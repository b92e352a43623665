/* Points: the places where a trial may preempt a thread.
 *
 * Switching anywhere else changes nothing that another thread can see. What is contended is learnt from trials that run
 * under the race detector, and kept by name, so that it holds in every trial and every process. */
#pragma once

#include "analysis/hunt/plan.h"
#include "vm/inspect/probes.h"
#include "vm/observer.h"

/* Selects the probes for a setting; with `learns`, also those of the race detector. */
void points_select(struct setting setting, bool learns);
/* Differs if those probes would. */
uint64_t points_key(struct setting setting, bool learns);
/* For a machine that has them already. */
void points_assume(struct setting setting, bool learns);
/* NULL if what was probed is no point. Valid until the next call. */
const struct probe_point *points_recognise(const struct probe_point *probed);
/* Whether the class is what the user means to test: the program's, and no test framework's. */
bool points_is_subject(const struct class *class);
/* Whether an access to the field, or a call, is that of Reference.get. Each may be NULL. */
bool points_reads_referent(const struct field *field, const struct method *callee);
/* Names the point together with the line of the program that led to it. */
uint64_t points_site(const struct probe_point *point);
/* Whether the thread says there that it spins until another has run. */
bool points_is_spin_wait(const struct probe_point *point);
/* Joins a name to the innermost line of the program that the thread is in. */
uint64_t points_site_within(const struct thread *thread, uint64_t site);
/* Whether it is a plain access to what is known to be contended. */
bool points_is_racy(const struct probe_point *point);

/* The observer of a trial that learns; ask for it anew before each. */
struct observer *points_learner(void);
/* The same for a trial that only watches for data races. */
struct observer *points_race_watcher(void);
/* Whether the last trial that learnt found contention on what the current thread now accesses. `field` is NULL for an
 * element. */
bool points_were_contended(const struct field *field);
/* What that trial found counts from now on. */
void points_keep_lessons(void);

/* For handing the knowledge to another process: it is an array of uint64_t. */
struct span points_knowledge(void);
void points_replace_knowledge(struct span knowledge);
