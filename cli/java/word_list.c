/* A list of strings that owns them, and the two ways in which `java` splits text into such words. */
#include "cli/java/word_list.h"

#include <err.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { STATUS_FAILURE = 125 };

static const char blanks[] = " \t\f\r\n";
static const char line_ends[] = "\r\n";

static void *checked(void *memory)
{
    if (!memory)
        errx(STATUS_FAILURE, "out of memory");
    return memory;
}

void word_list_insert(struct word_list *list, size_t index, const char *format, ...)
{
    char *word = NULL;
    va_list arguments;
    va_start(arguments, format);
    word = checked(vasprintf(&word, format, arguments) < 0 ? NULL : word);
    va_end(arguments);
    list->items = checked(reallocarray(list->items, list->count + 1, sizeof *list->items));
    memmove(list->items + index + 1, list->items + index, (list->count++ - index) * sizeof *list->items);
    list->items[index] = word;
}

void word_list_add(struct word_list *list, const char *word)
{
    word_list_insert(list, list->count, "%s", word);
}

void word_list_remove(struct word_list *list, size_t index)
{
    free((void *)list->items[index]);
    memmove(list->items + index, list->items + index + 1, (--list->count - index) * sizeof *list->items);
}

void word_list_free(struct word_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free((void *)list->items[i]);
    free(list->items);
    *list = (struct word_list){0};
}

static bool is_quote(char character)
{
    return character == '"' || character == '\'';
}

bool word_list_split_variable(struct word_list *list, const char *text)
{
    char *word = checked(malloc(strlen(text) + 1));
    char quote = 0;
    while (*(text += strspn(text, blanks))) {
        int length = 0;
        for (; *text && (quote || !strchr(blanks, *text)); text++) {
            if (*text == quote)
                quote = 0;
            else if (!quote && is_quote(*text))
                quote = *text;
            else
                word[length++] = *text;
        }
        word_list_insert(list, list->count, "%.*s", length, word);
    }
    free(word);
    return !quote;
}

static char unescaped(char letter)
{
    static const char letters[] = "nrtf", meanings[] = "\n\r\t\f";
    const char *found = strchr(letters, letter);
    return *(found ? &meanings[found - letters] : &letter);
}

/* Copies from after an opening quote to the closing one or the line's end, and returns where reading goes on. */
static const char *copy_quoted(const char *text, char quote, char *word, int *length)
{
    while (*text && *text != quote && !strchr(line_ends, *text)) {
        char character = *text++;
        if (character != '\\')
            word[(*length)++] = character;
        else if (*text && strchr(line_ends, *text))
            text += strspn(text, blanks);
        else if (*text)
            word[(*length)++] = unescaped(*text++);
    }
    return text + (*text == quote);
}

void word_list_split_file(struct word_list *list, const char *text)
{
    char *word = checked(malloc(strlen(text) + 1));
    int length = 0;
    while (*(text += strspn(text, blanks))) {
        int quoted_length = length;
        while (*text && *text != '#' && !strchr(blanks, *text)) {
            char character = *text++;
            if (is_quote(character)) {
                text = copy_quoted(text, character, word, &length);
                quoted_length = length;
            } else {
                word[length++] = character;
            }
        }
        if (*text == '#') {
            /* As in `java`, a comment swallows the unquoted text that it touches, and does not end the word. */
            length = quoted_length;
            text += strcspn(text, line_ends);
        } else if (*text || length) {
            word_list_insert(list, list->count, "%.*s", length, word);
            length = 0;
        }
    }
    free(word);
}
