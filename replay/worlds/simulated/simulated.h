/* The simulated world: a copy-on-write overlay on the files, pipes and loopback sockets in memory, and virtual time.
 *
 * Its state is the machine's, so restoring a snapshot restores the world too, and it changes nothing outside. Time
 * advances by a nanosecond a tick, and jumps to the next deadline when no thread can run. What it cannot simulate ends
 * the run: machine_run returns MACHINE_ABANDONED, and simulated_refusal says why. A process has one. */
#pragma once

#include "vm/world/world.h"

/* A class that the boot loader finds under -Xbootclasspath/a, whatever the path. */
struct simulated_class {
    const char *name; /* internal form */
    struct world_bytes bytes;
};

/* Where a real host may answer in more than one way. An answer of 0 is the usual way. */
enum simulated_freedom {
    SIMULATED_SHORT_READ,  /* how many of the bytes that have arrived a read gets */
    SIMULATED_SHORT_WRITE, /* how many of the bytes that would fit a write takes */
    SIMULATED_LISTING,     /* a seed for the order of a directory's entries; asked once for each directory */
    SIMULATED_PORT,        /* which of the ports that are free again is handed out, from the latest back */
    SIMULATED_LATENESS,    /* by how many nanoseconds a timer is late */
    SIMULATED_FREEDOM_COUNT
};

struct simulated_options {
    /* A live world, which is only asked to read, and each question once. NULL if there is none. */
    struct world *host;
    /* All of standard input, asked for when the program first reads it. NULL for none. */
    struct world_bytes (*input)(void);
    /* Hears what the program writes to descriptors 1 and 2. May be NULL. */
    void (*printed)(int descriptor, const char *bytes, size_t length);
    /* The path at which a descriptor that a replay left open can be opened again for reading, or NULL. May be NULL. */
    const char *(*reopen)(int64_t descriptor);
    /* Returns a number below `bound`, which is at least 2. May be NULL. */
    uint32_t (*choose)(enum simulated_freedom freedom, uint32_t bound);
    const struct simulated_class *extra_classes; /* up to one without a name; or NULL */
    const struct simulated_network *network;     /* see network.h; NULL for a host that is alone */
    const struct simulated_disk *disk;           /* see disk.h; or NULL */
};

/* The host's part, which is in no snapshot. Copies `options`. Pass the result to machine_attach. */
struct world *simulated_world(const struct simulated_options *options);

/* The machine's part: call it after machine_create, or to take over a paused machine from a replay. The clocks start at
 * the given values. Descriptors other than 0, 1 and 2 that the replay left open are refused when used, and a timed wait
 * that it left running ends after a second. */
void simulated_begin(int64_t wall_nanos, int64_t steady_nanos);

_Noreturn void simulated_refuse(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Why the world abandoned the machine, as in "a child process"; NULL if it did not. It does so, too, when it is asked
 * to wait without limit and nothing can ever happen; simulated_is_stuck is then true. */
const char *simulated_refusal(void);
bool simulated_is_stuck(void);

/* Nanoseconds since simulated_begin. */
int64_t simulated_elapsed(void);
/* How far off the next deadline is, 0 if it has passed; -1 if there is none. */
int64_t simulated_next_deadline(void);
/* Whether a poll would now wake a thread. */
bool simulated_has_wakes(void);
void simulated_advance(int64_t nanos);
/* How far off a thread's deadline is; -1 if it has none. */
int64_t simulated_deadline_of(uint32_t thread);
/* Makes that deadline now. */
void simulated_expire(uint32_t thread);

/* What the clock of the day shows. Asking takes no time. */
int64_t simulated_wall_nanos(void);
/* Sets the clocks forward. No deadline comes any nearer. */
void simulated_shift_clocks(int64_t wall_nanos, int64_t steady_nanos);
