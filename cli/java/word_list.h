/* A list of strings that owns them, and the two ways in which `java` splits text into such words. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* All zero is the empty list. Running out of memory ends the process. */
struct word_list {
    const char **items;
    size_t count;
};

void word_list_insert(struct word_list *list, size_t index, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void word_list_add(struct word_list *list, const char *word);
void word_list_remove(struct word_list *list, size_t index);
void word_list_free(struct word_list *list);

/* Adds the words of an environment variable such as JAVA_TOOL_OPTIONS. False if a quote is not closed. */
bool word_list_split_variable(struct word_list *list, const char *text);
/* Adds the words of an @argfile, which has comments, escapes and continued lines besides quotes. */
void word_list_split_file(struct word_list *list, const char *text);
