/* The syntax of the expressions that the debugger evaluates: Java's, without assignments, lambdas and `new`, and with
 * #123 for the object of that id. */
#pragma once

#include "base/problem.h"
#include "debugger/eval/datum.h"

enum expression_kind {
    EXPRESSION_LITERAL,
    EXPRESSION_NAME,
    EXPRESSION_FIELD,      /* left.name */
    EXPRESSION_ELEMENT,    /* left[right] */
    EXPRESSION_CALL,       /* left.name(right, right->next, ...); `left` may be NULL */
    EXPRESSION_UNARY,      /* name left */
    EXPRESSION_CAST,       /* of `left` to the literal's type */
    EXPRESSION_BINARY,     /* left name right */
    EXPRESSION_INSTANCEOF, /* left instanceof name */
    EXPRESSION_CHOICE,     /* left ? right : right->next */
};

struct expression {
    enum expression_kind kind;
    char *name; /* also owns a literal's text */
    struct datum literal;
    struct expression *left, *right, *next;
};

/* NULL, with the problem set, if the text is no expression. */
struct expression *expression_parse(const char *text, struct problem *problem);
/* Takes NULL. */
void expression_free(struct expression *expression);

bool expression_has_call(const struct expression *expression);
