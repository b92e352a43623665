/* Observers listen to the machine. They cannot change a run: they execute no bytecode, allocate nothing in the Java
 * heap and assign no identity hash. Any callback may be NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct access;
struct arrival;
struct class;
struct missed_store;
struct probe_point;
struct thread;
struct world_call;

enum class_event_kind { CLASS_EVENT_LOAD, CLASS_EVENT_LINK, CLASS_EVENT_INIT, CLASS_EVENT_UNLOAD };

struct class_event {
    enum class_event_kind kind;
    struct class *class;
    const char *name;   /* dotted */
    const char *loader; /* "boot", "platform", "app", or the loader's class and number */
    const char *source; /* for a load: jrt:/java.base, a URL and so on; otherwise NULL */
    const char *cause;
};

enum class_step_kind {
    CLASS_STEP_ASKED,     /* `loader` is asked for the name, by the VM or by a loader that delegates */
    CLASS_STEP_NOT_FOUND, /* the VM's request to `loader` gave no class */
    CLASS_STEP_VERIFYING,
    CLASS_STEP_PREPARING,   /* its overriding methods get their loader constraints */
    CLASS_STEP_RESOLVED,    /* from the constant pool of `by` */
    CLASS_STEP_INITIALISED, /* the initialiser returned */
    CLASS_STEP_FAILED,      /* defining, linking or initialising it threw the exception that is pending */
};

/* The finer steps of a class's life. They are not recorded: an analysis gets them by replaying. */
struct class_step {
    enum class_step_kind kind;
    const char *name; /* internal form */
    const char *loader;
    struct class *by; /* or NULL */
};

enum gc_scope { GC_MINOR, GC_MAJOR, GC_FULL };

/* One pause: a decision of the collector's, with its reasons and its numbers. */
struct gc_event {
    enum gc_scope scope;
    const char *pause;  /* in HotSpot's words: Young, Full, Initial Mark, Remark */
    const char *cause;  /* why now, in HotSpot's words */
    const char *reason; /* why this scope */
    uint64_t before_bytes, after_bytes, capacity_before_bytes, capacity_bytes;
    uint64_t promoted_bytes, copied_bytes, marked_bytes;
    uint64_t held_bytes; /* kept only because the recording that is followed needs them later */
    uint64_t modelled_nanos;
    uint32_t tenuring_threshold;
    bool promotion_failed;
};

enum gc_failure { GC_NO_FAILURE, GC_HEAP_EXHAUSTED, GC_METASPACE_EXHAUSTED, GC_OVERHEAD_EXCEEDED };

/* What the collector made visible to the program during one allocation. See vm/gc/script.h. */
struct gc_effects {
    uint64_t allocation;        /* heap_allocation_count, this one included */
    const uint64_t *references; /* cleared or due for finalization, numbered from 0 in the order of their allocation */
    size_t reference_count;
    enum gc_failure failure; /* the OutOfMemoryError that the allocation ends in */
};

enum offheap_kind { OFFHEAP_UNSAFE, OFFHEAP_ZLIB, OFFHEAP_MAPPING };

struct observer {
    void (*class_changed)(struct observer *observer, const struct class_event *event);
    void (*class_stepped)(struct observer *observer, const struct class_step *step);
    void (*collecting)(struct observer *observer); /* a pause begins */
    void (*collected)(struct observer *observer, const struct gc_event *event);
    void (*made_visible)(struct observer *observer, const struct gc_effects *effects);
    /* For following objects. Those between the addresses that a collection is done with live if `survives` says so,
     * which also updates the slot. A collector that moves them afterwards has all slots that are left visited once
     * more. */
    void (*sifting)(struct observer *observer, uintptr_t start, uintptr_t end, bool (*survives)(uint32_t *slot));
    void (*relocating)(struct observer *observer, void (*visit)(uint32_t *slot, void *context), void *context);
    /* No collection makes room for so many bytes. The allocation fails, unless vm/control/heap.h is used now. */
    void (*exhausted)(struct observer *observer, size_t bytes);
    /* The VM is about to throw an OutOfMemoryError of its own, for the heap or the metaspace. */
    void (*ran_out)(struct observer *observer, const char *message);
    /* The current thread has got a block outside the heap; or, if it has no bytes, has given it back. */
    void (*offheap_changed)(struct observer *observer, enum offheap_kind kind, int64_t address, size_t bytes);
    /* See vm/inspect/probes.h. `approaching` may call machine_end_slice_at(machine_tick()) to stop before the point. */
    void (*approaching)(struct observer *observer, const struct probe_point *point);
    void (*arrived)(struct observer *observer, const struct arrival *arrival);
    void (*accessing)(struct observer *observer, const struct access *access);
    /* The current thread passes a fence of that enum access_mode; only under PROBE_STALE_READS. */
    void (*fencing)(struct observer *observer, unsigned mode);
    /* A native reads what no probe reports: an object's fields or, for 0, which threads live. Likewise. */
    void (*looking)(struct observer *observer, uint32_t object);
    /* The world has made a read of the current thread stale. Needs no probe. */
    void (*missing)(struct observer *observer, const struct missed_store *miss);
    void (*allocated)(struct observer *observer, uint32_t object); /* its class and length are stored */
    /* The pending exception begins to unwind the current thread's stack, which is still whole. */
    void (*thrown)(struct observer *observer, uint32_t exception);
    /* The pending exception has left the current thread's last frame. */
    void (*uncaught)(struct observer *observer, uint32_t exception);
    /* The current thread has taken a free monitor, or is about to free one; only under PROBE_MONITORS. */
    void (*locking)(struct observer *observer, uint32_t object, bool takes);
    /* The program is about to end, by exit or by the return of main; its own state is still there. */
    void (*ending)(struct observer *observer, bool by_exit);
    /* The current thread is about to ask the world; and has its answer. */
    void (*performing)(struct observer *observer, const struct world_call *call);
    void (*performed)(struct observer *observer, const struct world_call *call);
    void (*thread_started)(struct observer *observer, struct thread *thread);
    void (*thread_ended)(struct observer *observer, struct thread *thread);
    /* Its state has changed; or, if `takes_over`, it is about to run instead of the current thread. */
    void (*thread_changed)(struct observer *observer, const struct thread *thread, bool takes_over);
    /* The VM's own output, such as -verbose:class, for descriptor 1 or 2. It is no part of the digest. */
    void (*logged)(struct observer *observer, int descriptor, const char *text, size_t length);
    void (*logged_to_file)(struct observer *observer, const char *path, const char *text, size_t length);
    /* It follows no pointer to a class, member, loader or symbol that it got earlier. Only while all say so is the
     * memory of unloaded classes reused. */
    bool keeps_no_metadata;
    struct observer *next;
};

/* The machine's side. */
struct observer *observers_first(void);

#define OBSERVE(callback, ...)                                                   \
    do {                                                                         \
        for (struct observer *each = observers_first(); each; each = each->next) \
            if (each->callback)                                                  \
                each->callback(each, __VA_ARGS__);                               \
    } while (0)

void observe_log(int descriptor, const char *format, ...) __attribute__((format(printf, 2, 3)));
