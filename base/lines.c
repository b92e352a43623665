/* Reads typed files. */
#include "base/lines.h"

#include "base/typed_file.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool lines_open(struct lines *lines, const char *path, struct problem *problem)
{
    *lines = (struct lines){.path = path, .file = typed_file_open(path)};
    if (!lines->file)
        return problem_set(problem, "cannot read %s: %s", path, strerror(errno));
    lines->line = problem_require_memory(malloc(LINE_BYTES_LIMIT + 1));
    return true;
}

char *lines_trim(char *text)
{
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

/* What word processors and web pages put into text that is copied from them. */
static const char *const spaces[] = {"\u00a0", "\u2002", "\u2003", "\u2007", "\u2009", "\u202f", "\u3000", NULL};
static const char *const invisibles[] = {"\ufeff", "\u200b", "\u200e", "\u200f", "\u2060", NULL};
static const char *const double_quotes[] = {"\"", "\u201c", "\u201d", "\u201e", NULL};
static const char *const single_quotes[] = {"'", "\u2018", "\u2019", NULL};

/* The length of the one that `text` starts with, or 0. */
static size_t match(const char *text, const char *const *characters)
{
    for (; *characters; characters++)
        if (strncmp(text, *characters, strlen(*characters)) == 0)
            return strlen(*characters);
    return 0;
}

static bool is_separator(char character)
{
    return isspace((unsigned char)character) || strchr(",=:", character);
}

/* If a quotation begins at *from, moves its content to *to, and advances both. */
static bool unquote(char **from, char **to, const char *const *quotes)
{
    char *content = *from + match(*from, quotes);
    for (char *end = content; content > *from && *end; end++) {
        char *after = end + match(end, quotes);
        /* One within a word is an apostrophe. */
        if (after > end && !isalnum((unsigned char)*after)) {
            memmove(*to, content, end - content);
            *to += end - content;
            *from = after;
            return true;
        }
    }
    return false;
}

char *lines_clean(char *line)
{
    char *to = line;
    for (char *from = line; *from;) {
        char before = to == line ? (char)' ' : to[-1];
        if (*from == '#' && isspace((unsigned char)before))
            break;
        if (is_separator(before) && (unquote(&from, &to, double_quotes) || unquote(&from, &to, single_quotes)))
            continue;
        size_t space = match(from, spaces), invisible = match(from, invisibles);
        if (space)
            *to++ = ' ';
        else if (!invisible)
            *to++ = *from++;
        from += space + invisible;
    }
    *to = '\0';
    return lines_trim(line);
}

/* Not getline, which would fill the memory with a file that is no text. */
static bool read_line(struct lines *lines)
{
    size_t length = 0;
    int next;
    lines->number++;
    while ((next = getc(lines->file)) != EOF && next != '\n' && next != '\r' && next && length < LINE_BYTES_LIMIT)
        lines->line[length++] = (char)next;
    lines->line[length] = '\0';
    if (next == '\r' && (next = getc(lines->file)) != '\n') {
        ungetc(next, lines->file);
        next = '\n';
    }
    if (ferror(lines->file))
        lines->fault = strerror(errno);
    else if (!next)
        lines->fault = "this is not text in UTF-8";
    else if (next != EOF && next != '\n')
        lines->fault = "the line is longer than 64 KiB";
    return !lines->fault && (length || next != EOF);
}

char *lines_next(struct lines *lines)
{
    while (!lines->fault && read_line(lines)) {
        char *line = lines_clean(lines->line);
        if (*line)
            return line;
    }
    return NULL;
}

bool lines_close(struct lines *lines, struct problem *problem)
{
    fclose(lines->file);
    free(lines->line);
    return !lines->fault || problem_set(problem, "%s:%zu: %s", lines->path, lines->number, lines->fault);
}
