/* Lists the jars of a directory that a class path names with a star. */
#include "cli/java/wildcards.h"

#include <dirent.h>
#include <err.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_FAILURE = 125 };

static int is_jar(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && (strcmp(suffix, ".jar") == 0 || strcmp(suffix, ".JAR") == 0) && !strchr(entry->d_name, ':');
}

static int by_name(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

/* False if the entry is to stay as it is. */
static bool print_jars(FILE *out, const char *entry, int length)
{
    char path[PATH_MAX];
    if (length == 0 || entry[length - 1] != '*' || (length > 1 && entry[length - 2] != '/') ||
        snprintf(path, sizeof path, "%.*s", length, entry) >= PATH_MAX || access(path, F_OK) == 0)
        return false;
    path[length - 1] = '\0';
    struct dirent **jars = NULL;
    int count = scandir(*path ? path : ".", &jars, is_jar, by_name);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%s%s%s", i ? ":" : "", path, jars[i]->d_name);
        free(jars[i]);
    }
    free(jars);
    return count > 0;
}

char *wildcards_expand(const char *class_path)
{
    char *expanded = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&expanded, &size);
    for (const char *entry = class_path; out; entry++) {
        int length = (int)strcspn(entry, ":");
        if (!print_jars(out, entry, length))
            fprintf(out, "%.*s", length, entry);
        entry += length;
        if (!*entry)
            break;
        fputc(':', out);
    }
    if (!out || fclose(out) != 0)
        errx(STATUS_FAILURE, "out of memory");
    return expanded;
}
