/* What the files of the adapter share. */
#pragma once

#include "base/problem.h"
#include "debugger/core/moment.h"

#include <jansson.h>

/* clang-format off */
#define DAP_REQUESTS(X)                                                                                       \
    X(initialize) X(launch) X(attach) X(configurationDone) X(disconnect)                                      \
    X(continue) X(reverseContinue) X(next) X(stepIn) X(stepOut) X(stepBack) X(pause)                          \
    X(setBreakpoints) X(setFunctionBreakpoints) X(setExceptionBreakpoints) X(setDataBreakpoints)              \
    X(dataBreakpointInfo) X(threads) X(stackTrace) X(scopes) X(variables) X(evaluate)
/* clang-format on */

/* Returns the response's body, or NULL with a problem. */
#define DAP(name) \
    json_t *dap_##name(const json_t *arguments __attribute__((unused)), struct problem *problem __attribute__((unused)))
#define DAP_DECLARATION(name) DAP(name);
DAP_REQUESTS(DAP_DECLARATION)
#undef DAP_DECLARATION

static inline json_int_t dap_integer(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

static inline const char *dap_text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name)) ?: "";
}

/* messages.c */

/* NULL at the end of the input, or of one that is not the protocol's. */
json_t *dap_receive(void);
/* Each releases what it is given. */
void dap_send(json_t *message);
void dap_send_event(const char *name, json_t *body);

/* adapter.c */

extern struct dap_session {
    json_t *sources;
    const json_t *folders;
    int first_line; /* the client's number for it */
} dap;

/* stops.c */

struct moment_watcher *dap_watchers(void);
/* Adds `reason` and more to the body of a stopped event. */
void dap_describe_hit(json_t *body);

/* values.c */

/* References to frames and objects last until the run moves. */
void dap_forget_references(void);
