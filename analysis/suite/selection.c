/* Matches patterns, and evaluates tag expressions by recursive descent. */
#include "analysis/suite/selection.h"

#include <string.h>

enum { DEEPEST_EXPRESSION = 100 };

static bool stands_for(char wanted, char letter)
{
    return wanted == letter || (wanted == '.' && (letter == '#' || letter == '$'));
}

/* With `is_open` the text may go on behind its end. Only the latest star need ever take more. */
static bool matches_from(const char *pattern, const char *text, bool is_open)
{
    for (const char *star = NULL, *taken = NULL;;) {
        if (*pattern == '*') {
            star = ++pattern;
            taken = text;
        } else if (strncmp(pattern, "()", 2) == 0 && *text != '(') {
            pattern += 2;
        } else if (!*pattern ? strchr("#$[", *text) != NULL : !*text && is_open && (star || strchr(".#$[", *pattern))) {
            return true;
        } else if (*text && stands_for(*pattern, *text)) {
            pattern++;
            text++;
        } else if (star && *taken) {
            pattern = star;
            text = ++taken;
        } else {
            return false;
        }
    }
}

static bool matches(const char *pattern, const char *test, bool is_open)
{
    const char *dot = memrchr(test, '.', strcspn(test, "#"));
    return matches_from(pattern, test, is_open) || (dot && matches_from(pattern, dot + 1, is_open));
}

static bool matches_any(const json_t *patterns, const char *test, bool is_open)
{
    for (size_t i = 0; i < json_array_size(patterns); i++) {
        const char *pattern = json_string_value(json_array_get(patterns, i));
        /* A star alone does not reach into a method's invocations, or every method would have to run to show them. */
        if (matches(pattern, test, is_open && (!strchr(test, '#') || strchr(pattern, '['))))
            return true;
    }
    return false;
}

bool selection_matches(const char *pattern, const char *test)
{
    return matches(pattern, test, false);
}

bool selection_matches_any(const json_t *patterns, const char *test)
{
    return matches_any(patterns, test, false);
}

static bool has(const struct test_selection *selection, const char *test, bool is_open)
{
    return (!json_array_size(selection->included) || matches_any(selection->included, test, is_open)) &&
           !matches_any(selection->excluded, test, false);
}

bool selection_has(const struct test_selection *selection, const char *test)
{
    return has(selection, test, false);
}

bool selection_may_have(const struct test_selection *selection, const char *name)
{
    return has(selection, name, true);
}

struct tag_reader {
    const char *at, *tags;
    int depth;
    bool is_wrong;
};

static bool takes(struct tag_reader *expression, const char *text)
{
    expression->at += strspn(expression->at, " \t\r\n");
    bool is_there = strncmp(expression->at, text, strlen(text)) == 0;
    expression->at += is_there ? strlen(text) : 0;
    return is_there;
}

static bool has_tag(const char *tags, const char *tag, size_t length)
{
    for (const char *end; *tags; tags = end + (*end == ',')) {
        end = strchrnul(tags, ',');
        if ((size_t)(end - tags) == length && strncmp(tags, tag, length) == 0)
            return true;
    }
    return false;
}

static bool evaluate_any(struct tag_reader *expression);

static bool evaluate_one(struct tag_reader *expression)
{
    bool is_negated = false, value;
    while (takes(expression, "!"))
        is_negated = !is_negated;
    if (takes(expression, "any()")) {
        value = *expression->tags;
    } else if (takes(expression, "none()")) {
        value = !*expression->tags;
    } else if (expression->depth < DEEPEST_EXPRESSION && takes(expression, "(")) {
        expression->depth++;
        value = evaluate_any(expression);
        expression->depth--;
        expression->is_wrong |= !takes(expression, ")");
    } else {
        size_t length = strcspn(expression->at, "!&|,() \t\r\n");
        value = has_tag(expression->tags, expression->at, length);
        expression->is_wrong |= !length;
        expression->at += length;
    }
    return value != is_negated;
}

static bool evaluate_all(struct tag_reader *expression)
{
    bool value = evaluate_one(expression);
    while (takes(expression, "&"))
        value &= evaluate_one(expression);
    return value;
}

static bool evaluate_any(struct tag_reader *expression)
{
    bool value = evaluate_all(expression);
    while (takes(expression, "|") || takes(expression, ","))
        value |= evaluate_all(expression);
    return value;
}

bool selection_has_tags(const struct test_selection *selection, const char *tags)
{
    for (size_t i = 0; i < json_array_size(selection->tag_expressions); i++)
        if (!evaluate_any(
                &(struct tag_reader){json_string_value(json_array_get(selection->tag_expressions, i)), .tags = tags}))
            return false;
    return true;
}

bool selection_is_tag_expression(const char *text)
{
    struct tag_reader expression = {text, .tags = ""};
    evaluate_any(&expression);
    return !expression.is_wrong && !*expression.at;
}
