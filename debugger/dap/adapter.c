/* Answers requests, and moves through the run between them. A move that a request interrupts goes on after the answer.
 *
 * The end of the recording is a stop like any other, so that the user can go back from it. */
#include "debugger/dap/adapter.h"

#include "base/printable.h"
#include "debugger/core/frames.h"
#include "debugger/core/ids.h"
#include "debugger/core/occurrences.h"
#include "debugger/core/stepping.h"
#include "debugger/core/travel.h"
#include "debugger/dap/requests.h"
#include "vm/inspect/threads.h"
#include "vm/machine.h"

#include <string.h>
#include <unistd.h>

enum { MAIN_THREAD = 1 };

struct dap_session dap;

static struct {
    const struct instant *at;
    bool is_moving, is_backward, is_stepping, has_left;
    struct source_step step;
    struct moment_watcher ending; /* of the thread that steps */
    struct moment origin;
    const char *event, *reason; /* to send after the response */
} adapter;

static void pass_output(int descriptor, const char *bytes, size_t length)
{
    dap_send_event("output", json_pack("{ss so}", "category", descriptor == STDERR_FILENO ? "stderr" : "stdout",
                                       "output", printable_json_bytes(bytes, length)));
}

/* `description` may be NULL. */
static void stop(const char *reason, const char *description)
{
    if (adapter.is_stepping)
        step_free(&adapter.step);
    adapter.is_moving = adapter.is_stepping = false;
    dap_forget_references();
    const struct thread *thread = thread_by_id(machine_thread()) ?: thread_oldest();
    json_t *body = json_pack("{ss ss* si sb}", "reason", reason ?: "step", "description", description, "threadId",
                             thread ? (int)thread->id : MAIN_THREAD, "allThreadsStopped", true);
    if (!reason)
        dap_describe_hit(body);
    dap_send_event("stopped", body);
}

static void move(void)
{
    adapter.ending.next = dap_watchers();
    struct moment_watcher *watchers = adapter.is_stepping ? &adapter.step.watcher : dap_watchers();
    enum travel_outcome outcome = adapter.is_backward
                                      ? travel_backward(watchers, travel_launch_tick())
                                      : travel_forward((struct subscription){.watchers = watchers, .prints = true});
    if (outcome == TRAVEL_STOPPED) {
        stop(NULL, NULL);
    } else if (outcome == TRAVEL_EXHAUSTED && !adapter.is_backward) {
        stop("pause", "The recording ends here");
    } else if (outcome == TRAVEL_EXHAUSTED && adapter.is_stepping && adapter.step.thread != MAIN_THREAD) {
        travel_to(adapter.origin);
        stop("step", "The thread runs no line before this");
    } else if (outcome == TRAVEL_EXHAUSTED) {
        travel_to_start();
        stop("entry", "The recording begins here");
    }
}

static json_t *begin_moving(bool is_backward)
{
    if (adapter.is_stepping)
        step_free(&adapter.step);
    adapter.is_moving = true;
    adapter.is_stepping = false;
    adapter.is_backward = is_backward;
    adapter.origin = occurrences_now.moment;
    return json_pack("{sb}", "allThreadsContinued", true);
}

static bool is_stepping_thread(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    (void)watcher;
    return occurrence->moment.thread == adapter.step.thread;
}

static json_t *begin_step(const json_t *arguments, enum step_depth depth, bool is_backward)
{
    json_t *body = begin_moving(is_backward);
    bool has_ended = occurrences_now.moment.kind == MOMENT_END;
    adapter.ending = (struct moment_watcher){is_backward ? 0 : MOMENTS(THREAD_END), .stops_at = is_stepping_thread};
    adapter.step =
        (struct source_step){.watcher.next = &adapter.ending,
                             .thread = has_ended ? MAIN_THREAD : (uint32_t)dap_integer(arguments, "threadId"),
                             .depth = has_ended ? STEP_INTO : depth,
                             .is_backward = is_backward,
                             .admits = step_admits_own};
    /* With no frame to step out to, it continues. */
    adapter.is_stepping = step_begin(&adapter.step);
    if (!adapter.is_stepping)
        step_free(&adapter.step);
    return body;
}

DAP(initialize)
{
    dap.first_line = !json_is_false(json_object_get(arguments, "linesStartAt1"));
    adapter.event = "initialized";
    return json_pack("{sb sb sb sb sb sb s[{ss ss sb} {ss ss}]}", "supportsConfigurationDoneRequest", true,
                     "supportsStepBack", true, "supportsConditionalBreakpoints", true, "supportsFunctionBreakpoints",
                     true, "supportsDataBreakpoints", true, "supportsEvaluateForHovers", true,
                     "exceptionBreakpointFilters", "filter", "uncaught", "label", "Uncaught exceptions", "default",
                     true, "filter", "thrown", "label", "All exceptions");
}

DAP(launch)
{
    return json_object();
}

DAP(attach)
{
    return json_object();
}

DAP(configurationDone)
{
    if (!adapter.at || (adapter.at->kind == INSTANT_TICK && adapter.at->tick <= travel_launch_tick()) ||
        !travel_to_instant(adapter.at))
        travel_to_start();
    adapter.reason = occurrences_now.moment.kind == MOMENT_THROW ? "exception" : "entry";
    return json_object();
}

DAP(disconnect)
{
    adapter.has_left = true;
    return json_object();
}

DAP(continue)
{
    return begin_moving(false);
}

DAP(reverseContinue)
{
    return begin_moving(true);
}

DAP(next)
{
    return begin_step(arguments, STEP_OVER, false);
}

DAP(stepIn)
{
    return begin_step(arguments, STEP_INTO, false);
}

DAP(stepOut)
{
    return begin_step(arguments, STEP_OUT, false);
}

DAP(stepBack)
{
    return begin_step(arguments, STEP_OVER, true);
}

DAP(pause)
{
    adapter.reason = adapter.is_moving ? "pause" : NULL;
    return json_object();
}

static void answer(const json_t *request)
{
#define DAP_ROW(name) {#name, dap_##name},
    static const struct {
        const char *name;
        json_t *(*run)(const json_t *arguments, struct problem *problem);
    } requests[] = {DAP_REQUESTS(DAP_ROW)};
    const char *command = dap_text(request, "command");
    struct problem problem;
    json_t *body = NULL;
    problem_set(&problem, "reprise does not support \"%.100s\"; a recorded run cannot be changed", command);
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++)
        if (strcmp(command, requests[i].name) == 0)
            body = requests[i].run(json_object_get(request, "arguments"), &problem);
    dap_send(json_pack("{ss sI ss sb so* so*}", "type", "response", "request_seq", dap_integer(request, "seq"),
                       "command", command, "success", body != NULL, "body", body, "message",
                       body ? NULL : printable_json(problem.text)));
    if (adapter.event)
        dap_send_event(adapter.event, json_object());
    if (adapter.reason)
        stop(adapter.reason, NULL);
    adapter.event = adapter.reason = NULL;
}

void dap_serve(json_t *sources, const json_t *folders, const struct instant *at)
{
    dap = (struct dap_session){sources, folders, .first_line = 1};
    adapter.at = at;
    occurrences_output_sink = pass_output;
    while (!adapter.has_left) {
        if (adapter.is_moving && !dap_has_request()) {
            move();
            continue;
        }
        json_t *request = dap_receive();
        if (!request)
            return;
        answer(request);
        json_decref(request);
    }
}
