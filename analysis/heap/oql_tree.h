/* A parsed query and its values, as the parser, the evaluator and the functions share them. */
#pragma once

#include "analysis/heap/oql.h"
#include "base/key_map.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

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
    OQL_INDEX, /* with a third operand, a range */
    OQL_CALL,  /* a method's receiver is its first operand */
    OQL_NOT,
    OQL_BINARY, /* its name is the operator */
    OQL_CHOICE,
    OQL_INSTANCE_TEST,
    OQL_MATCH, /* its name is the regular expression */
    OQL_MEMBERSHIP,
    OQL_SUBQUERY,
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
    struct oql_select *select; /* a subquery's own; for a row, the one that it is of; else the one around it */
    bool is_character;         /* a constant that may stand for a char */
    bool is_bare;              /* a field that was named without its object */
    pcre2_code *pattern;
    /* Objects of mixed classes may lack a field. If all of them do, it was mistyped. */
    bool was_found;
    const char *lacked_by;
};

struct oql_select {
    struct oql_select *outer, *united;               /* the one around it; the one after UNION */
    struct oql_select *source_scope;                 /* an empty one, around the expression after FROM */
    struct oql_select *older;                        /* among all of the query's */
    struct oql_node *selection, *source, *condition; /* the last two may be NULL */
    const char *alias;
    bool names_class;                     /* `source` has a class's name or a pattern, and is no expression */
    bool takes_subclasses, takes_objects; /* FROM INSTANCEOF; FROM OBJECTS */
    bool is_distinct, gives_objects, gives_retained_set;
    bool has_columns;
    bool counts_rows; /* select count(s) from ... s */
    bool is_in_callback;
    bool is_correlated; /* it uses the row of one around it, or a callback's variable */

    /* While it runs. The answer of a subquery that is not correlated is kept, with its members' hashes. */
    struct oql_value row, answer;
    struct key_map members;
    bool has_objects, has_others;
};

struct oql_query {
    const char *text;
    struct oql_select *select, *newest_select;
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
    struct buffer scratch, lasting; /* pointers to free after the row, and after the run */
    pcre2_match_data *match;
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

#define OQL_FUNCTION(name)                                                                                 \
    static struct oql_value name(struct oql_run *run, __attribute__((unused)) const struct oql_node *node, \
                                 __attribute__((unused)) const struct oql_value *operands)

/* NULL if there is none. The first looks among all, and the second among MAT's, whose attributes start with @. */
const struct oql_function *oql_function_named(const char *name);
const struct oql_function *oql_mat_function_named(const char *name);

/* The list of a subquery's results. */
struct oql_value oql_select_all(struct oql_run *run, struct oql_select *select);
/* Whether it is among the values of a list, or in the first column of a subquery. */
bool oql_is_member(struct oql_run *run, struct oql_value value, struct oql_node *list);

struct oql_value oql_evaluate(struct oql_run *run, struct oql_node *node);
struct oql_value oql_fail(struct oql_run *run, const struct oql_node *node, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Both last until the row is done. */
struct oql_value oql_take_text(struct oql_run *run, char *text);
struct oql_value oql_take_list(struct oql_run *run, struct buffer *items);

/* 0 for null. Fails the run for what is no object. */
object_number oql_require_object(struct oql_run *run, const struct oql_node *node, struct oql_value value);
/* A box's value; any other as it is. */
struct oql_value oql_unbox(const struct heap_graph *graph, struct oql_value value);
/* The elements of one of the JDK's collections, with a map's as {key, value}. Any other value as it is. */
struct oql_value oql_open_collection(struct oql_run *run, struct oql_value value);
struct oql_value oql_element_at(struct oql_run *run, const struct oql_node *node, struct oql_value array,
                                struct oql_value index);
/* Whether the node's pattern is found in the text. */
bool oql_matches(struct oql_run *run, const struct oql_node *node, const char *text);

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
/* By class: whether it has that name, or extends one that does. If none has it, the node's pattern is tried, if any.
 * The caller frees it. Fails the run if there is no such class. */
bool *oql_choose_classes(struct oql_run *run, const struct oql_node *node, const char *name, bool subclasses);

/* Adds the subclasses of those that are chosen. */
void oql_choose_subclasses(const struct heap_graph *graph, bool *chosen);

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
