/* The world: the only way by which anything outside reaches the machine.
 *
 * Every operation has one shape, so recording and replaying need no code for any particular one. To add an operation,
 * give it a row in one of the tables that operations.h joins, and a function in the live world. */
#pragma once

#include "vm/world/operations.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct world_bytes {
    const void *data;
    size_t length;
};

struct world_call {
    /* The request. It is hashed into the digest, so it holds no host address and no uninitialised padding. */
    enum world_operation operation;
    int64_t arguments[4];
    struct world_bytes inputs[2];

    /* The answer. A failure is a negative Linux errno. `output` belongs to the world and is valid until the next call
     * of any of its functions, so use it before anything that may collect: a collection talks to the world too. An
     * answer may come from a forged recording: check its length before copying it. */
    int64_t result;
    struct world_bytes output;
};

/* What a blocked thread waits for: a descriptor, a time, or whichever comes first. */
struct world_watch {
    uint32_t thread;
    int descriptor;        /* or -1 */
    int events;            /* POLLIN, POLLOUT */
    int64_t timeout_nanos; /* or -1 */
    bool absolute;         /* the timeout is a time since 1970 */
};

enum world_wake_kind {
    WORLD_WAKE_TIMEOUT,
    WORLD_WAKE_READY,
    WORLD_WAKE_SIGNAL,
    /* The rest are perturbations: see vm/control/perturbation.h. Recordings hold these numbers, so add at the end. */
    WORLD_WAKE_SPURIOUS,
    WORLD_WAKE_COLLECT,
    WORLD_WAKE_REHASH, /* the subject seeds the identity hashes that are still to come */
    WORLD_WAKE_HALT,
    WORLD_WAKE_POSTPONE, /* the virtual thread that the subject is about to mount goes back into the queue */
    WORLD_WAKE_CARRIERS, /* virtual threads may have as many as the subject from now on */
};

struct world_wake {
    enum world_wake_kind kind;
    uint32_t subject; /* a thread, or a signal's number */
};

/* Where the machine is when it polls. */
enum world_poll {
    WORLD_POLL_SLICE, /* at the end of a time slice; finding nothing leaves no trace, so a replay need not stop there */
    WORLD_POLL_YIELD, /* a thread blocked or yielded, and some thread can run */
    WORLD_POLL_IDLE,  /* no thread can run */
};

/* In milliseconds: when the run began, since 1970; and how long after that an idle poll last had a wake. */
struct world_time {
    uint64_t started, woken;
};

struct world {
    /* Never blocks for another party: an operation that would answers -EAGAIN, and the thread then watches. */
    void (*perform)(struct world *world, struct world_call *call);
    /* A thread has at most one watch. It ends with unwatch, or when poll reports it. Neither call is recorded. */
    void (*watch)(struct world *world, const struct world_watch *watch);
    void (*unwatch)(struct world *world, uint32_t thread);
    /* Stores up to `capacity` wakes, waiting at most `patience_nanos` (-1: without limit) for the first, and returns
     * their number. It may return 0 early. The machine passes -1 when idle and 0 otherwise. */
    size_t (*poll)(struct world *world, enum world_poll where, int64_t patience_nanos, struct world_wake *wakes,
                   size_t capacity);
    /* Spares a read of a mapped file its map_refresh: true only if that would find no news in the 8 bytes at `offset`,
     * which the machine has as `word`. False is always allowed, and so is NULL. Not recorded, and asked very often. */
    bool (*mapping_holds)(struct world *world, int64_t mapping, int64_t offset, uint64_t word);
    /* For the collector's log alone, so it is no event: a recording has both figures anyway. It may be NULL. */
    struct world_time (*time)(struct world *world);
};

/* The machine's side: performs a call in the attached world, hashes request and answer into the digest, and returns
 * call->result. Never collects. */
int64_t world_perform(struct world_call *call);

/* The same for a WORLD_QUIET operation. A silent answer is kept from the digest, the observers and the recording. */
int64_t world_perform_quietly(struct world_call *call);
bool world_is_silent(const struct world_call *call);

/* 1 or 2 for a call that writes inputs[0] to standard output or error, by whichever descriptor; otherwise 0. */
int world_printed_stream(const struct world_call *call);

/* For operations with neither inputs nor output: WORLD_ASK(close, descriptor). */
#define WORLD_ASK(name, ...) world_perform(&(struct world_call){.operation = WORLD_##name, .arguments = {__VA_ARGS__}})

/* Turns a figure that depends on the collector, such as the free memory, into an input: a replay gets the recorded
 * one. */
int64_t world_settle(int64_t figure);
