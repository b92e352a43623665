/* The simulated world's dispatch, its clocks, and the threads that wait for it. */
#include "base/bytes.h"
#include "replay/worlds/simulated/parts.h"
#include "vm/inspect/threads.h"
#include "vm/machine.h"

#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum {
    NANOS_PER_SECOND = 1000000000,
    /* Lets a loop that watches the clock end soon, and keeps two readings apart. */
    NANOS_PER_READING = 1000,
    LATEST_TIMER_NANOS = 2000000,
    PROCESS_ID = 4242,
};

/* Some 70 years: a later deadline never comes, and no sum of two overflows. */
static const int64_t LONGEST_WAIT = INT64_MAX / 4;

struct waiter {
    uint32_t thread;
    int descriptor, events;
    int64_t deadline; /* as simulated_elapsed; or -1 */
};

struct simulated_options simulated_options;
static struct buffer output;

static struct {
    int64_t wall_start, steady_start, skipped;
    uint64_t first_tick;
    VECTOR(struct waiter) waiters;
    uint8_t signal_actions[NSIG];
    bool stuck;
    char refusal[400];
} state MACHINE_STATE;

void simulated_refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(state.refusal, sizeof state.refusal, format, arguments);
    va_end(arguments);
    machine_abandon();
}

const char *simulated_refusal(void)
{
    return *state.refusal ? state.refusal : NULL;
}

bool simulated_is_stuck(void)
{
    return state.stuck;
}

void *simulated_output(struct world_call *call, size_t length)
{
    output.length = call->output.length;
    void *added = buffer_extend(&output, length);
    call->output = (struct world_bytes){output.data, output.length};
    return added;
}

void simulated_output_append(struct world_call *call, const void *bytes, size_t length)
{
    if (length)
        memcpy(simulated_output(call, length), bytes, length);
}

int64_t simulated_elapsed(void)
{
    return (int64_t)(machine_tick() - state.first_tick) + state.skipped;
}

void simulated_advance(int64_t nanos)
{
    state.skipped += nanos;
}

int64_t simulated_wall_nanos(void)
{
    return state.wall_start + simulated_elapsed();
}

void simulated_shift_clocks(int64_t wall_nanos, int64_t steady_nanos)
{
    state.wall_start += wall_nanos;
    state.steady_start += steady_nanos;
}

uint32_t simulated_choose(enum simulated_freedom freedom, uint32_t bound)
{
    return simulated_options.choose && bound > 1 ? simulated_options.choose(freedom, bound) : 0;
}

struct world_file_time simulated_file_time(void)
{
    int64_t now = simulated_wall_nanos();
    return (struct world_file_time){now / NANOS_PER_SECOND, now % NANOS_PER_SECOND};
}

SIMULATED(wall_clock)
{
    simulated_advance(NANOS_PER_READING);
    return simulated_wall_nanos();
}

SIMULATED(steady_clock)
{
    simulated_advance(NANOS_PER_READING);
    return state.steady_start + simulated_elapsed();
}

SIMULATED(boot_appended)
{
    struct world_bytes name = call->inputs[0];
    for (const struct simulated_class *extra = simulated_options.extra_classes; extra && extra->name; extra++)
        if (name.length == strlen(extra->name) && memcmp(name.data, extra->name, name.length) == 0) {
            call->output = extra->bytes;
            return 0;
        }
    struct world_bytes jar = simulated_written_content(call->inputs[1]);
    return jar.length ? simulated_class_in_jar(call, jar) : simulated_ask_host(call);
}

SIMULATED(handle_signal)
{
    if (call->arguments[0] < 1 || call->arguments[0] >= NSIG)
        return -EINVAL;
    uint8_t previous = state.signal_actions[call->arguments[0]];
    state.signal_actions[call->arguments[0]] = (uint8_t)call->arguments[1];
    return previous;
}

SIMULATED(terminals)
{
    return 0;
}

SIMULATED(process_id)
{
    return PROCESS_ID;
}

SIMULATED(host_figure)
{
    switch (call->arguments[0]) {
    case WORLD_FIGURE_START_NANOS:
        return state.wall_start;
    case WORLD_FIGURE_UPTIME_NANOS:
        return simulated_elapsed();
    case WORLD_FIGURE_PROCESS_CPU_NANOS:
        return (int64_t)machine_tick();
    default:
        return simulated_ask_host(call);
    }
}

/* The input has the directory, and then the words of the command. */
static _Noreturn void refuse_child(struct world_bytes texts)
{
    const char *start = texts.data, *end = start + texts.length;
    const char *words = start + strnlen(start, texts.length) + 1;
    char command[sizeof state.refusal / 2] = "";
    for (size_t i = 0; words + i + 1 < end && i + 1 < sizeof command; i++)
        command[i] = words[i] ? words[i] : ' ';
    simulated_refuse("a child process (%s)", command);
}

static int64_t answer(struct world_call *call)
{
#define HANDLER_CASE(name) \
    case WORLD_##name:     \
        return simulated_##name(call);
    switch (call->operation) {
        SIMULATED_OPERATIONS(HANDLER_CASE)
    case WORLD_boot_class:
    case WORLD_boot_package:
    case WORLD_platform:
    case WORLD_environment:
    case WORLD_environment_variable:
    case WORLD_error_text:
    case WORLD_time_zone:
    case WORLD_time_zone_offset:
    case WORLD_account_name:
    case WORLD_account_number:
    case WORLD_own_groups:
    case WORLD_processor_times:
    case WORLD_mounts:
    case WORLD_network_features:
    case WORLD_host_name:
    case WORLD_interface_addresses:
    case WORLD_interface_status:
        return simulated_ask_host(call);
    case WORLD_process_status:
        return -ESRCH;
    case WORLD_process_spawn:
        refuse_child(call->inputs[0]);
    default:
        simulated_refuse("the operation %s", world_operation_info[call->operation].name);
    }
#undef HANDLER_CASE
}

static void perform(struct world *world, struct world_call *call)
{
    (void)world;
    if (world_operation_info[call->operation].traits & WORLD_PROPOSED)
        return;
    call->output = (struct world_bytes){0};
    call->result = simulated_options.network ? simulated_network_answer(call) : SIMULATED_AS_ONE_HOST;
    if (call->result == SIMULATED_AS_ONE_HOST)
        call->result = answer(call);
}

static void watch(struct world *world, const struct world_watch *watch)
{
    (void)world;
    int64_t now = simulated_elapsed(), timeout = watch->timeout_nanos;
    if (timeout >= 0 && watch->absolute)
        timeout = MAX(timeout - (state.wall_start + now), 0);
    int64_t deadline = timeout < 0 || timeout > LONGEST_WAIT - now ? -1 : now + timeout;
    if (deadline >= 0)
        deadline += simulated_choose(SIMULATED_LATENESS, LATEST_TIMER_NANOS);
    vector_push(&state.waiters, (struct waiter){watch->thread, watch->descriptor, watch->events, deadline});
}

static void unwatch(struct world *world, uint32_t thread)
{
    (void)world;
    for (uint32_t i = 0; i < state.waiters.count; i++)
        if (state.waiters.items[i].thread == thread)
            state.waiters.items[i] = state.waiters.items[--state.waiters.count];
}

int64_t simulated_next_deadline(void)
{
    int64_t next = INT64_MAX;
    for (uint32_t i = 0; i < state.waiters.count; i++)
        if (state.waiters.items[i].deadline >= 0)
            next = MIN(next, state.waiters.items[i].deadline);
    return next == INT64_MAX ? -1 : MAX(next - simulated_elapsed(), 0);
}

static struct waiter *timed_waiter(uint32_t thread)
{
    for (uint32_t i = 0; i < state.waiters.count; i++)
        if (state.waiters.items[i].thread == thread && state.waiters.items[i].deadline >= 0)
            return &state.waiters.items[i];
    return NULL;
}

int64_t simulated_deadline_of(uint32_t thread)
{
    const struct waiter *waiter = timed_waiter(thread);
    return waiter ? MAX(waiter->deadline - simulated_elapsed(), 0) : -1;
}

void simulated_expire(uint32_t thread)
{
    struct waiter *waiter = timed_waiter(thread);
    if (waiter)
        waiter->deadline = simulated_elapsed();
}

static bool is_ready(const struct waiter *waiter)
{
    return waiter->descriptor >= 0 &&
           simulated_events(waiter->descriptor) & (waiter->events | POLLHUP | POLLERR | POLLNVAL);
}

static bool is_due(const struct waiter *waiter, int64_t now)
{
    return (waiter->deadline >= 0 && waiter->deadline <= now) || is_ready(waiter);
}

bool simulated_has_wakes(void)
{
    int64_t now = simulated_elapsed();
    for (uint32_t i = 0; i < state.waiters.count; i++)
        if (is_due(&state.waiters.items[i], now))
            return true;
    return false;
}

static size_t take_wakes(struct world_wake *wakes, size_t capacity)
{
    size_t count = 0;
    int64_t now = simulated_elapsed();
    for (uint32_t i = 0; i < state.waiters.count && count < capacity;) {
        struct waiter *waiter = &state.waiters.items[i];
        if (is_due(waiter, now)) {
            wakes[count++] =
                (struct world_wake){is_ready(waiter) ? WORLD_WAKE_READY : WORLD_WAKE_TIMEOUT, waiter->thread};
            *waiter = state.waiters.items[--state.waiters.count];
        } else {
            i++;
        }
    }
    return count;
}

static size_t poll_waiters(struct world *world, enum world_poll where, int64_t patience_nanos, struct world_wake *wakes,
                           size_t capacity)
{
    (void)world;
    (void)patience_nanos;
    size_t count = take_wakes(wakes, capacity);
    if (count || where != WORLD_POLL_IDLE)
        return count;
    int64_t wait = simulated_next_deadline();
    state.stuck = wait < 0;
    if (state.stuck)
        simulated_refuse("a wait that nothing can end");
    simulated_advance(wait);
    return take_wakes(wakes, capacity);
}

struct world *simulated_world(const struct simulated_options *options)
{
    static struct world world = {perform, watch, unwatch, poll_waiters, simulated_mapping_holds, NULL};
    simulated_options = *options;
    return &world;
}

void simulated_begin(int64_t wall_nanos, int64_t steady_nanos)
{
    state = (typeof(state)){.wall_start = wall_nanos, .steady_start = steady_nanos, .first_tick = machine_tick()};
    simulated_descriptors_begin(state.first_tick > 0);
    for (const struct thread *thread = thread_oldest(); thread; thread = thread->younger)
        if (thread->watched && thread->timed)
            vector_push(&state.waiters, (struct waiter){thread->id, NO_DESCRIPTOR, 0, NANOS_PER_SECOND});
}
