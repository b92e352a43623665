/* The process of one life of a node. */
#pragma once

#include "analysis/system/system.h"
#include "store/store.h"

struct node_options {
    const struct system *system;
    uint32_t node;
    const char *prelink; /* the option, or NULL */
    struct store *store; /* of which the process gets no part, unless it records */
    /* To record the life: */
    const char *name, *group, *finding;
};

/* Starts a process, which boots and sends REPORT_READY. Returns its channel, or -1. */
int node_spawn(const struct node_options *spawning, pid_t *process, struct problem *problem);
