/* Parses OQL by recursive descent, straight from its characters. After the first fault it sees only the end of the
 * text, so every rule still returns a node. */
#include "analysis/heap/oql_tree.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

/* Parser and evaluator recurse. */
enum { DEEPEST = 200, DEEPEST_SUBQUERY = 10, EXCERPT_BYTES = 60 };

struct oql_parser {
    struct oql_query *query;
    const char *next, *end;    /* a callback ends before the query does */
    struct oql_select *select; /* whose rows the text is about */
    uint32_t depth, callbacks, subqueries;
    struct problem *problem;
    bool has_failed;
};

bool oql_complain(const struct oql_query *query, size_t place, struct problem *problem, const char *format, ...)
{
    char cause[sizeof problem->text / 2], excerpt[2 * EXCERPT_BYTES + 1];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    size_t first = place - MIN(place, (size_t)EXCERPT_BYTES);
    int column = 1, indent = 0;
    for (size_t i = 0; i < place; i++) {
        bool starts_character = (query->text[i] & 0xc0) != 0x80;
        column += starts_character;
        indent += starts_character && i >= first;
    }
    snprintf(excerpt, sizeof excerpt, "%s", query->text + first);
    for (char *each = excerpt; (each = strpbrk(each, "\t\r\n"));)
        *each = ' ';
    return problem_set(problem, "the query is wrong at column %d: %s\n  %s\n  %*s^", column, cause, excerpt, indent,
                       "");
}

#define REFUSE(parser, place, ...)                                                \
    do {                                                                          \
        if (!(parser)->has_failed)                                                \
            oql_complain((parser)->query, place, (parser)->problem, __VA_ARGS__); \
        (parser)->has_failed = true;                                              \
    } while (0)

static char peek_raw(const struct oql_parser *parser)
{
    return parser->has_failed || parser->next >= parser->end ? '\0' : *parser->next;
}

static char peek(struct oql_parser *parser)
{
    for (;;) {
        while (isspace((unsigned char)peek_raw(parser)))
            parser->next++;
        if (peek_raw(parser) != '/' || parser->next + 1 >= parser->end || !strchr("/*", parser->next[1]))
            return peek_raw(parser);
        const char *closing = parser->next[1] == '/' ? "\n" : "*/";
        const char *end = memmem(parser->next + 2, parser->end - parser->next - 2, closing, strlen(closing));
        if (!end && parser->next[1] == '*')
            REFUSE(parser, parser->next - parser->query->text, "this comment is never closed");
        parser->next = end ? end + strlen(closing) : parser->end;
    }
}

static size_t here(struct oql_parser *parser)
{
    peek(parser);
    return parser->next - parser->query->text;
}

static bool is_letter(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c & 0x80;
}

/* Words in any letter case. */
static bool accept(struct oql_parser *parser, const char *token)
{
    size_t length = strlen(token);
    bool matches = peek(parser) && length <= (size_t)(parser->end - parser->next) &&
                   strncasecmp(parser->next, token, length) == 0 &&
                   !(is_letter(token[length - 1]) && is_letter(parser->next[length]));
    parser->next += matches ? length : 0;
    return matches;
}

static bool is_next(struct oql_parser *parser, const char *token)
{
    peek(parser);
    const char *start = parser->next;
    bool matches = accept(parser, token);
    parser->next = start;
    return matches;
}

static bool is_quote_next(struct oql_parser *parser)
{
    return peek(parser) == '"' || peek(parser) == '\'';
}

static void expect(struct oql_parser *parser, const char *token)
{
    if (!accept(parser, token))
        REFUSE(parser, here(parser), "expected \"%s\"", token);
}

static char *keep(struct oql_parser *parser, const char *start, size_t length)
{
    return *BUFFER_PUSH(&parser->query->owned, char *, problem_require_memory(strndup(start, length)));
}

static const char *take_name(struct oql_parser *parser, const char *also, const char *what)
{
    const char *start = parser->query->text + here(parser);
    while (is_letter(peek_raw(parser)) || (peek_raw(parser) && strchr(also, *parser->next)))
        parser->next++;
    if (parser->next == start)
        REFUSE(parser, here(parser), "expected %s", what);
    return keep(parser, start, parser->next - start);
}

static struct oql_node *new_node(struct oql_parser *parser, enum oql_kind kind, size_t place, const char *name)
{
    struct oql_node *node = problem_require_memory(malloc(sizeof *node));
    *node = (struct oql_node){kind, place, .name = name, .select = parser->select, .older = parser->query->newest};
    return parser->query->newest = node;
}

static struct oql_node *attach(struct oql_parser *parser, struct oql_node *node, struct oql_node *operand)
{
    struct oql_node **last = &node->operands;
    size_t count = 0;
    for (; *last; last = &(*last)->next)
        count++;
    *last = operand;
    node->height = MAX(node->height, operand->height + 1);
    if (node->height > DEEPEST || count > DEEPEST)
        REFUSE(parser, operand->place, "an expression may have at most %d levels, and as many operands", DEEPEST);
    return node;
}

static struct oql_node *new_constant(struct oql_parser *parser, size_t place, struct oql_value value)
{
    struct oql_node *node = new_node(parser, OQL_CONSTANT, place, NULL);
    node->constant = value;
    return node;
}

/* Goes past the closing quote, and returns where that is. */
static const char *skip_quoted(struct oql_parser *parser)
{
    size_t place = here(parser);
    char quote = *parser->next++;
    while (peek_raw(parser) && *parser->next != quote)
        parser->next += *parser->next == '\\' && parser->next + 1 < parser->end ? 2 : 1;
    if (!peek_raw(parser))
        REFUSE(parser, place, "this %c is never closed", quote);
    return parser->has_failed ? parser->next : parser->next++;
}

static struct oql_node *parse_text(struct oql_parser *parser)
{
    size_t place = here(parser);
    const char *start = parser->next + 1;
    char *text = keep(parser, start, skip_quoted(parser) - start), *to = text;
    for (const char *from = text; *from; from++) {
        bool is_escape = *from == '\\' && from[1];
        from += is_escape;
        *to++ = is_escape && *from == 'n' ? '\n' : is_escape && *from == 't' ? '\t' : *from;
    }
    *to = '\0';
    struct oql_node *node = new_constant(parser, place, (struct oql_value){OQL_TEXT, .text = text});
    node->is_character = start[-1] == '\'' && to == text + 1;
    return node;
}

/* With its backslashes, as they were typed. */
static struct oql_node *parse_pattern(struct oql_parser *parser)
{
    size_t place = here(parser);
    if (!is_quote_next(parser) && peek(parser) != '/') {
        REFUSE(parser, place, "expected a regular expression in quotes");
        return new_node(parser, OQL_MATCH, place, "");
    }
    const char *start = parser->next + 1;
    return new_node(parser, OQL_MATCH, place, keep(parser, start, skip_quoted(parser) - start));
}

static void compile(struct oql_parser *parser, struct oql_node *node, uint32_t options)
{
    int error;
    node->pattern = pcre2_compile((PCRE2_SPTR)node->name, PCRE2_ZERO_TERMINATED,
                                  options | PCRE2_MATCH_INVALID_UTF | PCRE2_UTF, &error, &(size_t){0}, NULL);
    if (node->pattern)
        return;
    PCRE2_UCHAR reason[128];
    pcre2_get_error_message(error, reason, sizeof reason);
    REFUSE(parser, node->place, "this is no regular expression: %s", reason);
}

static struct oql_node *parse_whole_match(struct oql_parser *parser, struct oql_node *subject)
{
    struct oql_node *match = parse_pattern(parser);
    compile(parser, match, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
    return attach(parser, match, subject);
}

static struct oql_node *parse_number(struct oql_parser *parser)
{
    size_t place = here(parser);
    char *integer_end, *real_end;
    double real = strtod(parser->next, &real_end);
    errno = 0;
    int64_t integer = strtoll(parser->next, &integer_end, tolower(parser->next[1]) == 'x' ? 16 : 10);
    bool is_integer = integer_end == real_end && !errno;
    parser->next = real_end;
    /* Java's suffixes. */
    if (peek_raw(parser) && strchr("lLfFdD", *parser->next) && !is_letter(parser->next[1])) {
        char suffix = (char)tolower(*parser->next++);
        is_integer &= suffix == 'l';
        real = suffix == 'f' ? (float)real : real;
    }
    return new_constant(parser, place, is_integer ? oql_integer(integer) : (struct oql_value){OQL_REAL, .real = real});
}

static struct oql_node *parse_class(struct oql_parser *parser, enum oql_kind kind, const char *also)
{
    size_t place = here(parser);
    bool is_quoted = is_quote_next(parser);
    return new_node(parser, kind, place,
                    is_quoted ? parse_text(parser)->constant.text : take_name(parser, also, "the name of a class"));
}

static struct oql_node *parse_expression(struct oql_parser *parser);
static struct oql_select *parse_select(struct oql_parser *parser);

/* jhat wants quotes around it; they may be left out. */
static struct oql_node *parse_callback(struct oql_parser *parser)
{
    parser->callbacks++;
    struct oql_node *node;
    if (is_quote_next(parser)) {
        struct oql_parser inner = *parser;
        inner.next++;
        inner.end = skip_quoted(parser);
        inner.has_failed = parser->has_failed;
        node = parse_expression(&inner);
        if (peek(&inner))
            REFUSE(&inner, here(&inner), "expected an operator");
        parser->has_failed = inner.has_failed;
    } else {
        node = parse_expression(parser);
    }
    parser->callbacks--;
    return node;
}

/* In MAT, getLength() is @length, and getGCRoots() is @GCRoots. */
static const struct oql_function *function_or_getter(const char *name)
{
    const struct oql_function *function = oql_function_named(name);
    const char *dot = strchr(name, '.'), *last = dot ? dot + 1 : name;
    if (function || strncmp(last, "get", 3) != 0 || !last[3])
        return function;
    char *attribute = names_format("%.*s@%c%s", (int)(last - name), name,
                                   isupper((unsigned char)last[4]) ? last[3] : tolower(last[3]), last + 4);
    function = oql_function_named(attribute);
    free(attribute);
    return function;
}

static struct oql_node *new_row(struct oql_parser *parser, size_t place)
{
    return new_node(parser, OQL_VARIABLE, place, "*");
}

/* `receiver` is NULL for one of the snapshot. */
static struct oql_node *new_attribute(struct oql_parser *parser, size_t place, const char *name,
                                      struct oql_node *receiver)
{
    struct oql_node *node = new_node(parser, OQL_CALL, place, name);
    node->function = oql_function_named(name);
    if (!node->function || node->function->least != (receiver != NULL))
        REFUSE(parser, place, "there is no attribute %s", name);
    return receiver ? attach(parser, node, receiver) : node;
}

static struct oql_node *parse_call(struct oql_parser *parser, size_t place, const char *name, struct oql_node *receiver)
{
    struct oql_node *node = new_node(parser, OQL_CALL, place, name);
    const struct oql_function *function = node->function = function_or_getter(name);
    if (!function) {
        REFUSE(parser, place, "there is no function %s", name);
        return node;
    }
    int given = receiver != NULL, count = given;
    if (receiver)
        attach(parser, node, receiver);
    if (strcmp(name, "count") == 0 && !receiver && accept(parser, "*")) {
        attach(parser, node, new_row(parser, place));
        count++;
    }
    while (!parser->has_failed && !accept(parser, ")")) {
        if (count > given && !accept(parser, ","))
            REFUSE(parser, here(parser), "expected \",\" or \")\"");
        attach(parser, node, ++count == function->callback ? parse_callback(parser) : parse_expression(parser));
    }
    if (count < function->least || count > function->most)
        REFUSE(parser, place, "%s has too %s arguments", name, count < function->least ? "few" : "many");
    return node;
}

static struct oql_node *parse_word(struct oql_parser *parser)
{
    static const char *const variables[] = {
        [OQL_IT] = "it", [OQL_POSITION] = "index", [OQL_LEFT] = "lhs", [OQL_RIGHT] = "rhs"};
    size_t place = here(parser);
    if (accept(parser, "from") || accept(parser, "where"))
        REFUSE(parser, place, "expected an expression");
    if (accept(parser, "${snapshot}")) {
        expect(parser, ".");
        const char *member = take_name(parser, "@", "a method or an attribute");
        const char *name = *BUFFER_PUSH(&parser->query->owned, char *, names_format("snapshot.%s", member));
        return accept(parser, "(") ? parse_call(parser, place, name, NULL) : new_attribute(parser, place, name, NULL);
    }
    if (accept(parser, "${")) {
        struct oql_node *row = new_node(parser, OQL_VARIABLE, place, take_name(parser, "", "the name of a row"));
        expect(parser, "}");
        return row;
    }
    if (peek(parser) == '@')
        return new_attribute(parser, place, take_name(parser, "@", "an attribute"), new_row(parser, place));
    const char *name = take_name(parser, "", "an expression");
    if (strcmp(name, "heap") == 0 && peek_raw(parser) == '.') {
        parser->next -= strlen(name);
        name = take_name(parser, ".", "a function");
    }
    if (accept(parser, "("))
        return parse_call(parser, place, name, NULL);
    struct oql_node *node = new_node(parser, OQL_VARIABLE, place, name);
    for (enum oql_variable each = OQL_IT; parser->callbacks && each < OQL_VARIABLES; each++)
        node->variable = strcmp(name, variables[each]) == 0 ? each : node->variable;
    return node;
}

static struct oql_node *parse_match(struct oql_parser *parser)
{
    struct oql_node *node = parse_pattern(parser);
    compile(parser, node, accept(parser, "i") ? PCRE2_CASELESS : 0);
    if (accept(parser, "."))
        expect(parser, "test");
    expect(parser, "(");
    attach(parser, node, parse_expression(parser));
    expect(parser, ")");
    return node;
}

static struct oql_node *parse_items(struct oql_parser *parser, size_t place, enum oql_kind kind, const char *closing)
{
    struct oql_node *node = new_node(parser, kind, place, NULL);
    if (accept(parser, closing))
        return node;
    do {
        if (kind == OQL_NEW_RECORD) {
            const char *name = take_name(parser, "", "a name");
            attach(parser, node, new_constant(parser, place, (struct oql_value){OQL_TEXT, .text = name}));
            expect(parser, ":");
        }
        attach(parser, node, parse_expression(parser));
    } while (accept(parser, ","));
    expect(parser, closing);
    return node;
}

static struct oql_node *parse_primary(struct oql_parser *parser)
{
    size_t place = here(parser);
    char first = peek(parser);
    if (isdigit((unsigned char)first))
        return parse_number(parser);
    if (first == '"' || first == '\'')
        return parse_text(parser);
    if (first == '/')
        return parse_match(parser);
    if (accept(parser, "["))
        return parse_items(parser, place, OQL_NEW_LIST, "]");
    if (accept(parser, "{"))
        return parse_items(parser, place, OQL_NEW_RECORD, "}");
    if (accept(parser, "null"))
        return new_constant(parser, place, oql_object(0));
    if (accept(parser, "true") || accept(parser, "false"))
        return new_constant(parser, place, oql_boolean(tolower(first) == 't'));
    if (is_next(parser, "select")) {
        /* The evaluator's recursion goes on inside it. */
        if (++parser->subqueries > DEEPEST_SUBQUERY)
            REFUSE(parser, place, "subqueries may have at most %d levels", DEEPEST_SUBQUERY);
        struct oql_node *subquery = new_node(parser, OQL_SUBQUERY, place, NULL);
        subquery->select = parse_select(parser);
        parser->subqueries--;
        return subquery;
    }
    if (!accept(parser, "("))
        return parse_word(parser);
    struct oql_node *node = parse_expression(parser);
    if (peek(parser) == ',')
        node = attach(parser, new_node(parser, OQL_NEW_LIST, place, NULL), node);
    while (accept(parser, ","))
        attach(parser, node, parse_expression(parser));
    expect(parser, ")");
    return node;
}

/* Two of String's methods, which MAT calls on the texts that toString and the attributes give. */
static struct oql_node *parse_method(struct oql_parser *parser, size_t place, const char *name,
                                     struct oql_node *receiver)
{
    if (strcmp(name, "matches") == 0) {
        struct oql_node *match = parse_whole_match(parser, receiver);
        expect(parser, ")");
        return match;
    }
    bool is_text =
        receiver->kind == OQL_CALL && (strcmp(receiver->name, "toString") == 0 || strcasestr(receiver->name, "name"));
    return parse_call(parser, place, is_text && strcmp(name, "contains") == 0 ? "includes" : name, receiver);
}

static struct oql_node *parse_postfix(struct oql_parser *parser)
{
    for (struct oql_node *node = parse_primary(parser);;) {
        if (accept(parser, ".")) {
            size_t place = here(parser);
            const char *name = take_name(parser, "@", "the name of a field");
            node = accept(parser, "(") ? parse_method(parser, place, name, node)
                   : *name == '@'      ? new_attribute(parser, place, name, node)
                                       : attach(parser, new_node(parser, OQL_FIELD, place, name), node);
        } else if (accept(parser, "[")) {
            node = attach(parser, new_node(parser, OQL_INDEX, here(parser), NULL), node);
            attach(parser, node, parse_expression(parser));
            if (accept(parser, ":"))
                attach(parser, node, parse_expression(parser));
            expect(parser, "]");
        } else {
            return node;
        }
    }
}

static struct oql_node *parse_unary(struct oql_parser *parser)
{
    size_t place = here(parser);
    if (++parser->depth > DEEPEST)
        REFUSE(parser, place, "an expression may have at most %d levels", DEEPEST);
    struct oql_node *node = NULL;
    if (accept(parser, "!"))
        node = new_node(parser, OQL_NOT, place, NULL);
    else if (accept(parser, "-"))
        node = attach(parser, new_node(parser, OQL_BINARY, place, "-"), new_constant(parser, place, oql_integer(0)));
    node = node ? attach(parser, node, parse_unary(parser)) : parse_postfix(parser);
    parser->depth--;
    return node;
}

/* Those without a name have a word as their spelling, and a right side of their own. */
static const struct binary_operator {
    const char *spelling, *name;
    int precedence;
} operators[] = {{"||", "||", 1},   {"or", "||", 1}, {"&&", "&&", 2},  {"and", "&&", 2},        {"===", "==", 3},
                 {"!==", "!=", 3},  {"==", "==", 3}, {"!=", "!=", 3},  {"=", "==", 3},          {"<=", "<=", 4},
                 {">=", ">=", 4},   {"<", "<", 4},   {">", ">", 4},    {"instanceof", NULL, 4}, {"implements", NULL, 4},
                 {"like", NULL, 4}, {"in", NULL, 4}, {"not", NULL, 4}, {"+", "+", 5},           {"-", "-", 5},
                 {"*", "*", 6},     {"/", "/", 6},   {"%", "%", 6}};

static const struct binary_operator *accept_operator(struct oql_parser *parser, int least_precedence)
{
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (operators[i].precedence >= least_precedence && accept(parser, operators[i].spelling))
            return &operators[i];
    return NULL;
}

static struct oql_node *parse_binary(struct oql_parser *parser, int least_precedence);

/* After its word. */
static struct oql_node *parse_test(struct oql_parser *parser, size_t place, const char *word, int precedence,
                                   struct oql_node *left)
{
    if (strcmp(word, "not") == 0) {
        word = accept(parser, "like") ? "like" : "in";
        if (*word == 'i' && !accept(parser, word))
            REFUSE(parser, here(parser), "expected \"like\" or \"in\"");
        return attach(parser, new_node(parser, OQL_NOT, place, NULL),
                      parse_test(parser, place, word, precedence, left));
    }
    if (strcmp(word, "instanceof") == 0)
        return attach(parser, parse_class(parser, OQL_INSTANCE_TEST, "."), left);
    if (strcmp(word, "like") == 0)
        return parse_whole_match(parser, left);
    if (strcmp(word, "in") == 0) {
        struct oql_node *membership = attach(parser, new_node(parser, OQL_MEMBERSHIP, place, NULL), left);
        return attach(parser, membership, parse_binary(parser, precedence + 1));
    }
    struct oql_node *call = attach(parser, new_node(parser, OQL_CALL, place, word), left);
    call->function = oql_function_named(word);
    return attach(
        parser, call,
        new_constant(parser, place, (struct oql_value){OQL_TEXT, .text = take_name(parser, ".", "an interface")}));
}

static struct oql_node *parse_binary(struct oql_parser *parser, int least_precedence)
{
    for (struct oql_node *node = parse_unary(parser);;) {
        size_t place = here(parser);
        const struct binary_operator *found = accept_operator(parser, least_precedence);
        if (!found)
            return node;
        if (found->name) {
            node = attach(parser, new_node(parser, OQL_BINARY, place, found->name), node);
            attach(parser, node, parse_binary(parser, found->precedence + 1));
        } else {
            node = parse_test(parser, place, found->spelling, found->precedence, node);
        }
    }
}

static struct oql_node *parse_expression(struct oql_parser *parser)
{
    struct oql_node *node = parse_binary(parser, 0);
    if (!accept(parser, "?"))
        return node;
    parser->depth++;
    node = attach(parser, new_node(parser, OQL_CHOICE, node->place, NULL), node);
    attach(parser, node, parse_expression(parser));
    expect(parser, ":");
    attach(parser, node, parse_expression(parser));
    parser->depth--;
    return node;
}

/* One of MAT's words before the columns, unless it is the name of the row. */
static bool accept_modifier(struct oql_parser *parser, const char *word)
{
    const char *start = parser->query->text + here(parser);
    if (accept(parser, word) && peek(parser) != '.' && peek(parser) != ',' && !is_next(parser, "from"))
        return true;
    parser->next = start;
    return false;
}

/* Several columns make a list. They make a record if one has a name, or if a query around them may want one by the text
 * that it was typed as. */
static struct oql_node *parse_columns(struct oql_parser *parser, bool is_subquery)
{
    size_t place = here(parser);
    if (accept(parser, "*"))
        return new_row(parser, place);
    struct oql_node *record = new_node(parser, OQL_NEW_RECORD, place, NULL);
    bool has_names = false;
    do {
        const char *start = parser->query->text + here(parser);
        struct oql_node *column = parse_expression(parser);
        const char *end = parser->next;
        while (end > start && isspace((unsigned char)end[-1]))
            end--;
        bool is_named = accept(parser, "as");
        const char *name = !is_named               ? keep(parser, start, end - start)
                           : is_quote_next(parser) ? parse_text(parser)->constant.text
                                                   : take_name(parser, "", "a name for the column");
        has_names |= is_named;
        attach(parser, record, new_constant(parser, place, (struct oql_value){OQL_TEXT, .text = name}));
        attach(parser, record, column);
    } while (accept(parser, ","));
    struct oql_node *first = record->operands->next;
    parser->select->has_columns = has_names || (is_subquery && first->next);
    if (parser->select->has_columns || !first->next)
        return parser->select->has_columns ? record : first;
    for (struct oql_node *column = first; column->next; column = column->next)
        column->next = column->next->next;
    record->kind = OQL_NEW_LIST;
    record->operands = first;
    return record;
}

/* A name in quotes may be a pattern. One that is no pattern is reported when no class has it. */
static struct oql_node *parse_source_class(struct oql_parser *parser)
{
    if (!is_quote_next(parser))
        return parse_class(parser, OQL_CONSTANT, ".[];/");
    struct oql_node *node = parse_pattern(parser);
    compile(&(struct oql_parser){.query = parser->query, .has_failed = true}, node, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
    return node;
}

/* Addresses, or an expression that starts with a bracket or ${. */
static void parse_source(struct oql_parser *parser, struct oql_select *select)
{
    select->takes_objects = accept_modifier(parser, "objects");
    select->takes_subclasses = accept(parser, "instanceof");
    select->names_class = peek(parser) != '(' && !isdigit((unsigned char)peek(parser)) && !is_next(parser, "${");
    if (select->names_class) {
        select->source = parse_source_class(parser);
    } else if (isdigit((unsigned char)peek(parser))) {
        select->source = new_node(parser, OQL_NEW_LIST, here(parser), NULL);
        do
            attach(parser, select->source, parse_unary(parser));
        while (accept(parser, ","));
    } else {
        select->source = parse_unary(parser);
    }
    if (is_letter(peek(parser)) && !is_next(parser, "where") && !is_next(parser, "union"))
        select->alias = take_name(parser, "", "a name for the object");
}

static struct oql_select *new_select(struct oql_parser *parser, struct oql_select *outer)
{
    struct oql_select *select = problem_require_memory(malloc(sizeof *select));
    *select =
        (struct oql_select){.outer = outer, .is_in_callback = parser->callbacks, .older = parser->query->newest_select};
    return parser->query->newest_select = select;
}

static struct oql_select *parse_one_select(struct oql_parser *parser)
{
    struct oql_select *outer = parser->select, *select = parser->select = new_select(parser, outer);
    expect(parser, "select");
    select->is_distinct = accept_modifier(parser, "distinct");
    if (accept_modifier(parser, "as")) {
        expect(parser, "retained");
        expect(parser, "set");
        select->gives_retained_set = true;
    }
    select->gives_objects = accept_modifier(parser, "objects");
    select->selection = parse_columns(parser, outer);
    if (accept(parser, "from")) {
        /* The source cannot see the select's own row, but may tie it to an outer one. */
        parser->select = select->source_scope = new_select(parser, outer);
        parse_source(parser, select);
        parser->select = select;
        select->condition = accept(parser, "where") ? parse_expression(parser) : NULL;
    }
    const struct oql_node *call = select->selection, *counted = call->operands;
    select->counts_rows = select->source && call->kind == OQL_CALL && strcmp(call->name, "count") == 0 && counted &&
                          counted->kind == OQL_VARIABLE && !counted->next &&
                          (*counted->name == '*' || (select->alias && strcmp(counted->name, select->alias) == 0));
    parser->select = outer;
    return select;
}

static struct oql_select *parse_select(struct oql_parser *parser)
{
    struct oql_select *first = parse_one_select(parser);
    for (struct oql_select *last = first; accept(parser, "union"); last = last->united) {
        bool has_brackets = accept(parser, "(");
        last->united = parse_one_select(parser);
        if (has_brackets)
            expect(parser, ")");
    }
    return first;
}

/* A name is the row of the innermost select that calls it so, or else a field of the innermost row. */
static void bind_row(struct oql_parser *parser, struct oql_node *node)
{
    struct oql_select *named = node->select, *nearest = node->select;
    while (named && !(named->alias && strcmp(named->alias, node->name) == 0))
        named = named->outer;
    while (nearest && !nearest->source)
        nearest = nearest->outer;
    if (!nearest) {
        REFUSE(parser, node->place, "nothing is called %s", node->name);
        return;
    }
    struct oql_select *bound = named ? named : nearest;
    for (struct oql_select *each = node->select; each != bound; each = each->outer)
        each->is_correlated = true;
    if (!named && *node->name != '*') {
        node->kind = OQL_FIELD;
        node->is_bare = true;
        node = node->operands = new_row(parser, node->place);
    }
    node->select = bound;
}

static void parse_query(struct oql_parser *parser)
{
    struct oql_query *query = parser->query;
    const struct oql_select *last = query->select = parse_select(parser);
    while (last->united)
        last = last->united;
    accept(parser, ";");
    if (peek(parser))
        REFUSE(parser, here(parser), "expected %s or the end",
               !last->source      ? "\"from\""
               : !last->condition ? "\"where\""
                                  : "an operator");
    for (struct oql_node *node = query->newest; node; node = node->older)
        if (node->kind == OQL_VARIABLE && node->variable == OQL_ROW)
            bind_row(parser, node);
        else if (node->kind == OQL_VARIABLE)
            for (struct oql_select *each = node->select; each; each = each->outer)
                each->is_correlated |= each->is_in_callback;
}

struct oql_query *oql_parse(const char *text, struct problem *problem)
{
    struct oql_query *query = problem_require_memory(calloc(1, sizeof *query));
    query->text = text;
    struct oql_parser parser = {query, text, text + strlen(text), .problem = problem};
    parse_query(&parser);
    if (!parser.has_failed)
        return query;
    oql_free(query);
    return NULL;
}

void oql_free(struct oql_query *query)
{
    for (struct oql_node *node = query->newest, *older; node; node = older) {
        older = node->older;
        pcre2_code_free(node->pattern);
        free(node);
    }
    for (struct oql_select *select = query->newest_select, *older; select; select = older) {
        older = select->older;
        free(select);
    }
    BUFFER_EACH (void *, block, &query->owned)
        free(*block);
    buffer_free(&query->owned);
    free(query);
}
