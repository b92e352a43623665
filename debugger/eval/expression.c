/* A recursive-descent parser. After its first failure it reads nothing more, and only unwinds. */
#include "debugger/eval/expression.h"

#include "base/bytes.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* It bounds the recursion of all that walks a tree. */
enum { LONGEST_EXPRESSION = 1000 };

struct expression_parser {
    const char *at;
    struct problem *problem;
    bool has_failed;
};

/* An operator comes before those that it begins with. */
static const struct {
    const char *text;
    int precedence;
} binary_operators[] = {{"||", 1},          {"&&", 2}, {"|", 3},  {"^", 4},  {"&", 5},  {"==", 6}, {"!=", 6},
                        {">>>", 8},         {"<<", 8}, {">>", 8}, {"<=", 7}, {">=", 7}, {"<", 7},  {">", 7},
                        {"instanceof ", 7}, {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};

static const struct {
    const char *text;
    char type;
} casts[] = {{"(byte)", 'B'}, {"(short)", 'S'}, {"(char)", 'C'},  {"(int)", 'I'},
             {"(long)", 'J'}, {"(float)", 'F'}, {"(double)", 'D'}};

static struct expression *parse_choice(struct expression_parser *parser);

static void expected(struct expression_parser *parser, const char *what)
{
    if (!parser->has_failed && *parser->at)
        problem_set(parser->problem, "expected %s before \"%s\"", what, parser->at);
    else if (!parser->has_failed)
        problem_set(parser->problem, "expected %s at the end of the expression", what);
    parser->has_failed = true;
    parser->at = "";
}

static bool looks_at(struct expression_parser *parser, const char *token)
{
    parser->at += strspn(parser->at, " \t");
    return strncmp(parser->at, token, strlen(token)) == 0;
}

static bool take(struct expression_parser *parser, const char *token)
{
    bool found = looks_at(parser, token);
    parser->at += found ? strlen(token) : 0;
    return found;
}

static void require(struct expression_parser *parser, const char *token)
{
    if (!take(parser, token))
        expected(parser, token);
}

static struct expression *node(struct expression content)
{
    struct expression *expression = problem_require_memory(malloc(sizeof *expression));
    *expression = content;
    return expression;
}

static struct expression *literal(char type, union value value)
{
    return node((struct expression){EXPRESSION_LITERAL, .literal = datum_of(type, value)});
}

static char *take_name(struct expression_parser *parser, bool with_dots)
{
    looks_at(parser, "");
    const char *start = parser->at, *end = start;
    while (isalnum((uint8_t)*end) || *end == '_' || *end == '$' || (uint8_t)*end >= 0x80 || (with_dots && *end == '.'))
        end++;
    parser->at = end;
    if (end == start)
        expected(parser, "a name or a value");
    return problem_require_memory(strndup(start, (size_t)(end - start)));
}

static struct expression *parse_number(struct expression_parser *parser)
{
    char digits[LONGEST_EXPRESSION + 1], *end, *real_end;
    size_t length = 0, skipped = 0;
    for (const char *at = parser->at; isalnum((uint8_t)*at) || (*at && strchr("._+-", *at)); at++)
        if (*at != '_')
            digits[length++] = *at;
    digits[length] = 0;
    bool is_binary = digits[0] == '0' && tolower(digits[1]) == 'b';
    double real = strtod(digits, &real_end);
    errno = 0;
    uint64_t whole = is_binary ? strtoull(digits + 2, &end, 2) : strtoull(digits, &end, 0);
    bool is_real = real_end > end || (*end && strchr("fFdD", *end));
    end = is_real ? real_end : end;
    int suffix = *end && strchr(is_real ? "fFdD" : "lL", *end) ? tolower(*end++) : 0;
    /* As in Java, 2147483648 is there for the sake of its negation. */
    uint64_t most = suffix ? UINT64_MAX : digits[0] == '0' ? UINT32_MAX : 1ULL << 31;
    if (!is_real && (errno || whole > most))
        expected(parser, "a smaller number");
    for (; !parser->has_failed && skipped < (size_t)(end - digits); parser->at++)
        skipped += *parser->at != '_';
    if (is_real)
        return suffix == 'f' ? literal('F', float_value(strtof(digits, NULL))) : literal('D', double_value(real));
    return suffix ? literal('J', long_value((int64_t)whole)) : literal('I', int_value((int32_t)whole));
}

/* After the opening quote. */
static char *take_quoted(struct expression_parser *parser, const char *quote)
{
    static const char escapes[] = "btnfr\"'\\", meanings[] = "\b\t\n\f\r\"'\\";
    struct buffer text = {0};
    while (*parser->at && *parser->at != *quote) {
        const char *escape = *parser->at == '\\' && parser->at[1] ? strchr(escapes, parser->at[1]) : NULL;
        if (*parser->at == '\\' && !escape) {
            expected(parser, "one of the escapes \\b, \\t, \\n, \\f, \\r, \\\", \\' and \\\\");
            break;
        }
        buffer_append(&text, escape ? &meanings[escape - escapes] : parser->at, 1);
        parser->at += escape ? 2 : 1;
    }
    require(parser, quote);
    buffer_append(&text, "", 1);
    return (char *)text.data;
}

static struct expression *parse_character(struct expression_parser *parser)
{
    uint8_t *bytes = (uint8_t *)take_quoted(parser, "'");
    size_t length = bytes[0] < 0x80 ? 1 : bytes[0] < 0xe0 ? 2 : 3;
    int32_t unit = length == 1 ? bytes[0] : bytes[0] & 0x3f >> (length - 1);
    if (strlen((char *)bytes) != length)
        expected(parser, "one character between the quotes");
    for (size_t i = 1; !parser->has_failed && i < length; i++)
        unit = unit << 6 | (bytes[i] & 0x3f);
    free(bytes);
    return literal('C', int_value(unit));
}

/* After the name that follows `target`, which may be NULL. */
static struct expression *parse_member(struct expression_parser *parser, struct expression *target, char *name)
{
    struct expression *member =
        node((struct expression){target ? EXPRESSION_FIELD : EXPRESSION_NAME, name, .left = target});
    if (!take(parser, "("))
        return member;
    member->kind = EXPRESSION_CALL;
    if (take(parser, ")"))
        return member;
    for (struct expression **last = &member->right; last == &member->right || take(parser, ","); last = &(*last)->next)
        *last = parse_choice(parser);
    require(parser, ")");
    return member;
}

static struct expression *parse_primary(struct expression_parser *parser)
{
    if (take(parser, "(")) {
        struct expression *inner = parse_choice(parser);
        require(parser, ")");
        return inner;
    }
    if (take(parser, "\"")) {
        char *text = take_quoted(parser, "\"");
        return node((struct expression){EXPRESSION_LITERAL, text, .literal = {DATUM_TEXT, .text = text}});
    }
    if (take(parser, "'"))
        return parse_character(parser);
    if (*parser->at == '#' && isdigit((uint8_t)parser->at[1])) {
        uint32_t id = (uint32_t)strtoul(parser->at + 1, (char **)&parser->at, 10);
        return node((struct expression){EXPRESSION_LITERAL, .literal = {'L', .object = id}});
    }
    if (isdigit((uint8_t)parser->at[*parser->at == '.']))
        return parse_number(parser);
    char *name = take_name(parser, false);
    bool is_true = strcmp(name, "true") == 0, is_null = strcmp(name, "null") == 0;
    if (!is_true && !is_null && strcmp(name, "false") != 0)
        return parse_member(parser, NULL, name);
    free(name);
    return literal(is_null ? 'L' : 'Z', bool_value(is_true));
}

static struct expression *parse_unary(struct expression_parser *parser)
{
    for (size_t i = 0; i < COUNT_OF(casts); i++)
        if (take(parser, casts[i].text))
            return node(
                (struct expression){EXPRESSION_CAST, .literal.type = casts[i].type, .left = parse_unary(parser)});
    if (looks_at(parser, "--") || looks_at(parser, "++"))
        expected(parser, "an expression that changes nothing");
    if (*parser->at && strchr("-+!~", *parser->at)) {
        char *name = problem_require_memory(strndup(parser->at++, 1));
        return node((struct expression){EXPRESSION_UNARY, name, .left = parse_unary(parser)});
    }
    for (struct expression *operand = parse_primary(parser);;) {
        if (take(parser, ".")) {
            operand = parse_member(parser, operand, take_name(parser, false));
        } else if (take(parser, "[")) {
            operand = node((struct expression){EXPRESSION_ELEMENT, .left = operand, .right = parse_choice(parser)});
            require(parser, "]");
        } else {
            return operand;
        }
    }
}

static struct expression *parse_binary(struct expression_parser *parser, int least_precedence)
{
    for (struct expression *left = parse_unary(parser);;) {
        size_t i = 0;
        while (i < COUNT_OF(binary_operators) && !looks_at(parser, binary_operators[i].text))
            i++;
        if (i == COUNT_OF(binary_operators) || binary_operators[i].precedence < least_precedence)
            return left;
        take(parser, binary_operators[i].text);
        if (binary_operators[i].text[0] == 'i') {
            left = node((struct expression){EXPRESSION_INSTANCEOF, take_name(parser, true), .left = left});
            continue;
        }
        left = node((struct expression){EXPRESSION_BINARY, problem_require_memory(strdup(binary_operators[i].text)),
                                        .left = left});
        left->right = parse_binary(parser, binary_operators[i].precedence + 1);
    }
}

static struct expression *parse_choice(struct expression_parser *parser)
{
    struct expression *condition = parse_binary(parser, 0);
    if (!take(parser, "?"))
        return condition;
    struct expression *first = parse_choice(parser);
    require(parser, ":");
    first->next = parse_choice(parser);
    return node((struct expression){EXPRESSION_CHOICE, .left = condition, .right = first});
}

struct expression *expression_parse(const char *text, struct problem *problem)
{
    if (strlen(text) > LONGEST_EXPRESSION) {
        problem_set(problem, "an expression may have %d characters at most", LONGEST_EXPRESSION);
        return NULL;
    }
    struct expression_parser parser = {text, problem, false};
    struct expression *expression = parse_choice(&parser);
    if (take(&parser, "="))
        parser.has_failed = !problem_set(problem, "a recorded run cannot be changed, so there is no assignment");
    else if (*parser.at)
        expected(&parser, "an operator");
    if (!parser.has_failed)
        return expression;
    expression_free(expression);
    return NULL;
}

void expression_free(struct expression *expression)
{
    if (!expression)
        return;
    expression_free(expression->left);
    expression_free(expression->right);
    expression_free(expression->next);
    free(expression->name);
    free(expression);
}

bool expression_has_call(const struct expression *expression)
{
    return expression && (expression->kind == EXPRESSION_CALL || expression_has_call(expression->left) ||
                          expression_has_call(expression->right) || expression_has_call(expression->next));
}
