/* Each statement is a watcher that prints and lets the machine run on. Only a call in an expression pauses it. */
#include "debugger/tracepoints.h"

#include "base/buffer_items.h"
#include "debugger/core/location.h"
#include "debugger/core/occurrences.h"
#include "debugger/eval/display.h"
#include "debugger/eval/evaluation.h"

#include <inttypes.h>
#include <string.h>

enum { DEEPEST_INDENT = 40 };

struct statement {
    struct moment_watcher watcher;
    const char *text;
    struct location location;
    struct expression *expression; /* NULL for a trace */
    bool was_reached;
};

/* A traced call that has not ended. */
struct open_call {
    uint32_t thread, depth;
    uint64_t method;
};

static struct moment_watcher *statements;
static struct buffer open_calls;
static struct moment_watcher *waiting; /* the first statement that has yet to print where the machine is paused */

static void begin_line(uint32_t thread_id)
{
    FILE *out = display_output();
    fprintf(out, "[%" PRIu64 " ", occurrences_now.moment.tick);
    display_thread(out, ids_thread(thread_id));
    fputs("] ", out);
}

static void end_line(void)
{
    fputc('\n', display_output());
    fflush(stdout);
}

/* False, with nothing printed, if it takes a call that is not allowed. */
static bool print_expression(const struct statement *statement, bool may_call)
{
    struct problem problem;
    struct evaluation evaluation = {.thread = current_thread->id, .may_call = may_call, .problem = &problem};
    struct datum result;
    bool has_value = evaluation_run(&evaluation, statement->expression, &result);
    if (!evaluation.wanted_call) {
        FILE *out = display_output();
        const char *equals = strchr(statement->text, '=');
        begin_line(occurrences_now.moment.thread);
        fprintf(out, "%.*s: ", (int)(equals - statement->text), statement->text);
        if (has_value && result.type == DATUM_TEXT) {
            display_as_string(out, result);
        } else if (has_value) {
            fprintf(out, "%s = ", equals + 1);
            display_fully(out, result);
        } else {
            fprintf(out, "%s: %s", equals + 1, problem.text);
        }
        end_line();
    }
    evaluation_end(&evaluation);
    return !evaluation.wanted_call;
}

static void begin_trace_line(uint32_t thread, const char *arrow, struct method *method)
{
    int depth = 0;
    BUFFER_EACH (struct open_call, call, &open_calls)
        depth += call->thread == thread;
    begin_line(thread);
    fprintf(display_output(), "%*s%s %s.%s", 2 * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT), "", arrow,
            class_external_name(method->holder), method->name->text);
}

static struct open_call *innermost_call(uint32_t thread)
{
    for (size_t i = BUFFER_COUNT(&open_calls, struct open_call); i-- > 0;)
        if (BUFFER_ITEMS(&open_calls, struct open_call)[i].thread == thread)
            return &BUFFER_ITEMS(&open_calls, struct open_call)[i];
    return NULL;
}

static void close_call(struct open_call *call)
{
    open_calls.length -= sizeof *call;
    memmove(call, call + 1, (size_t)(open_calls.data + open_calls.length - (uint8_t *)call));
}

static void print_entry(const struct occurrence *arrival)
{
    FILE *out = display_output();
    struct method *method = arrival->method;
    begin_trace_line(arrival->moment.thread, "->", method);
    fputc('(', out);
    uint32_t slot = !(method->access & ACC_STATIC);
    const char *first = method->descriptor->text + 1;
    for (const char *type = first; *type != ')'; slot += descriptor_slots(*type), type = descriptor_skip(type)) {
        fputs(type == first ? "" : ", ", out);
        for (struct variable each = variables_of(method); variables_next(&each);)
            if (each.slot == slot && each.start == 0)
                fprintf(out, "%s = ", each.name);
        display_briefly(out, datum_of(*type, arrival->frame[slot]));
    }
    fputc(')', out);
    end_line();
    BUFFER_PUSH(&open_calls, struct open_call, {arrival->moment.thread, arrival->moment.depth, arrival->moment.method});
}

static void print_return(const struct occurrence *arrival)
{
    struct open_call *call = innermost_call(arrival->moment.thread);
    if (!call || call->depth != arrival->moment.depth)
        return;
    close_call(call);
    begin_trace_line(arrival->moment.thread, "<-", arrival->method);
    char type = *descriptor_return_type(arrival->method->descriptor->text);
    if (type != 'V') {
        fputs(" = ", display_output());
        display_briefly(display_output(), datum_of(type, arrival->returned));
    }
    end_line();
}

/* The calls that the exception will leave. C code that lies between may still catch it, but that is rare. */
static void print_unwinding(const struct occurrence *throwing)
{
    struct open_call *call = innermost_call(throwing->moment.thread);
    struct frame handler;
    bool is_caught = call && frames_find_handler(current_thread, throwing->object, &handler);
    for (; call && (!is_caught || call->depth > handler.depth); call = innermost_call(throwing->moment.thread)) {
        struct method *method = ids_method(call->method);
        close_call(call);
        begin_trace_line(throwing->moment.thread, "<-", method);
        fputs(" throws ", display_output());
        display_exception(display_output(), throwing->object);
        end_line();
    }
}

static bool wants_bytecode(struct moment_watcher *watcher, struct method *method, uint32_t offset)
{
    const struct statement *statement = (struct statement *)watcher;
    bool traces_return = !statement->expression && frames_is_return(method, offset);
    return location_has_bytecode(&statement->location, method, traces_return ? PROBE_ANY_OFFSET : offset);
}

static bool is_reached(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    struct statement *statement = (struct statement *)watcher;
    bool is_here = location_is_reached(&statement->location, occurrence);
    statement->was_reached |= is_here;
    return is_here || (!statement->expression && frames_is_return(occurrence->method, occurrence->moment.offset) &&
                       wants_bytecode(watcher, occurrence->method, occurrence->moment.offset));
}

static bool print_statements(struct moment_watcher *first, bool may_call)
{
    bool is_traced = false;
    for (waiting = first; waiting; waiting = waiting->next) {
        const struct statement *statement = (struct statement *)waiting;
        if (waiting->has_hit && statement->expression && !print_expression(statement, may_call))
            return false;
    }
    for (const struct moment_watcher *each = statements; each; each = each->next)
        is_traced |= each->has_hit && !((struct statement *)each)->expression;
    if (is_traced && frames_is_return(occurrences_now.method, occurrences_now.moment.offset))
        print_return(&occurrences_now);
    return true;
}

static bool on_hit(void)
{
    if (occurrences_now.moment.kind == MOMENT_THROW) {
        print_unwinding(&occurrences_now);
        return false;
    }
    for (const struct moment_watcher *each = statements; each && occurrences_now.enters; each = each->next)
        if (each->has_hit && !((struct statement *)each)->expression) {
            print_entry(&occurrences_now);
            break;
        }
    return !print_statements(statements, false);
}

static void add(struct statement content)
{
    struct statement *statement = problem_require_memory(malloc(sizeof *statement));
    *statement = content;
    statement->watcher =
        (struct moment_watcher){.kinds = MOMENTS(ARRIVAL), .wants_bytecode = wants_bytecode, .stops_at = is_reached};
    struct moment_watcher **end = &statements;
    while (*end)
        end = &(*end)->next;
    *end = &statement->watcher;
}

bool tracepoints_add_expression(const char *text, struct problem *problem)
{
    const char *equals = strchr(text, '=');
    if (!equals)
        return problem_set(problem, "--log needs Class:LINE=EXPRESSION, not \"%s\"", text);
    struct statement statement = {.text = text};
    char *place = problem_require_memory(strndup(text, (size_t)(equals - text)));
    for (size_t length = strlen(place); length && place[length - 1] == ' '; length--)
        place[length - 1] = 0;
    if (location_parse(place, &statement.location, problem))
        statement.expression = expression_parse(equals + 1, problem);
    free(place);
    if (statement.expression)
        add(statement);
    return statement.expression;
}

bool tracepoints_add_trace(const char *text, struct problem *problem)
{
    struct statement statement = {.text = text};
    if (!location_parse(text, &statement.location, problem) || statement.location.line)
        return problem_set(problem, "--trace needs Class.method or Class.*, not \"%s\"", text);
    add(statement);
    return true;
}

bool tracepoints_check(struct problem *problem)
{
    for (const struct moment_watcher *each = statements; each; each = each->next)
        if (!location_check(&((struct statement *)each)->location, problem))
            return false;
    return true;
}

enum replay_outcome tracepoints_run(struct replayer *replayer)
{
    static struct moment_watcher throws = {.kinds = MOMENTS(THROW)};
    throws.next = statements;
    occurrences_set((struct subscription){.watchers = &throws, .on_hit = on_hit});
    for (;;) {
        occurrences_resume();
        enum replay_outcome outcome = replayer_run(replayer, REPLAY_TO_THE_END);
        if (outcome != REPLAY_PAUSED)
            return outcome;
        print_statements(waiting, true);
    }
}

bool tracepoints_next_unreached(struct problem *problem)
{
    for (struct moment_watcher *each = statements; each; each = each->next) {
        struct statement *statement = (struct statement *)each;
        if (statement->was_reached)
            continue;
        statement->was_reached = true;
        if (location_check(&statement->location, problem))
            problem_set(problem, "the run never reaches %.*s", (int)strcspn(statement->text, "="), statement->text);
        return true;
    }
    return false;
}
