/* How a trial ended. */
#pragma once

#include "vm/arena/text.h"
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
    VERDICT_RACE,
};

struct verdict {
    enum verdict_kind kind;
    uint64_t signature; /* tells two failures of one kind apart */
    char message[1024];
    bool may_be_intended; /* see uncaught.h */
};

static inline bool verdict_is_failure(const struct verdict *verdict)
{
    return verdict->kind >= VERDICT_EXCEPTION;
}

const char *verdict_kind_name(enum verdict_kind kind);

struct verdict verdict_of(enum verdict_kind kind, uint64_t signature, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The exception itself, if it has no cause. */
jref verdict_first_cause(jref exception);
/* Appends its class and message. */
void verdict_describe_exception(struct text *text, jref exception);
/* `how` is as in "uncaught". */
struct verdict verdict_of_exception(jref exception, const char *how);
/* A class may compute its message, which only its printed stack trace then has. */
void verdict_adopt_printed_message(struct verdict *verdict, const char *trace);
/* Whether the exception is of the class with this name, or a subclass. The package may be left out. */
bool verdict_exception_is(jref exception, const char *name);

/* Appends the thread's name in quotes, and its id if another has that name. */
void verdict_describe_thread(struct text *text, const struct thread *thread);
/* Appends the current thread's innermost frame of the program's. False if it has none. */
bool verdict_describe_caller(struct text *text);
/* Of a machine that the simulated world has abandoned: what it needed, and who asked. */
struct verdict verdict_of_refusal(void);
