/* A parsed query and its values, as the parser, the evaluator and the functions share them. */
#pragma once

#include "analysis/heap/oql.h"

#include <regex.h>

enum oql_type { OQL_NULL, OQL_BOOLEAN, OQL_INTEGER, OQL_REAL, OQL_TEXT, OQL_OBJECT, OQL_LIST, OQL_RECORD };

struct oql_value {
    enum oql_type type;
    uint32_t count; /* of items; a record's are names and values in turn */
    union {
        int64_t integer; /* a boolean's too */
        double real;
        const char *text;
        object_number object;
        struct oql_value *items;
    };
};

enum oql_kind {
    OQL_CONSTANT,
    OQL_VARIABLE,
    OQL_FIELD,
    OQL_INDEX,
    OQL_CALL, /* a method's receiver is its first operand */
    OQL_NOT,
    OQL_BINARY, /* its name is the operator */
    OQL_CHOICE,
    OQL_INSTANCE_TEST,
    OQL_MATCH, /* its name is the regular expression */
    OQL_NEW_LIST,
    OQL_NEW_RECORD,
};

enum oql_variable { OQL_ROW, OQL_IT, OQL_POSITION, OQL_LEFT, OQL_RIGHT, OQL_VARIABLES };

struct oql_node {
    enum oql_kind kind;
    uint32_t place, height; /* its offset in the query; the longest way down from it */
    const char *name;
    struct oql_node *operands, *next;
    struct oql_node *older; /* among all of the query's */
    struct oql_value constant;
    enum oql_variable variable;
    const struct oql_function *function;
    bool ignores_case, is_compiled;
    regex_t pattern;
    /* Objects of mixed classes may lack a field. If all of them do, it was mistyped. */
    bool was_found;
    const char *lacked_by;
};

struct oql_query {
    const char *text;
    struct oql_node *selection, *source, *condition; /* `source` names the class. It and `condition` may be NULL */
    bool takes_subclasses;
    bool counts_rows; /* select count(s) from ... s */
    struct oql_node *newest;
    struct buffer owned; /* pointers to free */
};

/* Always false. */
bool oql_complain(const struct oql_query *query, size_t place, struct problem *problem, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* After a failure every evaluation gives null, so that only loops need to check. */
struct oql_run {
    const struct oql_query *query;
    struct inspector *inspector;
    const struct heap_graph *graph;
    struct oql_value variables[OQL_VARIABLES];
    struct buffer scratch; /* pointers to free after the row */
    struct problem *problem;
    bool has_failed;
};

struct oql_function {
    const char *name;
    uint8_t least, most; /* operands */
    uint8_t callback;    /* the place, from 1, of an operand that is an expression in quotes; or 0 */
    /* `operands` has all but the callback, and null for those that were left out. */
    struct oql_value (*call)(struct oql_run *run, const struct oql_node *node, const struct oql_value *operands);
};

/* NULL if there is none. */
const struct oql_function *oql_function_named(const char *name);

struct oql_value oql_evaluate(struct oql_run *run, struct oql_node *node);
struct oql_value oql_fail(struct oql_run *run, const struct oql_node *node, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Both last until the row is done. */
struct oql_value oql_take_text(struct oql_run *run, char *text);
struct oql_value oql_take_list(struct oql_run *run, struct buffer *items);

bool oql_is_true(struct oql_value value);
/* Of a text, or of a Java string or array of chars; NULL for anything else. */
const char *oql_text_of(struct oql_run *run, struct oql_value value);
const char *oql_to_text(struct oql_run *run, struct oql_value value);
/* Negative, zero or positive. Values of different kinds are never equal. */
int oql_compare(struct oql_run *run, struct oql_value a, struct oql_value b);
struct oql_value oql_calculate(struct oql_run *run, const struct oql_node *node, char sign, struct oql_value a,
                               struct oql_value b);
/* A list as it is, a Java array's elements, nothing for null, and any other value alone. */
struct oql_value oql_to_list(struct oql_run *run, struct oql_value value);
/* By class: whether it has that name, or extends one that does. The caller frees it. Fails the run if there is none. */
bool *oql_choose_classes(struct oql_run *run, const struct oql_node *node, const char *name, bool subclasses);

static inline struct oql_value oql_integer(int64_t integer)
{
    return (struct oql_value){OQL_INTEGER, .integer = integer};
}

static inline struct oql_value oql_boolean(bool truth)
{
    return (struct oql_value){OQL_BOOLEAN, .integer = truth};
}

static inline struct oql_value oql_object(object_number object)
{
    return (struct oql_value){object ? OQL_OBJECT : OQL_NULL, .object = object};
}
