/* A debugger's requests for events. Each is a watcher. */
#pragma once

#include "debugger/core/stepping.h"

enum event_kind {
    EVENT_STEP = 1,
    EVENT_BREAKPOINT = 2,
    EVENT_EXCEPTION = 4,
    EVENT_THREAD_START = 6,
    EVENT_THREAD_DEATH = 7,
    EVENT_CLASS_PREPARE = 8,
    EVENT_CLASS_UNLOAD = 9,
    EVENT_FIELD_ACCESS = 20,
    EVENT_FIELD_MODIFICATION = 21,
    EVENT_METHOD_ENTRY = 40,
    EVENT_METHOD_EXIT = 41,
    EVENT_METHOD_EXIT_WITH_VALUE = 42,
    EVENT_VM_START = 90,
    EVENT_VM_DEATH = 99,
};

enum suspend_policy { SUSPEND_NONE, SUSPEND_THREAD, SUSPEND_ALL };

struct event_request {
    struct source_step step; /* only its watcher, unless this is a step */
    uint32_t id;
    enum event_kind kind;
    enum suspend_policy policy;
    uint32_t countdown; /* 0 without a count */
    bool has_expired;
    bool is_step_begun;
    bool wants_no_virtual;
    uint32_t step_thread; /* the id of its object */
    struct buffer filters;
    struct event_request *next;
};

struct event_request *requests_first(void);
bool requests_have_step(uint32_t thread);
/* Whether its filters of class names let this dotted name pass. */
bool request_admits_name(const struct event_request *request, const char *name);
bool request_admits_class(const struct event_request *request, struct class *class);

/* The watchers for a move, with their steps begun. */
struct moment_watcher *requests_watchers(bool is_backward);
/* Whether a move must ask for them again. */
bool requests_have_changed(void);
/* Counts a hit. Returns whether it is to be reported. */
bool request_count_hit(struct event_request *request);
