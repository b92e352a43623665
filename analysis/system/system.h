/* A distributed system as the user describes it, and the rules of its hunt. */
#pragma once

#include "analysis/system/fault.h"
#include "base/bytes.h"
#include "vm/machine.h"

enum { MOST_NODES = 32 };

/* What happens when a node that is no driver exits by itself. */
enum exit_rule { EXIT_FAILS, EXIT_STAYS_DOWN, EXIT_RESTARTS };

/* A file that is on a node's disk before its first life. */
struct seed_file {
    char *path;
    struct buffer content;
    uint32_t mode;
};

struct system_node {
    const char *name;
    char *const *command; /* JAVA_ARGS */
    size_t command_length;
    struct buffer variables; /* of char *, as NAME=value */
    struct buffer files;     /* of struct seed_file, each after its folders */
    bool is_driver;
    int64_t start_nanos;
    enum exit_rule on_exit;
};

struct system {
    struct system_node nodes[MOST_NODES];
    uint32_t count;

    unsigned faults; /* a set of enum fault_kind */
    uint32_t at_once, most_faults;
    int64_t longest_nanos;  /* of a fault */
    int64_t patience_nanos; /* after the last fault; 0 follows from the plain run */
    uint64_t max_ticks;     /* of all nodes together; likewise */
    bool syncs_names;       /* see struct simulated_disk */

    const char *fail_on_throw;                                /* a class, or NULL */
    bool (*is_failing_line)(const char *line, size_t length); /* or NULL */

    struct buffer known; /* of char *: an exception or a line whose description has one of them is no failure */

    int64_t wall_nanos; /* when every trial starts */
    /* In the node's own process. `option` is one more for the VM, or NULL. Exits with a message if it cannot. */
    struct world *(*prepare)(const struct system_node *node, const char *option, struct machine_launch *launch);
};
