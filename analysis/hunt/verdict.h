/* How a trial ended, and the watch that is kept for failures while it runs. */
#pragma once

#include "vm/inspect/values.h"
#include "vm/observer.h"

enum verdict_kind {
    VERDICT_PASSED,
    VERDICT_UNSUPPORTED, /* the simulated world refused, or the machine failed */
    VERDICT_CUT_SHORT,   /* the hunt is over */
    /* The rest are failures. */
    VERDICT_EXCEPTION,
    VERDICT_EXIT,
    VERDICT_DEADLOCK,
    VERDICT_HANG,
    VERDICT_OUTPUT,
};

struct verdict {
    enum verdict_kind kind;
    uint64_t signature; /* tells two failures of one kind apart */
    char message[1024];
};

static inline bool verdict_is_failure(const struct verdict *verdict)
{
    return verdict->kind >= VERDICT_EXCEPTION;
}

const char *verdict_kind_name(enum verdict_kind kind);

struct verdict verdict_of(enum verdict_kind kind, uint64_t signature, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* `how` is as in "uncaught". */
struct verdict verdict_of_exception(jref exception, const char *how);
/* Whether the exception is of the class with this name, or a subclass. The package may be left out. */
bool verdict_exception_is(jref exception, const char *name);

/* For a current thread that has just blocked: whether that closes a cycle of waits that have no timeout. */
bool verdict_find_cycle(struct verdict *verdict);
/* Whether every thread that is no daemon waits without a timeout. */
bool verdict_find_standstill(struct verdict *verdict);
