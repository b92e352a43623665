/* Evaluates expressions in a frame. Calls run on a copy of the machine; all else only reads. */
#pragma once

#include "debugger/eval/expression.h"
#include "debugger/eval/scope.h"

#include <stdio.h>

struct evaluation {
    uint32_t thread; /* its id, or 0 */
    uint32_t frame_index;
    bool may_call; /* never inside a watcher */
    struct problem *problem;

    struct lvalue place; /* of the last result */
    bool wanted_call;    /* it failed for want of `may_call` */
    struct buffer texts;
};

/* The result lasts until evaluation_end. */
bool evaluation_run(struct evaluation *evaluation, const struct expression *expression, struct datum *result);
/* Prints a result with its fields, and with what its own toString says if calls are allowed. */
void evaluation_display(struct evaluation *evaluation, FILE *stream, struct datum result);
/* Throws the copy away, if there is one. */
void evaluation_end(struct evaluation *evaluation);

enum condition_outcome { CONDITION_FALSE, CONDITION_TRUE, CONDITION_FAILED };

/* For a watcher: in the current thread's innermost frame. */
enum condition_outcome evaluation_of_condition(const struct expression *condition, struct problem *problem);
