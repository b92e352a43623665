/* What the commands that start a machine share. */
#pragma once

#include "base/bytes.h"
#include "cli/flags.h"
#include "cli/java/java_arguments.h"
#include "replay/log/recorder.h"
#include "replay/seeded_scheduler.h"
#include "vm/machine.h"

/* The JVM options that --gc, --heap and the invocation's GC flags stand for, as an array of const char *. */
struct buffer launching_gc_options(const struct invocation *invocation);
void launching_insert_gc_options(const struct invocation *invocation, struct java_arguments *arguments);

/* Whether the invocation has any of those, or a policy. */
bool launching_changes_heap(const struct invocation *invocation);
/* Loads what --policy names, if it is given. Exits with a message if that is no policy. */
void launching_load_policy(const struct invocation *invocation);

/* The flag's value, or else a random one. */
uint64_t launching_seed(const struct invocation *invocation, enum flag flag);

/* A machine that has not run yet, and what a live run attaches to it. */
struct live_run {
    struct java_arguments arguments;
    struct machine_launch launch;
    struct world *world;
    struct seeded_scheduler scheduler;
    struct observer log_printer;
};

/* Creates the machine for the invocation's JAVA_ARGS and seeds. The result lives as long as the process. Exits, as
 * `java` would, if the arguments are wrong. */
struct live_run *launching_prepare(const struct invocation *invocation);

/* As machine_run, with threads for a collector that can use them. */
enum machine_outcome launching_run(const struct live_run *run, struct recorder *recorder);

/* The exit status for a live run that ended so; says why if the machine failed. */
int launching_exit_status(enum machine_outcome outcome);

/* For a command that records: from now on, reprise's secret keys are kept from the program. */
void launching_guard_keys(const struct invocation *invocation);
/* Overwrites the guarded keys in JAVA_ARGS, both as typed and as prepared. */
void launching_mask_keys(char *const *words, size_t count, const struct java_arguments *prepared);
