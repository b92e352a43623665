/* Observers listen to the machine. They cannot change a run: they execute no bytecode, allocate nothing in the Java
 * heap and assign no identity hash. Any callback may be NULL. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct class;
struct thread;

enum class_event_kind { CLASS_EVENT_LOAD, CLASS_EVENT_LINK, CLASS_EVENT_INIT, CLASS_EVENT_UNLOAD };

struct class_event {
    enum class_event_kind kind;
    struct class *class;
    const char *name;   /* dotted */
    const char *loader; /* "boot", "platform", "app", or the loader's class and number */
    const char *source; /* for a load: jrt:/java.base, a URL and so on; otherwise NULL */
    const char *cause;
};

enum gc_scope { GC_MINOR, GC_MAJOR, GC_FULL };

struct gc_event {
    enum gc_scope scope;
    const char *cause; /* in HotSpot's words */
    uint64_t before_bytes, after_bytes, capacity_bytes, promoted_bytes;
    uint32_t tenuring_threshold;
};

struct observer {
    void (*class_changed)(struct observer *observer, const struct class_event *event);
    void (*collected)(struct observer *observer, const struct gc_event *event);
    void (*thread_started)(struct observer *observer, struct thread *thread);
    void (*thread_ended)(struct observer *observer, struct thread *thread);
    /* The VM's own output, such as -verbose:class, for descriptor 1 or 2. It is no part of the digest. */
    void (*logged)(struct observer *observer, int descriptor, const char *text, size_t length);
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
