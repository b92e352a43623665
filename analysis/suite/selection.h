/* Which tests are meant: by patterns of their names, and by their tags.
 *
 * A name is CLASS, CLASS#METHOD or CLASS#METHOD[N]. A pattern may leave out the package, and whatever follows a class
 * or a method. In it `*` stands for any text, and a dot also for `#` and `$`. A method may have `()`. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

bool selection_matches(const char *pattern, const char *test);
/* `patterns` is an array of strings. */
bool selection_matches_any(const json_t *patterns, const char *test);

/* Each is an array of strings. With no pattern to include, all are included. */
struct test_selection {
    json_t *included, *excluded, *tag_expressions;
};

bool selection_has(const struct test_selection *selection, const char *test);
/* Whether it may have some part of this class or method, whose parts are not known yet. */
bool selection_may_have(const struct test_selection *selection, const char *name);
/* Whether these tags, with commas between them, meet every expression. */
bool selection_has_tags(const struct test_selection *selection, const char *tags);

/* As the JUnit Platform has them: tags, any(), none(), `!`, `&`, `|` and parentheses. A comma is a `|`. */
bool selection_is_tag_expression(const char *expression);
