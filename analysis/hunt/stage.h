/* Brings the machine to where a trial starts, by the shortest way back: to a mark if there is one, else from boot. */
#pragma once

#include "analysis/hunt/trial.h"
#include "base/problem.h"
#include "replay/worlds/simulated/simulated.h"

struct stage_options {
    struct machine_launch launch;   /* its arguments must outlive the hunt */
    struct simulated_options world; /* `choose` is the stage's; a `printed` must call trial_output_note */
    const char *subject;            /* the class whose initialisation starts a trial; NULL for the program's first */
    /* For a suite: the class at whose initialisation all runs are still alike, whatever their test. NULL for none. */
    const char *gate;
    /* Has a run do behind the gate what stage_add_option would need a boot for. May be NULL. */
    void (*take_option)(const char *option);
};

/* Call it before there is a machine. A later call keeps the machine, and changes only `subject` and `take_option`. */
void stage_create(const struct stage_options *options);
/* Adds an option for the VM, from the next boot on. */
void stage_add_option(const char *option);

/* How many processors the launch has; 0 if the user gave that number, which then stays. */
uint32_t stage_processors(void);
/* The set of those by which a setting differs from the plain run's. */
unsigned stage_variations(struct setting setting);

/* Each is false if the program does not come that far, or the hunt is over first. */
bool stage_reach_gate(struct problem *problem);
bool stage_set(struct setting setting, bool learns, struct problem *problem);
/* For a run that exited too early to be hunted. Always false. */
bool stage_explain_ending(struct problem *problem);
/* Selects the probes again, since what is contended has changed. */
void stage_invalidate_probes(void);
/* Has warm starts include what trials have initialised since, if they have spent more on it than that will cost. */
void stage_review_warmth(void);

/* What it takes to select other probes, in ticks that take as long. */
uint64_t stage_selecting_cost(void);
/* The ticks that it has run so far, with a charge for each boot and each mark. */
uint64_t stage_cost(void);
/* The ticks from boot to the gate, which a run is spared unless it boots anew. */
uint64_t stage_gate_ticks(void);

/* For a recording: makes a machine that has not run, and returns its launch. A recorder may then take the place of the
 * trial's world, scheduler and observer, around them. */
const struct machine_launch *stage_start_over(struct setting setting, struct world **world, struct observer **observer);
/* Runs that machine up to the start of a trial, and sets no mark. */
bool stage_approach(struct setting setting, bool learns, struct problem *problem);
