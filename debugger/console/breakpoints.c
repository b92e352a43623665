/* Breakpoints, watchpoints and catchpoints. */
#include "debugger/console/writes.h"
#include "debugger/core/recorded_classes.h"

#include <stdlib.h>
#include <string.h>

struct point {
    struct write_watch write; /* its watcher serves all three kinds */
    uint64_t number;
    const char *kind;
    char *text;
    struct location location;     /* a catchpoint has only the name */
    struct expression *condition; /* or NULL */
    bool has_failed;              /* the condition, where it last stopped */
};

static struct moment_watcher *points;
static uint64_t last_number;
static struct problem condition_problem;

struct moment_watcher *console_watchers(void)
{
    return points;
}

static void print_point(const struct point *point)
{
    fprintf(console.out, "%s %lu: %s", point->kind, point->number, point->text);
}

static bool add(struct point content, const char *kind, const char *text)
{
    struct point *point = problem_require_memory(malloc(sizeof *point));
    *point = content;
    point->number = ++last_number;
    point->kind = kind;
    point->text = problem_require_memory(strdup(text));
    struct moment_watcher **end = &points;
    while (*end)
        end = &(*end)->next;
    *end = &point->write.watcher;
    print_point(point);
    fputc('\n', console.out);
    return true;
}

static bool wants_bytecode(struct moment_watcher *watcher, struct method *method, uint32_t offset)
{
    return location_has_bytecode(&((struct point *)watcher)->location, method, offset);
}

/* A condition that cannot be evaluated stops, so that the user learns of it. */
static bool is_at_breakpoint(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    struct point *point = (struct point *)watcher;
    if (!location_is_reached(&point->location, occurrence))
        return false;
    if (!point->condition)
        return true;
    enum condition_outcome outcome = evaluation_of_condition(point->condition, &condition_problem);
    if (outcome != CONDITION_FALSE)
        point->has_failed = outcome == CONDITION_FAILED;
    return outcome != CONDITION_FALSE;
}

/* A bare line or method is one of the class that the user looks at. */
static bool parse_place(const char *text, struct location *location)
{
    char whole[2 * LOCATION_NAME_BYTES];
    struct frame frame;
    if (!strpbrk(text, ".:") && console_find_frame(&frame)) {
        const struct symbol *file = frame.method->holder->file->source_file;
        bool is_line = strspn(text, "0123456789") == strlen(text);
        snprintf(whole, sizeof whole, "%s%c%s",
                 is_line && file ? file->text : class_external_name(frame.method->holder), is_line ? ':' : '.', text);
        text = whole;
    }
    return location_parse(text, location, &console.problem) && location_check(location, &console.problem);
}

bool console_break(const char *operands)
{
    struct point point = {.write.watcher = {MOMENTS(ARRIVAL), wants_bytecode, .stops_at = is_at_breakpoint}};
    const char *condition = strstr(operands, " if ");
    char *place = problem_require_memory(strndup(operands, condition ? (size_t)(condition - operands) : SIZE_MAX));
    bool is_place = parse_place(place, &point.location);
    free(place);
    if (!is_place)
        return false;
    if (condition) {
        point.condition = expression_parse(condition + strlen(" if "), &console.problem);
        if (!point.condition)
            return false;
    }
    if (expression_has_call(point.condition)) {
        expression_free(point.condition);
        return REFUSE("a condition cannot call methods; read fields instead, and compare with a string literal by ==");
    }
    return add(point, "breakpoint", operands);
}

bool console_watch(const char *operands)
{
    struct point point = {0};
    if (!write_watch_begin(&point.write, operands))
        return false;
    if (point.write.place.kind == PLACE_LOCAL)
        return REFUSE("%s is a local variable; only fields and elements can be watched", operands);
    return add(point, "watchpoint", operands);
}

static bool is_caught(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    for (struct class *class = class_of(occurrence->object); class; class = class->super)
        if (ids_match_class(class_external_name(class), ((struct point *)watcher)->location.name))
            return true;
    return false;
}

bool console_catch(const char *operands)
{
    struct point point = {.write.watcher = {MOMENTS(THROW), .stops_at = is_caught}};
    const char *name = *operands ? operands : "java.lang.Throwable";
    if (!recorded_classes_has(name))
        return REFUSE("the run loads no class %s", name);
    snprintf(point.location.name, sizeof point.location.name, "%s", name);
    return add(point, "catchpoint", name);
}

bool console_points(const char *operands)
{
    (void)operands;
    for (const struct moment_watcher *each = points; each; each = each->next) {
        print_point((struct point *)each);
        fputc('\n', console.out);
    }
    return points || REFUSE("there are no breakpoints");
}

bool console_delete(const char *operands)
{
    uint64_t number;
    if (!console_number(operands, 0, &number))
        return false;
    bool is_found = !*operands;
    for (struct moment_watcher **link = &points; *link;) {
        struct point *point = (struct point *)*link;
        if (*operands && point->number != number) {
            link = &(*link)->next;
            continue;
        }
        *link = (*link)->next;
        expression_free(point->condition);
        free(point->text);
        free(point);
        is_found = true;
    }
    return is_found || REFUSE("there is no breakpoint %s", operands);
}

void console_forget_points(void)
{
    console_delete("");
    last_number = 0;
}

void console_report_hits(void)
{
    for (const struct moment_watcher *each = points; each; each = each->next) {
        const struct point *point = (struct point *)each;
        if (!each->has_hit)
            continue;
        print_point(point);
        if (each->kinds == MOMENTS(WRITE)) {
            fputs(": ", console.out);
            write_watch_display(&point->write);
        }
        if (point->has_failed)
            fprintf(console.out, ": the condition failed: %s", condition_problem.text);
        fputc('\n', console.out);
    }
}
