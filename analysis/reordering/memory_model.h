/* The Java memory model, as a machine that runs beside a sequentially consistent one: told of each access as it
 * happens, it says how many of a location's latest stores a read may miss.
 *
 * It errs on one side only. It keeps edges that the model does not promise wherever hardware and JVMs give them, and
 * takes stores in the order of their execution, which puts load buffering out of reach. docs/memory-model.md lists what
 * may be stale and what is out of reach.
 *
 * It knows nothing of the VM. Threads are lanes, from model_add_thread, and objects are numbers. A process has one. */
#pragma once

#include "analysis/races/vector_clock.h"
#include "vm/inspect/probes.h"

enum { MODEL_HISTORY = 8, MODEL_SIGHTINGS = 3 };

/* The offset of a store that covers unknown parts of its object. No read misses it, or anything before it. */
#define MODEL_WHOLE_OBJECT UINT32_MAX

struct model_access {
    uint32_t lane, object, offset;
    enum access_mode mode;
    bool is_update;  /* part of an atomic one */
    bool is_trusted; /* it acquires or releases, whatever its mode */
};

/* What the caller wants to know of a store later. The model does not look inside. */
struct store_note {
    uint64_t overwritten, value; /* as in memory */
    bool has_value;
    char type;
    uint64_t kept; /* which overwritten reference the machine keeps for it, from 1; or 0 */
    jref holder;
    const struct field *field;
    uint32_t thread;
    uint64_t tick;
    int64_t nanos;
    struct code_place {
        struct method *method; /* or NULL */
        uint32_t offset;
    } accessor, caller; /* the second is the program's, if the first is not */
};

/* Valid until the next store or model_forget. */
struct model_store {
    struct model_access access;
    struct store_note note;
    uint64_t time;
    uint32_t previous;           /* from 1 */
    struct vector_clock known;   /* to its thread, but for that thread's own lane */
    struct vector_clock carried; /* from release fences, and from the releases that it overwrote */
    struct sighting {
        uint32_t lane;
        bool is_plain;
        uint64_t time;
    } sightings[MODEL_SIGHTINGS];
    bool is_seen_by_many;  /* no read misses it; the caller may set this too */
    bool is_seen_in_order; /* by a volatile read in another thread */
};

/* All that has happened becomes visible to all threads. Lanes and times stay valid. */
void model_forget(void);
/* The same, but lanes start again. */
void model_reset(void);
size_t model_size(void);

/* It knows what `parent` knows, unless that is 0. */
uint32_t model_add_thread(uint32_t parent);

/* NULL if there is none. */
struct model_store *model_latest(uint32_t object, uint32_t offset);
struct model_store *model_previous(const struct model_store *store);

/* How many stores the read may miss, at most MODEL_HISTORY. Changes nothing. */
uint32_t model_missable(const struct model_access *read);
/* `referent` is the object that the value read refers to, or 0. */
void model_read(const struct model_access *read, uint32_t missed, uint32_t referent);
void model_read_final(uint32_t object, uint32_t referent);
/* The caller fills in the note. */
struct model_store *model_write(const struct model_access *write);
void model_fence(uint32_t lane, enum access_mode mode);
/* Of a monitor, which has an offset in its object like a field. */
void model_lock(uint32_t lane, uint32_t object, uint32_t offset, bool takes);

/* Edges that come from no access. */

/* The thread can miss no store that has been made so far. */
void model_see_all(uint32_t lane);
/* No thread can miss what this one knows. */
void model_show_all(uint32_t lane);
/* Its later volatile reads are later than all volatile stores so far, as if it had looked at a clock. */
void model_keep_time(uint32_t lane);

/* Whether a store, of that lane and time, happens before what the thread does next. */
bool model_knows(uint32_t lane, uint32_t store_lane, uint64_t store_time);
/* When it last passed a lock or a fence, or acquired by a read's own mode; 0 if it never has. */
uint64_t model_last_barrier(uint32_t lane);
uint64_t model_now(void);
/* A store that was made after `missed` and in knowledge of it, and which the thread has lately read without an edge.
 * NULL if there is none. */
const struct model_store *model_overtaker(uint32_t lane, const struct model_store *missed);
