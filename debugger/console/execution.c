/* The commands that run, step and jump. */
#include "debugger/console/commands.h"
#include "debugger/core/stepping.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOW (occurrences_now.moment)

enum { MAIN_THREAD = 1 };

static bool report(enum travel_outcome outcome, bool is_backward)
{
    if (outcome == TRAVEL_STOPPED)
        console_report_hits();
    if (outcome == TRAVEL_INTERRUPTED)
        fputs("interrupted\n", console.out);
    if (outcome == TRAVEL_EXHAUSTED && is_backward) {
        fputs(console.source->first_tick ? "the recording begins here\n" : "the program starts here\n", console.out);
        travel_to_start();
    }
    console_arrive();
    return true;
}

static enum travel_outcome move(struct moment_watcher *watchers, bool is_backward)
{
    return is_backward ? travel_backward(watchers, travel_launch_tick())
                       : travel_forward((struct subscription){.watchers = watchers, .prints = true});
}

bool console_continue(const char *operands)
{
    (void)operands;
    console.before_move = NOW;
    return report(move(console_watchers(), false), false);
}

bool console_reverse_continue(const char *operands)
{
    (void)operands;
    console.before_move = NOW;
    return report(move(console_watchers(), true), true);
}

static bool admits_library(const struct source_step *step, struct class *class)
{
    (void)step;
    return !class->is_hidden;
}

static bool is_stepping_thread(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    (void)watcher;
    return occurrence->moment.thread == console.thread;
}

/* Steps stay out of the JDK, unless a breakpoint has led there. */
static bool step_once(enum step_depth depth, bool is_backward, enum travel_outcome *outcome, bool *is_by_step)
{
    struct frame frame = {0};
    console_find_frame(&frame);
    bool is_in_library = NOW.kind == MOMENT_ARRIVAL && frame.method && frames_is_library(frame.method->holder);
    struct moment_watcher ending = {is_backward ? 0 : MOMENTS(THREAD_END), .stops_at = is_stepping_thread,
                                    .next = console_watchers()};
    struct source_step step = {.watcher.next = &ending,
                               .thread = console.thread,
                               .depth = NOW.kind == MOMENT_END ? STEP_INTO : depth,
                               .is_backward = is_backward,
                               .admits = is_in_library ? admits_library : step_admits_own};
    bool can_step = step_begin(&step);
    if (can_step)
        *outcome = move(&step.watcher, is_backward);
    *is_by_step = step.watcher.has_hit;
    for (const struct moment_watcher *each = ending.next; each; each = each->next)
        *is_by_step &= !each->has_hit;
    if (ending.has_hit)
        fputs("the thread ends\n", console.out);
    step_free(&step);
    return can_step;
}

static bool step(const char *operands, enum step_depth depth, bool is_backward)
{
    uint64_t count;
    if (!console_number(operands, 1, &count))
        return false;
    console.before_move = NOW;
    enum travel_outcome outcome = TRAVEL_STOPPED;
    /* After the end, the last that happened to the program is in its main thread. */
    if (NOW.kind == MOMENT_END)
        console.thread = MAIN_THREAD;
    bool is_by_step = true;
    for (uint64_t i = 0; i < count && is_by_step && outcome == TRAVEL_STOPPED; i++) {
        struct moment origin = NOW;
        if (!step_once(depth, is_backward, &outcome, &is_by_step) && i == 0)
            return REFUSE("this is the outermost frame of the program's own");
        /* The program's start is no step of another thread, and far from where the user is looking. */
        if (outcome == TRAVEL_EXHAUSTED && is_backward && console.thread != MAIN_THREAD) {
            travel_to(origin);
            fputs("the thread runs no line before this\n", console.out);
            return console_when("");
        }
        console.frame_index = 0;
    }
    return report(outcome, is_backward);
}

#define STEP_COMMAND(name, depth)                     \
    bool console_##name(const char *operands)         \
    {                                                 \
        return step(operands, depth, false);          \
    }                                                 \
    bool console_reverse_##name(const char *operands) \
    {                                                 \
        return step(operands, depth, true);           \
    }

STEP_COMMAND(step, STEP_INTO)
STEP_COMMAND(next, STEP_OVER)
STEP_COMMAND(finish, STEP_OUT)

bool console_go_to(const struct instant *instant)
{
    if (instant->kind == INSTANT_TICK && instant->tick <= travel_launch_tick())
        travel_to_start();
    else if (!travel_to_instant(instant))
        return REFUSE("the run has no such throw of %s", instant->class_name);
    return true;
}

bool console_goto(const char *operands)
{
    struct instant instant = {.kind = INSTANT_TICK};
    if (strcmp(operands, "start") != 0 &&
        !instant_resolve(operands, replayer_recording(console.replayer), console.source, &instant, &console.problem))
        return false;
    struct moment origin = NOW;
    if (!console_go_to(&instant)) {
        travel_to(origin);
        return false;
    }
    console.before_move = origin;
    console_arrive();
    return true;
}

bool console_undo(const char *operands)
{
    (void)operands;
    struct moment origin = NOW;
    travel_to(console.before_move);
    console.before_move = origin;
    console_arrive();
    return true;
}

/* A line may be printed in pieces. It is found at the piece that completes the text, or that begins the Nth line. */
struct line_search {
    struct moment_watcher watcher;
    const char *text; /* or NULL */
    uint64_t number, lines_ended;
    struct buffer open_lines[2];
};

static bool has_line(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    struct line_search *search = (struct line_search *)watcher;
    struct buffer *line = &search->open_lines[occurrence->descriptor == STDERR_FILENO];
    const char *bytes = occurrence->output.data;
    if (!search->text) {
        for (size_t i = 0; occurrence->descriptor == STDOUT_FILENO && i < occurrence->output.length; i++) {
            if (search->lines_ended + 1 == search->number)
                return true;
            search->lines_ended += bytes[i] == '\n';
        }
        return false;
    }
    size_t length = strlen(search->text);
    buffer_append(line, bytes, occurrence->output.length);
    if (memmem(line->data, line->length, search->text, length))
        return true;
    if (line->length > length) {
        memmove(line->data, line->data + line->length - length, length);
        line->length = length;
    }
    return false;
}

bool console_printed(const char *operands)
{
    struct line_search search = {.watcher = {MOMENTS(OUTPUT), .stops_at = has_line}};
    size_t length = strlen(operands);
    bool is_quoted = length > 2 && operands[0] == '"' && operands[length - 1] == '"';
    char *text = problem_require_memory(strndup(operands + is_quoted, length - 2 * (size_t)is_quoted));
    search.text = console_number(operands, 0, &search.number) ? NULL : text;
    struct moment origin = NOW;
    travel_to_tick(travel_launch_tick());
    enum travel_outcome outcome = travel_forward((struct subscription){.watchers = &search.watcher});
    free(text);
    buffer_free(&search.open_lines[0]);
    buffer_free(&search.open_lines[1]);
    if (outcome != TRAVEL_STOPPED) {
        travel_to(origin);
        return REFUSE(outcome == TRAVEL_INTERRUPTED ? "interrupted" : "the run prints no such line");
    }
    console.before_move = origin;
    console_arrive();
    return true;
}
