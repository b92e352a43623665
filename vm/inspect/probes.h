/* Probes: how observers see single bytecodes, at no cost to a run that has none.
 *
 * A probed instruction has its handler replaced. It tells the observers what it is about to do (`approaching`), lets
 * the scheduler switch threads if one of them ended the slice there, tells them what it now does (`accessing`), and
 * then runs as usual. Probes change no tick. They are part of the machine, so a snapshot keeps them. */
#pragma once

#include "vm/inspect/classes.h"

enum probe_kind {
    PROBE_READ = 0x1,            /* of a field, a static field or an element */
    PROBE_WRITE = 0x2,           /* of a primitive */
    PROBE_WRITE_REFERENCE = 0x4, /* of a reference */
    PROBE_ALLOCATION = 0x8,      /* makes `allocated` hear of every object, not only of those that C code makes */
    PROBE_LOCK = 0x10,           /* monitorenter, and calls of synchronized methods */
    PROBE_UNLOCK = 0x20,         /* monitorexit */
    PROBE_CALL = 0x40,
    PROBE_BRANCH = 0x80,
    PROBE_THROW = 0x100,    /* athrow; `thrown` hears of every exception without a probe */
    PROBE_MONITORS = 0x200, /* makes `locking` hear of every change of a monitor's owner; it is no place */
    PROBE_ARRIVAL = 0x400,  /* any bytecode, be it a stop point or not */
    /* These two are no places. See vm/control/stale_reads.h. */
    PROBE_STALE_READS = 0x800,       /* probed accesses ask the world */
    PROBE_EVERY_STALE_READ = 0x1000, /* all do; it is the machine's own, and probe_select leaves it as it is */
    /* No place either, but a promise: `approaching`, `accessing` and `locking` select no probes, and
     * only the first two move the stop. Compiled code may then tell the observers itself, and go on. */
    PROBE_FROM_COMPILED = 0x2000,
    /* Nor is this. `approaching` need not hear of accesses, nor `accessing` of a plain one to an object that is new
     * (see probe_first_new), unless it writes a field that is final or not the boot loader's. */
    PROBE_SPARES_NEW = 0x4000,
};

/* How an access is ordered among threads, in VarHandle's terms. The machine itself reorders nothing, so only observers
 * tell them apart. An atomic update is a read and then a write, each with its own mode. */
enum access_mode { MODE_PLAIN, MODE_OPAQUE, MODE_ACQUIRE, MODE_RELEASE, MODE_VOLATILE };

/* A read or a write of memory by a bytecode, Unsafe, System.arraycopy or clone. */
struct access {
    jref holder;               /* the object or array; the mirror for a static field; null for memory off the heap */
    uint64_t offset, bytes;    /* in the holder, or an address. Only copies span more than one value */
    const struct field *field; /* NULL unless a bytecode names it */
    char type;                 /* descriptor letter; L for every reference */
    bool write;
    bool ordered;   /* not plain, or part of an atomic update, which may be plain */
    bool is_update; /* part of an atomic update */
    bool is_weak;   /* the read of a compare-and-set that may fail for no reason */
    bool is_copy;   /* or a fill; it has no `value` */
    enum access_mode mode;
    union value value; /* what a write of one value stores, or a compare-and-set expects */
};

/* A read that does not see what memory holds, which is still there to peek at unless it was part of a copy. */
struct missed_store {
    const struct access *access;
    union value seen;
    uint32_t thread;       /* that made the first store which it misses */
    uint64_t tick;         /* of that store */
    bool is_lasting;       /* the thread's later reads of the location see the same, and are not reported */
    bool is_failed_update; /* instead, a weak compare-and-set fails for no reason */
};

/* A stop point that is about to run in the current thread, whose stack can be walked. It may still throw. */
struct probe_point {
    enum probe_kind kind;
    struct method *method;
    uint32_t offset;       /* of the bytecode */
    struct access access;  /* reads and writes */
    jref object;           /* what is locked, unlocked or thrown; a call's first argument if that is a receiver */
    struct method *callee; /* calls; NULL where only the call itself will find out */
};

/* The current thread is about to run the bytecodes from `first` to `last`, which are one instruction, and any thread
 * switch is over. The tick is that of the last. A store into a local may have been made already. */
struct arrival {
    struct method *method;
    union value *frame;
    uint32_t first, last;
    bool enters;          /* the method has just been called */
    union value returned; /* if the last bytecode returns a value */
};

/* For PROBE_ARRIVAL a filter is first asked, with this offset, whether it wants anything of the method. */
enum { PROBE_ANY_OFFSET = UINT16_MAX + 1 };

/* Chooses among the places of the wanted kinds. `field` is NULL for all but field accesses, `callee` for all but calls
 * whose target does not depend on the receiver. Must give the same answer until the next probe_select. */
typedef bool (*probe_filter)(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                             struct method *callee);

/* Replaces all probes, in code that is translated already and in code that will be. `filter` may be NULL, for all.
 * Takes time in proportion to the translated code. Call it while the machine is paused, before it first runs, or from a
 * callback. */
void probe_select(unsigned kinds, probe_filter filter);

extern unsigned probe_kinds;

/* The number of the first object that counts as new. Numbers wrap, so only so many from it on do. */
extern uint32_t probe_first_new;
enum { PROBE_MOST_NEW = 1 << 26 };

static inline bool probe_is_new(jref object)
{
    return object_at(object)->number - probe_first_new < PROBE_MOST_NEW;
}
