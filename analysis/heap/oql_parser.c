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
enum { DEEPEST = 200, EXCERPT_BYTES = 60 };

struct oql_parser {
    struct oql_query *query;
    const char *next, *end; /* a callback ends before the query does */
    uint32_t depth, callbacks;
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
    while (isspace((unsigned char)peek_raw(parser)))
        parser->next++;
    return peek_raw(parser);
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
                   !(is_letter(*token) && is_letter(parser->next[length]));
    parser->next += matches ? length : 0;
    return matches;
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
    *node = (struct oql_node){kind, place, .name = name, .older = parser->query->newest};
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
    return new_constant(parser, place, (struct oql_value){OQL_TEXT, .text = text});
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
    return new_constant(parser, place, is_integer ? oql_integer(integer) : (struct oql_value){OQL_REAL, .real = real});
}

static struct oql_node *parse_class(struct oql_parser *parser, enum oql_kind kind, const char *also)
{
    size_t place = here(parser);
    bool is_quoted = peek(parser) == '"' || peek(parser) == '\'';
    return new_node(parser, kind, place,
                    is_quoted ? parse_text(parser)->constant.text : take_name(parser, also, "the name of a class"));
}

static struct oql_node *parse_expression(struct oql_parser *parser);

/* jhat wants quotes around it; they may be left out. */
static struct oql_node *parse_callback(struct oql_parser *parser)
{
    parser->callbacks++;
    struct oql_node *node;
    if (peek(parser) == '"' || peek(parser) == '\'') {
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

static struct oql_node *parse_call(struct oql_parser *parser, size_t place, const char *name, struct oql_node *receiver)
{
    struct oql_node *node = new_node(parser, OQL_CALL, place, name);
    const struct oql_function *function = node->function = oql_function_named(name);
    if (!function) {
        REFUSE(parser, place, "there is no function %s", name);
        return node;
    }
    int given = receiver != NULL, count = given;
    if (receiver)
        attach(parser, node, receiver);
    if (strcmp(name, "count") == 0 && !receiver && accept(parser, "*")) {
        attach(parser, node, new_node(parser, OQL_VARIABLE, place, "*"));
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
    size_t place = here(parser);
    const char *start = parser->next + 1;
    struct oql_node *node = new_node(parser, OQL_MATCH, place, keep(parser, start, skip_quoted(parser) - start));
    node->ignores_case = accept(parser, "i");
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
    if (!accept(parser, "("))
        return parse_word(parser);
    struct oql_node *node = parse_expression(parser);
    expect(parser, ")");
    return node;
}

static struct oql_node *parse_postfix(struct oql_parser *parser)
{
    for (struct oql_node *node = parse_primary(parser);;) {
        if (accept(parser, ".")) {
            size_t place = here(parser);
            const char *name = take_name(parser, "", "the name of a field");
            node = accept(parser, "(") ? parse_call(parser, place, name, node)
                                       : attach(parser, new_node(parser, OQL_FIELD, place, name), node);
        } else if (accept(parser, "[")) {
            node = attach(parser, new_node(parser, OQL_INDEX, here(parser), NULL), node);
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

static const struct binary_operator {
    const char *spelling, *name;
    int precedence;
} operators[] = {{"||", "||", 1},  {"or", "||", 1},         {"&&", "&&", 2}, {"and", "&&", 2},
                 {"===", "==", 3}, {"!==", "!=", 3},        {"==", "==", 3}, {"!=", "!=", 3},
                 {"=", "==", 3},   {"<=", "<=", 4},         {">=", ">=", 4}, {"<", "<", 4},
                 {">", ">", 4},    {"instanceof", NULL, 4}, {"+", "+", 5},   {"-", "-", 5},
                 {"*", "*", 6},    {"/", "/", 6},           {"%", "%", 6}};

static const struct binary_operator *accept_operator(struct oql_parser *parser, int least_precedence)
{
    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++)
        if (operators[i].precedence >= least_precedence && accept(parser, operators[i].spelling))
            return &operators[i];
    return NULL;
}

static struct oql_node *parse_binary(struct oql_parser *parser, int least_precedence)
{
    for (struct oql_node *node = parse_unary(parser);;) {
        size_t place = here(parser);
        const struct binary_operator *found = accept_operator(parser, least_precedence);
        if (!found)
            return node;
        node = attach(parser,
                      found->name ? new_node(parser, OQL_BINARY, place, found->name)
                                  : parse_class(parser, OQL_INSTANCE_TEST, "."),
                      node);
        if (found->name)
            attach(parser, node, parse_binary(parser, found->precedence + 1));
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

static void parse_query(struct oql_parser *parser)
{
    struct oql_query *query = parser->query;
    const char *alias = NULL;
    expect(parser, "select");
    query->selection =
        accept(parser, "*") ? new_node(parser, OQL_VARIABLE, here(parser) - 1, "*") : parse_expression(parser);
    if (peek(parser) == ',')
        query->selection = attach(parser, new_node(parser, OQL_NEW_LIST, 0, NULL), query->selection);
    while (accept(parser, ","))
        attach(parser, query->selection, parse_expression(parser));
    if (accept(parser, "from")) {
        query->takes_subclasses = accept(parser, "instanceof");
        query->source = parse_class(parser, OQL_CONSTANT, ".[];/");
        size_t place = here(parser);
        if (accept(parser, "where"))
            REFUSE(parser, place, "expected a name for the object");
        alias = peek(parser) ? take_name(parser, "", "a name for the object") : "*";
        query->condition = accept(parser, "where") ? parse_expression(parser) : NULL;
    }
    if (peek(parser))
        REFUSE(parser, here(parser), "expected %s or the end",
               !alias              ? "\"from\""
               : !query->condition ? "\"where\""
                                   : "an operator");
    const struct oql_node *unknown = NULL;
    for (const struct oql_node *node = query->newest; node; node = node->older)
        if (node->kind == OQL_VARIABLE && node->variable == OQL_ROW &&
            (!alias || (strcmp(node->name, alias) != 0 && *node->name != '*')))
            unknown = node;
    if (unknown)
        REFUSE(parser, unknown->place, "nothing is called %s", unknown->name);
    const struct oql_node *call = query->selection, *counted = call->operands;
    query->counts_rows = call->kind == OQL_CALL && strcmp(call->name, "count") == 0 && counted &&
                         counted->kind == OQL_VARIABLE && !counted->next;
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
        if (node->is_compiled)
            regfree(&node->pattern);
        free(node);
    }
    BUFFER_EACH (void *, block, &query->owned)
        free(*block);
    buffer_free(&query->owned);
    free(query);
}
