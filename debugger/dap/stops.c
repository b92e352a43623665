/* Breakpoints of all kinds. Each request replaces a whole set: those of one source file, or all of its kind. */
#include "base/printable.h"
#include "debugger/core/frames.h"
#include "debugger/core/ids.h"
#include "debugger/core/location.h"
#include "debugger/core/occurrences.h"
#include "debugger/dap/requests.h"
#include "debugger/eval/evaluation.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/threads.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct dap_stop {
    struct moment_watcher watcher;
    json_int_t number;
    char *set; /* a source's path, or the reason for the stop */
    const char *reason;
    struct location location;
    struct expression *condition;
    uint32_t holder, shape;
    uint64_t offset;
};

static struct moment_watcher *stops;
static json_int_t last_number;

struct moment_watcher *dap_watchers(void)
{
    return stops;
}

static void remove_set(const char *set)
{
    for (struct moment_watcher **link = &stops; *link;) {
        struct dap_stop *stop = (struct dap_stop *)*link;
        if (strcmp(stop->set, set) != 0) {
            link = &stop->watcher.next;
            continue;
        }
        *link = stop->watcher.next;
        if (stop->condition)
            expression_free(stop->condition);
        free(stop->set);
        free(stop);
    }
}

static json_t *add(struct dap_stop content, const char *set)
{
    struct dap_stop *stop = problem_require_memory(malloc(sizeof *stop));
    *stop = content;
    stop->number = ++last_number;
    stop->set = problem_require_memory(strdup(set));
    stop->watcher.next = stops;
    stops = &stop->watcher;
    return json_pack("{sI sb}", "id", stop->number, "verified", true);
}

static json_t *refusal(const char *reason)
{
    return json_pack("{sb so}", "verified", false, "message", printable_json(reason));
}

static bool wants_bytecode(struct moment_watcher *watcher, struct method *method, uint32_t offset)
{
    return location_has_bytecode(&((struct dap_stop *)watcher)->location, method, offset);
}

/* A condition that cannot be evaluated stops, so that the user learns of it. */
static bool is_reached(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    struct dap_stop *stop = (struct dap_stop *)watcher;
    struct problem problem;
    return location_is_reached(&stop->location, occurrence) &&
           (!stop->condition || evaluation_of_condition(stop->condition, &problem) != CONDITION_FALSE);
}

static json_t *add_place(const char *place, const json_t *wanted, const char *set, const char *reason)
{
    struct dap_stop stop = {{MOMENTS(ARRIVAL), .wants_bytecode = wants_bytecode, .stops_at = is_reached},
                            .reason = reason};
    const char *condition = dap_text(wanted, "condition");
    struct problem problem;
    if (!location_parse(place, &stop.location, &problem) || !location_check(&stop.location, &problem) ||
        (*condition && !(stop.condition = expression_parse(condition, &problem))))
        return refusal(problem.text);
    if (!stop.condition || !expression_has_call(stop.condition))
        return add(stop, set);
    expression_free(stop.condition);
    return refusal("a condition cannot call a method");
}

DAP(setBreakpoints)
{
    const char *path = dap_text(json_object_get(arguments, "source"), "path"), *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    json_t *results = json_array(), *wanted, *all = json_object_get(arguments, "breakpoints");
    size_t index;
    remove_set(path);
    if (!json_object_get(dap.sources, name))
        json_object_set_new(dap.sources, name, json_pack("[s]", path));
    json_array_foreach(all, index, wanted)
    {
        char place[LOCATION_NAME_BYTES + 32];
        snprintf(place, sizeof place, "%.*s:%lld", LOCATION_NAME_BYTES, name,
                 dap_integer(wanted, "line") + 1 - dap.first_line);
        json_t *result = add_place(place, wanted, path, "breakpoint");
        json_object_set(result, "line", json_object_get(wanted, "line"));
        json_array_append_new(results, result);
    }
    return json_pack("{so}", "breakpoints", results);
}

DAP(setFunctionBreakpoints)
{
    static const char reason[] = "function breakpoint";
    json_t *results = json_array(), *wanted, *all = json_object_get(arguments, "breakpoints");
    size_t index;
    remove_set(reason);
    json_array_foreach(all, index, wanted)
    {
        json_array_append_new(results, add_place(dap_text(wanted, "name"), wanted, reason, reason));
    }
    return json_pack("{so}", "breakpoints", results);
}

static bool is_uncaught(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    (void)watcher;
    struct frame handler;
    return !frames_find_handler(current_thread, occurrence->object, &handler);
}

DAP(setExceptionBreakpoints)
{
    static const char reason[] = "exception";
    json_t *results = json_array(), *filter, *all = json_object_get(arguments, "filters");
    size_t index;
    remove_set(reason);
    json_array_foreach(all, index, filter)
    {
        bool is_any = strcmp(json_string_value(filter) ?: "", "thrown") == 0;
        json_array_append_new(
            results,
            add((struct dap_stop){{.kinds = MOMENTS(THROW), .stops_at = is_any ? NULL : is_uncaught}, .reason = reason},
                reason));
    }
    return json_pack("{so}", "breakpoints", results);
}

/* Unsafe and copies name no field, so an object's writes are told by their addresses. */
static bool is_written(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    const struct dap_stop *stop = (struct dap_stop *)watcher;
    const struct access *access = &occurrence->access;
    return ids_is(access->holder, stop->holder, stop->shape) && stop->offset - access->offset < access->bytes;
}

static bool wants_field(struct moment_watcher *watcher, const struct field *field)
{
    const struct dap_stop *stop = (struct dap_stop *)watcher;
    return field ? strcmp(field->name->text, stop->location.name) == 0 : !*stop->location.name;
}

/* An id has that of the holder, its shape, the offset in it, and the field's name unless it is an element. */
DAP(setDataBreakpoints)
{
    static const char reason[] = "data breakpoint";
    json_t *results = json_array(), *wanted, *all = json_object_get(arguments, "breakpoints");
    size_t index;
    remove_set(reason);
    json_array_foreach(all, index, wanted)
    {
        struct dap_stop stop = {{MOMENTS(WRITE), .wants_field = wants_field, .stops_at = is_written}, .reason = reason};
        char *rest;
        stop.holder = (uint32_t)strtoul(dap_text(wanted, "dataId"), &rest, 10);
        stop.shape = *rest == '/' ? (uint32_t)strtoul(rest + 1, &rest, 10) : 0;
        stop.offset = *rest == ':' ? strtoull(rest + 1, &rest, 10) : 0;
        snprintf(stop.location.name, sizeof stop.location.name, "%s", rest + (*rest != '\0'));
        json_array_append_new(results,
                              *rest == ':' ? add(stop, reason) : refusal("this is no id of dataBreakpointInfo"));
    }
    return json_pack("{so}", "breakpoints", results);
}

void dap_describe_hit(json_t *body)
{
    json_t *numbers = json_array();
    for (struct moment_watcher *each = stops; each; each = each->next)
        if (each->has_hit) {
            json_object_set_new(body, "reason", json_string(((struct dap_stop *)each)->reason));
            json_array_append_new(numbers, json_integer(((struct dap_stop *)each)->number));
        }
    if (occurrences_now.moment.kind == MOMENT_THROW)
        json_object_set_new(body, "text", printable_json(class_external_name(class_of(occurrences_now.object))));
    json_object_set_new(body, "hitBreakpointIds", numbers);
}
