/* The computer that this process runs on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct cluster_node {
    char name[256];     /* as Slurm knows it, else its host name */
    char hardware[256]; /* the processor's model: times are pooled only where this is the same */
    size_t processors;  /* that this process may use */
    uint64_t available_bytes;
};

struct cluster_node node_describe(void);
