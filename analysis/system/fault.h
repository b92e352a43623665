/* Faults, and the plans that they make up.
 *
 * A fault is tied to a moment in a node's own code, not to a time, so it keeps its meaning when others are dropped. */
#pragma once

#include "base/bytes.h"

/* identifier, as the user spells it, whether it is on by default */
#define FAULT_KINDS(X)               \
    X(DELAY, "delay", true)          \
    X(RESET, "reset", true)          \
    X(PARTITION, "partition", true)  \
    X(PAUSE, "pause", true)          \
    X(STALL, "stall", true)          \
    X(KILL, "kill", true)            \
    X(POWER, "power", true)          \
    X(SKEW, "skew", true)            \
    X(DISK_FULL, "disk-full", false) \
    X(IO_ERROR, "io-error", false)

#define FAULT_ENUMERATOR(identifier, spelling, is_default) FAULT_##identifier,
enum fault_kind { FAULT_KINDS(FAULT_ENUMERATOR) FAULT_KIND_COUNT };
#undef FAULT_ENUMERATOR

#define FAULT(identifier) (1U << FAULT_##identifier)
/* Those that a program can meet alone, and those that take a node away from the others. */
#define FAULTS_OF_ONE_JVM \
    (FAULT(DELAY) | FAULT(RESET) | FAULT(STALL) | FAULT(SKEW) | FAULT(DISK_FULL) | FAULT(IO_ERROR))
#define FAULTS_OF_OUTAGE (FAULT(PARTITION) | FAULT(PAUSE) | FAULT(KILL) | FAULT(POWER))

const char *fault_spelling(enum fault_kind kind);
unsigned fault_defaults(void);

/* What a node has just done. A crash anywhere between two of these is the same as one after the first. */
enum node_deed {
    AFTER_CONNECT,
    AFTER_SEND,
    AFTER_ACCEPT,
    AFTER_RECEIVE,
    AFTER_WRITE,
    AFTER_SYNC,
    AFTER_NAMING, /* a file was created, renamed or removed */
    AFTER_CLOCK,  /* the program's own code read it */
};

struct node_moment {
    enum node_deed kind;
    uint32_t node;
    uint64_t site;       /* a hash of the kind and the program's innermost frames */
    uint32_t occurrence; /* of the site in all the node's lives, from 1 */
    uint32_t peer;       /* of a moment on a socket */
    uint64_t endpoint;   /* likewise; 0 for a datagram */
    uint64_t message;    /* of a send or a receive; the two have the same if it is one datagram or one stream */
    uint64_t thread;     /* a hash of its name without the digits, so that its successors have it too */
};

struct system_fault {
    struct node_moment moment;
    enum fault_kind kind;
    uint32_t target; /* a node */
    int64_t nanos;   /* how long it lasts; for a skew, by how much, and either way */
    /* Of a partition: the nodes whose packets do not reach the second set, and if `argument` is 0 not the other way
     * round.
     */
    uint32_t senders, receivers;
    /* 0 is the simplest. Of a power cut, the seed of what survives; of a reset, whether what is under way arrives
     * first; of a stall, the thread. */
    uint64_t argument;
};

/* All that makes a trial differ from the plain run. */
struct fault_plan {
    uint64_t seed;        /* of the threads' schedules and the packets' latencies; 0 in the plain run */
    bool is_late;         /* it is the plain run until the system has come up */
    struct buffer faults; /* in the order in which they struck */
};

void fault_plan_copy(struct fault_plan *into, const struct fault_plan *from);
