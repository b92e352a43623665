/* The processes that trials are copied from: each node as it has booted, and the whole system as it has come up. */
#pragma once

#include "analysis/system/coordinator.h"
#include "store/store.h"

struct fleet {
    const struct system *system;
    struct store *store;
    const char *prelinks[MOST_NODES]; /* see struct node_options */
    int booted[MOST_NODES];
    pid_t processes[MOST_NODES]; /* 0 in a copy */
    bool has_snapshot;
    struct system_run snapshot;
    int64_t patience_nanos;
    uint64_t max_ticks;
    bool (*is_over)(void);
};

/* A director whose nodes are a fleet's. */
struct fleet_director {
    struct director director;
    struct fleet *fleet;
};

/* Waits for the REPORT_READY of a process that node_spawn has started. */
bool fleet_await_boot(const struct system *system, uint32_t node, int channel, struct problem *problem);

/* The caller fills in the first three members before, and the last three after. */
bool fleet_boot(struct fleet *fleet, struct problem *problem);
void fleet_take_snapshot(struct fleet *fleet);
/* For another process to use. */
bool fleet_copy(struct fleet *into, const struct fleet *from);
void fleet_free(struct fleet *fleet);

struct fleet_director fleet_director(struct fleet *fleet);
/* Runs a trial to its end, from the snapshot if its plan is late. The caller frees the run. */
void fleet_run(struct fleet_director *directing, struct system_run *run);
/* The same with the faults of a plan. The director's plan then has those that struck. */
void fleet_follow(struct fleet_director *directing, const struct fault_plan *plan, struct system_run *run);
