/* Reads typed files. */
#include "cluster/lines.h"

#include "cluster/typed_file.h"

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

/* Not getline, which would fill the memory with a file that is no text. */
static bool read_line(struct lines *lines)
{
    size_t length = 0;
    int next;
    lines->number++;
    while ((next = getc(lines->file)) != EOF && next != '\n' && next && length < LINE_BYTES_LIMIT)
        lines->line[length++] = (char)next;
    lines->line[length] = '\0';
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
    static const char mark[] = "\ufeff";
    while (!lines->fault && read_line(lines)) {
        char *line = lines->line + (strncmp(lines->line, mark, strlen(mark)) == 0 ? strlen(mark) : 0);
        for (char *each = line; *each; each++)
            if (*each == '#' && (each == line || isspace((unsigned char)each[-1]))) {
                *each = '\0';
                break;
            }
        if (*(line = lines_trim(line)))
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
