/* Reads requests, and applies their filters. A count applies after all the others. */
#include "debugger/jdwp/requests.h"

#include "base/buffer_items.h"
#include "base/problem.h"
#include "debugger/core/frames.h"
#include "debugger/eval/scratch_machine.h"
#include "debugger/jdwp/commands.h"
#include "debugger/jdwp/first_code.h"
#include "vm/classfile/bytecode.h"
#include "vm/inspect/library.h"

#include <string.h>

enum filter_kind {
    FILTER_COUNT = 1,
    FILTER_THREAD = 3,
    FILTER_CLASS,
    FILTER_CLASS_MATCH,
    FILTER_CLASS_EXCLUDE,
    FILTER_LOCATION,
    FILTER_EXCEPTION,
    FILTER_FIELD,
    FILTER_STEP,
    FILTER_INSTANCE,
    FILTER_SOURCE_NAME,
    FILTER_PLATFORM_THREADS,
};

struct filter {
    enum filter_kind kind;
    uint64_t id; /* as ids.h has them */
    uint32_t offset;
    bool caught, uncaught;
    char *pattern; /* for a method or a field: the name of its class, if only an evaluation has loaded that */
};

static struct event_request *requests;
static bool has_changed;

#define EACH_FILTER(request) BUFFER_EACH (struct filter, filter, &(request)->filters)

struct event_request *requests_first(void)
{
    return requests;
}

bool requests_have_changed(void)
{
    return has_changed;
}

bool requests_have_step(uint32_t thread)
{
    for (const struct event_request *each = requests; each; each = each->next)
        if (each->step_thread == thread && !each->has_expired)
            return true;
    return false;
}

/* A pattern may have a star at one end. */
static bool matches(const char *pattern, const char *name)
{
    size_t length = strlen(pattern), name_length = strlen(name);
    if (pattern[0] == '*')
        return name_length >= length - 1 && strcmp(name + name_length - (length - 1), pattern + 1) == 0;
    return length && pattern[length - 1] == '*' ? strncmp(name, pattern, length - 1) == 0 : strcmp(name, pattern) == 0;
}

bool request_admits_name(const struct event_request *request, const char *name)
{
    EACH_FILTER(request)
    if ((filter->kind == FILTER_CLASS_MATCH || filter->kind == FILTER_CLASS_EXCLUDE) &&
        matches(filter->pattern, name) != (filter->kind == FILTER_CLASS_MATCH))
        return false;
    return true;
}

static bool has_supertype(const struct class *class, uint64_t id)
{
    for (uint32_t i = 0; i < class->all_interfaces.count; i++)
        if (ids_class_id(class->all_interfaces.items[i]) == id)
            return true;
    while (class && ids_class_id(class) != id)
        class = class->super;
    return class;
}

bool request_admits_class(const struct event_request *request, struct class *class)
{
    const struct symbol *source = class->file ? class->file->source_file : NULL;
    EACH_FILTER(request)
    if ((filter->kind == FILTER_CLASS && !has_supertype(class, filter->id)) ||
        (filter->kind == FILTER_SOURCE_NAME && !(source && matches(filter->pattern, source->text))))
        return false;
    return request_admits_name(request, class_external_name(class));
}

static bool admits_class(const struct source_step *step, struct class *class)
{
    return request_admits_class((const struct event_request *)step, class);
}

/* A debugger may set its breakpoint once, when an evaluation loads the class. It is meant for the run's class too. */
static void choose_member(struct filter *filter, uint64_t id, const struct class *holder)
{
    filter->id = id;
    if (scratch_machine_generation_of(ids_class_id(holder)))
        filter->pattern = problem_require_memory(strdup(holder->name->text));
}

static bool is_member(const struct filter *filter, uint64_t id, const struct class *holder)
{
    return filter->pattern ? (uint16_t)filter->id == (uint16_t)id && strcmp(filter->pattern, holder->name->text) == 0
                           : filter->id == id;
}

static bool wants_bytecode(struct moment_watcher *watcher, struct method *method, uint32_t offset)
{
    const struct event_request *request = (struct event_request *)watcher;
    bool is_any = offset == PROBE_ANY_OFFSET;
    if (!method->info || (!is_any && request->kind == EVENT_METHOD_ENTRY && offset != 0) ||
        (!is_any && request->kind >= EVENT_METHOD_EXIT && !frames_is_return(method, offset)))
        return false;
    EACH_FILTER(request)
    if (filter->kind == FILTER_LOCATION && (!is_member(filter, ids_method_id(method), method->holder) ||
                                            (!is_any && !first_code_is_at(method, offset, filter->offset))))
        return false;
    return admits_class(&request->step, method->holder);
}

static bool wants_field(struct moment_watcher *watcher, const struct field *field)
{
    EACH_FILTER((struct event_request *)watcher)
    if (filter->kind == FILTER_FIELD && (!field || !is_member(filter, ids_field_id(field), field->holder)))
        return false;
    return field;
}

static bool passes(const struct filter *filter, const struct occurrence *occurrence)
{
    enum moment_kind kind = occurrence->moment.kind;
    struct frame frame;
    switch (filter->kind) {
    case FILTER_THREAD:
        return filter->id == ids_object_id(kind == MOMENT_THREAD_START ? occurrence->object : current_thread->object);
    case FILTER_LOCATION:
        return occurrence->method && is_member(filter, occurrence->moment.method, occurrence->method->holder) &&
               first_code_is_at(occurrence->method, occurrence->moment.offset, filter->offset);
    case FILTER_EXCEPTION:
        return kind == MOMENT_THROW && (!filter->id || has_supertype(class_of(occurrence->object), filter->id)) &&
               (frames_find_handler(current_thread, occurrence->object, &frame) ? filter->caught : filter->uncaught);
    case FILTER_PLATFORM_THREADS:
        return !java_thread_is_virtual(occurrence->object);
    case FILTER_INSTANCE:
        if (occurrence->access.field)
            return filter->id == ids_object_id(occurrence->access.holder);
        return frames_find(current_thread, 0, &frame) && filter->id == ids_object_id(frame_receiver(&frame));
    default:
        return true;
    }
}

static bool stops_at(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    const struct event_request *request = (struct event_request *)watcher;
    enum moment_kind kind = occurrence->moment.kind;
    if (kind == MOMENT_ARRIVAL && (!wants_bytecode(watcher, occurrence->method, occurrence->moment.offset) ||
                                   (request->kind == EVENT_METHOD_ENTRY && !occurrence->enters)))
        return false;
    if ((kind == MOMENT_READ || kind == MOMENT_WRITE) && !wants_field(watcher, occurrence->access.field))
        return false;
    bool is_of_thread = kind == MOMENT_THREAD_START || kind == MOMENT_THREAD_END;
    if (is_of_thread || kind == MOMENT_PREPARATION ? !occurrence->object : !occurrence->method)
        return false;
    if (!is_of_thread && (!current_thread->object ||
                          !admits_class(&request->step, kind == MOMENT_PREPARATION ? mirror_class(occurrence->object)
                                                                                   : occurrence->method->holder)))
        return false;
    EACH_FILTER(request)
    if (!passes(filter, occurrence))
        return false;
    return true;
}

/* False for a kind that there is none of. */
static bool find_moments(enum event_kind kind, unsigned *moments)
{
    static const struct {
        enum event_kind kind;
        unsigned moments;
    } table[] = {{EVENT_STEP, MOMENTS(ARRIVAL)},
                 {EVENT_BREAKPOINT, MOMENTS(ARRIVAL)},
                 {EVENT_EXCEPTION, MOMENTS(THROW)},
                 {EVENT_THREAD_START, MOMENTS(THREAD_START)},
                 {EVENT_THREAD_DEATH, MOMENTS(THREAD_END)},
                 {EVENT_CLASS_PREPARE, MOMENTS(PREPARATION)},
                 {EVENT_CLASS_UNLOAD, 0},
                 {EVENT_FIELD_ACCESS, MOMENTS(READ)},
                 {EVENT_FIELD_MODIFICATION, MOMENTS(WRITE)},
                 {EVENT_METHOD_ENTRY, MOMENTS(ARRIVAL)},
                 {EVENT_METHOD_EXIT, MOMENTS(ARRIVAL)},
                 {EVENT_METHOD_EXIT_WITH_VALUE, MOMENTS(ARRIVAL)},
                 {EVENT_VM_START, 0},
                 {EVENT_VM_DEATH, 0}};
    for (size_t i = 0; i < COUNT_OF(table); i++)
        if (table[i].kind == kind) {
            *moments = table[i].moments;
            return true;
        }
    return false;
}

static void take_location(struct exchange *exchange, struct filter *filter)
{
    wire_take(exchange, 1);
    take_class(exchange);
    const struct method *method = take_method(exchange);
    uint64_t wanted = wire_take(exchange, 8);
    if (!method)
        return;
    const struct method_info *info = method->info;
    while (filter->offset < wanted && filter->offset < info->code_length)
        filter->offset += bytecode_length(info->code, info->code_length, filter->offset);
    if (filter->offset != wanted || wanted >= info->code_length)
        wire_fail(exchange, JDWP_INVALID_LOCATION);
    choose_member(filter, ids_method_id(method), method->holder);
}

static void take_step(struct exchange *exchange, struct event_request *request)
{
    const struct thread *thread = take_thread(exchange);
    uint64_t size = wire_take(exchange, 4), depth = wire_take(exchange, 4);
    if (!thread || !thread->id || size > 1 || depth > STEP_OUT || request->kind != EVENT_STEP) {
        wire_fail(exchange, JDWP_ILLEGAL_ARGUMENT);
        return;
    }
    request->step_thread = ids_object_id(thread->object);
    request->step.thread = thread->id;
    request->step.skips_initialisers = true;
    request->step.by_bytecode = size == 0;
    request->step.depth = (enum step_depth)depth;
}

static void take_filter(struct exchange *exchange, struct event_request *request)
{
    struct filter filter = {.kind = (enum filter_kind)wire_take(exchange, 1)};
    switch (filter.kind) {
    case FILTER_COUNT:
        request->countdown = (uint32_t)wire_take(exchange, 4);
        if (request->countdown - 1 >= INT32_MAX)
            wire_fail(exchange, JDWP_INVALID_COUNT);
        return;
    case FILTER_STEP:
        take_step(exchange, request);
        return;
    case FILTER_THREAD:
    case FILTER_CLASS:
    case FILTER_INSTANCE:
        filter.id = wire_take(exchange, 8);
        break;
    case FILTER_CLASS_MATCH:
    case FILTER_CLASS_EXCLUDE:
    case FILTER_SOURCE_NAME:
        filter.pattern = wire_take_string(exchange);
        break;
    case FILTER_PLATFORM_THREADS:
        if (request->kind != EVENT_THREAD_START && request->kind != EVENT_THREAD_DEATH)
            wire_fail(exchange, JDWP_ILLEGAL_ARGUMENT);
        request->wants_no_virtual = true;
        break;
    case FILTER_LOCATION:
        take_location(exchange, &filter);
        break;
    case FILTER_EXCEPTION:
        filter.id = wire_take(exchange, 8);
        filter.caught = wire_take(exchange, 1);
        filter.uncaught = wire_take(exchange, 1);
        break;
    case FILTER_FIELD:
        take_class(exchange);
        const struct field *field = take_field(exchange);
        if (field)
            choose_member(&filter, ids_field_id(field), field->holder);
        break;
    default:
        wire_fail(exchange, JDWP_ILLEGAL_ARGUMENT);
    }
    BUFFER_PUSH(&request->filters, struct filter, filter);
}

static void free_request(struct event_request *request)
{
    EACH_FILTER(request)
    free(filter->pattern);
    buffer_free(&request->filters);
    step_free(&request->step);
    free(request);
}

static bool has_filter(const struct event_request *request, enum filter_kind kind)
{
    EACH_FILTER(request)
    if (filter->kind == kind)
        return true;
    return false;
}

JDWP(request_set)
{
    static uint32_t last_id;
    struct event_request *request = problem_require_memory(calloc(1, sizeof *request));
    request->kind = (enum event_kind)wire_take(exchange, 1);
    request->policy = (enum suspend_policy)wire_take(exchange, 1);
    request->step =
        (struct source_step){.watcher = {0, wants_bytecode, wants_field, .stops_at = stops_at}, .admits = admits_class};
    if (!find_moments(request->kind, &request->step.watcher.kinds))
        wire_fail(exchange, JDWP_INVALID_EVENT_TYPE);
    for (uint32_t count = wire_take_count(exchange); count > 0 && !exchange->error; count--)
        take_filter(exchange, request);
    if (request->policy > SUSPEND_ALL || (request->kind == EVENT_STEP && !request->step_thread) ||
        (request->kind == EVENT_BREAKPOINT && !has_filter(request, FILTER_LOCATION)))
        wire_fail(exchange, JDWP_ILLEGAL_ARGUMENT);
    if (exchange->error) {
        free_request(request);
        return;
    }
    /* The events of one moment are sent in the order of this list: entry, step, breakpoint, exit; the newest first. */
    struct event_request **link = &requests;
    while (*link && request->kind != EVENT_METHOD_ENTRY &&
           ((*link)->kind < request->kind || (*link)->kind == EVENT_METHOD_ENTRY))
        link = &(*link)->next;
    request->id = ++last_id;
    request->next = *link;
    *link = request;
    has_changed = true;
    wire_put(OUT, 4, request->id);
}

/* `id` is 0 for all of the kind. */
static void clear(enum event_kind kind, uint32_t id)
{
    for (struct event_request **link = &requests; *link;) {
        struct event_request *request = *link;
        if (request->kind != kind || (id && request->id != id)) {
            link = &request->next;
            continue;
        }
        *link = request->next;
        free_request(request);
        has_changed = true;
    }
}

JDWP(request_clear)
{
    enum event_kind kind = (enum event_kind)wire_take(exchange, 1);
    uint32_t id = (uint32_t)wire_take(exchange, 4);
    if (id)
        clear(kind, id);
}

JDWP(request_clear_breakpoints)
{
    (void)exchange;
    clear(EVENT_BREAKPOINT, 0);
}

struct moment_watcher *requests_watchers(bool is_backward)
{
    enum { FORWARD_ONLY = MOMENTS(THREAD_START) | MOMENTS(THREAD_END) | MOMENTS(PREPARATION) };
    struct moment_watcher *first = NULL, **end = &first;
    for (struct event_request *each = requests; each; each = each->next) {
        struct moment_watcher *watcher = &each->step.watcher;
        watcher->has_hit = false;
        if (each->has_expired || (is_backward && watcher->kinds & FORWARD_ONLY))
            continue;
        if (each->kind == EVENT_STEP && (!each->is_step_begun || each->step.is_backward != is_backward)) {
            each->step.is_backward = is_backward;
            each->is_step_begun = true;
            step_begin(&each->step);
        }
        *end = watcher;
        end = &watcher->next;
    }
    *end = NULL;
    has_changed = false;
    return first;
}

bool request_count_hit(struct event_request *request)
{
    if (request->has_expired)
        return false;
    request->is_step_begun = false;
    request->has_expired = request->countdown == 1;
    has_changed |= request->has_expired || request->kind == EVENT_STEP;
    return !request->countdown || --request->countdown == 0;
}
