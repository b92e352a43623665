/* Matches locations against methods and their line tables. */
#include "debugger/core/location.h"

#include "debugger/core/frames.h"
#include "debugger/core/ids.h"
#include "debugger/core/recorded_classes.h"
#include "vm/classfile/bytecode.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool location_parse(const char *text, struct location *location, struct problem *problem)
{
    *location = (struct location){0};
    const char *colon = strrchr(text, ':'), *split = colon ? colon : strrchr(text, '.');
    char *end = "";
    long line = colon ? strtol(colon + 1, &end, 10) : 1;
    if (!split || split == text || !split[1] || *end || line < 1 || line > UINT16_MAX ||
        strlen(text) >= LOCATION_NAME_BYTES || strpbrk(text, " ("))
        return problem_set(problem, "\"%.300s\" is no place in code; write Class:LINE, File.java:LINE or Class.method",
                           text);
    snprintf(location->name, sizeof location->name, "%.*s", (int)(split - text), text);
    snprintf(location->method, sizeof location->method, "%s", colon ? "" : split + 1);
    location->line = colon ? (int)line : 0;
    return true;
}

static const char *file_name(const struct location *location)
{
    const char *slash = strrchr(location->name, '/');
    return slash ? slash + 1 : location->name;
}

/* A line belongs to a class also where it lies in a nested one. */
static bool is_named_by(const char *name, const void *place)
{
    const struct location *location = place;
    if (ids_match_class(name, location->name))
        return true;
    for (const char *dollar = strchr(name, '$'); dollar && location->line; dollar = strchr(dollar + 1, '$')) {
        char outer[LOCATION_NAME_BYTES];
        snprintf(outer, sizeof outer, "%.*s", (int)(dollar - name), name);
        if (ids_match_class(outer, location->name))
            return true;
    }
    return false;
}

static bool has_class(const struct location *location, struct class *class)
{
    return is_named_by(class_external_name(class), location) ||
           (location->line && class->file && class->file->source_file &&
            strcmp(class->file->source_file->text, file_name(location)) == 0);
}

static struct code_table lines_of(const struct method *method)
{
    return code_table_open(method->holder->file, method->info, SYMBOL("LineNumberTable"));
}

/* The length of the entry that starts at `start`. */
static uint32_t entry_length(const struct method *method, uint32_t start)
{
    uint32_t end = method->info->code_length;
    struct code_table table = lines_of(method);
    for (const uint8_t *entry; (entry = code_table_next(&table));)
        if (read_u2(entry) > start && read_u2(entry) < end)
            end = read_u2(entry);
    return end - start;
}

/* A line has several entries where it is a loop's head or surrounds other lines, and those are not its beginning. The
 * copies of a finally block are, and they look like the first. */
static bool begins_line(const struct method *method, int line, uint32_t offset)
{
    uint32_t first = UINT32_MAX;
    bool is_entry = false;
    struct code_table table = lines_of(method);
    for (const uint8_t *entry; (entry = code_table_next(&table));)
        if (read_u2(entry + 2) == line && read_u2(entry) < method->info->code_length) {
            first = read_u2(entry) < first ? read_u2(entry) : first;
            is_entry |= read_u2(entry) == offset || offset == PROBE_ANY_OFFSET;
        }
    if (!is_entry || offset == PROBE_ANY_OFFSET || offset == first)
        return is_entry;
    const uint8_t *code = method->info->code;
    uint32_t length = entry_length(method, first);
    /* The handler's copy begins by putting the exception away. */
    for (const struct handler_info *each = method->info->handlers;
         each != method->info->handlers + method->info->handler_count; each++)
        if (!each->catch_type && each->handler == offset && entry_length(method, offset) > length)
            return true;
    return code[offset] == code[first] && entry_length(method, offset) == length;
}

static bool has_method(const struct location *location, struct method *method)
{
    if (!method->info || !method->info->code)
        return false;
    if (location->line)
        return has_class(location, method->holder) && begins_line(method, location->line, PROBE_ANY_OFFSET);
    return !(method->access & ACC_BRIDGE) &&
           (strcmp(location->method, "*") == 0 || strcmp(location->method, method->name->text) == 0) &&
           has_class(location, method->holder);
}

bool location_has_bytecode(const struct location *location, struct method *method, uint32_t offset)
{
    if (offset == PROBE_ANY_OFFSET)
        return has_method(location, method);
    return (location->line ? method->info && begins_line(method, location->line, offset) : offset == 0) &&
           has_method(location, method);
}

bool location_is_reached(const struct location *location, const struct occurrence *arrival)
{
    return (location->line || arrival->enters) &&
           location_has_bytecode(location, arrival->method, arrival->moment.offset);
}

static bool looks_like_file(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot[1] >= 'a' && dot[1] <= 'z' && !recorded_classes_has(name);
}

static bool is_java_file(const char *name)
{
    return strcmp(strrchr(name, '.') ?: "", ".java") == 0;
}

/* The log has only the names of classes, and in Java those follow their files'. */
static bool check_file(const char *file, struct problem *problem)
{
    if (!is_java_file(file))
        return true;
    char stem[LOCATION_NAME_BYTES];
    snprintf(stem, sizeof stem, "%.*s", (int)(strrchr(file, '.') - file), file);
    return recorded_classes_has(stem) ||
           problem_set(problem, "the run loads no class %s; for another class of %s, write Class:LINE", stem, file);
}

static bool is_nested_in(const char *name, const void *outer)
{
    return strncmp(name, outer, strlen(outer)) == 0 && name[strlen(outer)] == '$';
}

static bool is_in_package_of(const char *name, const void *neighbour)
{
    const char *dot = strrchr(neighbour, '.');
    size_t length = dot ? (size_t)(dot + 1 - (const char *)neighbour) : 0;
    return strncmp(name, neighbour, length) == 0 && !strchr(name + length, '.');
}

static bool surrounds(struct class *class, int line)
{
    bool has_earlier = false, has_later = false;
    for (struct method *method = class->methods; method != class->methods + class->method_count; method++) {
        int first = frames_line(method, 0);
        has_earlier |= first >= 0 && first <= line;
        has_later |= first >= line;
    }
    return has_earlier && has_later;
}

/* What the loaded classes that a location names say of it. */
struct named_classes {
    struct class *last; /* or NULL */
    bool has_place, has_lines, surrounds_line;
};

static struct named_classes survey(const struct location *location)
{
    struct named_classes named = {0};
    for (struct class_walk walk = {0}; !named.has_place && ids_next_class(&walk);) {
        struct class *class = walk.class;
        if (!has_class(location, class))
            continue;
        named.last = class;
        named.surrounds_line |= surrounds(class, location->line);
        for (struct method *method = class->methods; method != class->methods + class->method_count; method++) {
            named.has_place |= has_method(location, method);
            named.has_lines |= frames_line(method, 0) >= 0;
        }
    }
    return named;
}

static bool later_class_may_have(const struct location *location, bool is_file, const struct named_classes *named)
{
    if (!is_file)
        return recorded_classes_has_unloaded(is_named_by, location);
    for (struct class_walk walk = {0}; ids_next_class(&walk);)
        if (has_class(location, walk.class) &&
            recorded_classes_has_unloaded(is_nested_in, class_external_name(walk.class)))
            return true;
    /* Any class of the package may come from the file, but in Java it cannot lie within another. */
    bool may_lie_beside = !is_java_file(location->name) || !named->surrounds_line;
    return may_lie_beside && recorded_classes_has_unloaded(is_in_package_of, class_external_name(named->last));
}

bool location_check(const struct location *location, struct problem *problem)
{
    bool is_file = location->line && looks_like_file(location->name);
    if (!is_file && !recorded_classes_has(location->name))
        return problem_set(problem, "the run loads no class %s", location->name);
    struct named_classes named = survey(location);
    if (named.has_place)
        return true;
    if (!named.last)
        return !is_file || check_file(file_name(location), problem);
    if (location->line && !named.has_lines)
        return problem_set(problem, "%s has no line numbers; compile it with javac -g", location->name);
    if (later_class_may_have(location, is_file, &named))
        return true;
    if (location->line)
        return problem_set(problem, "%s has no code at line %d", location->name, location->line);
    return problem_set(problem, "%s has no method %s with code", class_external_name(named.last), location->method);
}
