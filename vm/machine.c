/* Creating, running and leaving the machine. */
#include "vm/machine.h"

#include "vm/arena/failure.h"
#include "vm/bindings.h"
#include "vm/compiler/compiler.h"
#include "vm/gc/flags.h"
#include "vm/gc/heap.h"
#include "vm/interp/clock.h"
#include "vm/interp/interpreter.h"
#include "vm/launch/boot.h"
#include "vm/launch/options.h"
#include "vm/offheap/offheap.h"
#include "vm/portable/checkpoint.h"
#include "vm/threads/context.h"
#include "vm/threads/scheduling.h"
#include "vm/tiers.h"

#include <stdio.h>

enum { MESSAGE_BYTES = 2048 };

struct host_bindings host_bindings;
struct tier_settings tier_settings = {.compile_after = TIER_DEFAULT, .optimise_after = TIER_DEFAULT};

static struct {
    enum machine_outcome outcome;
    int exit_status;
    char message[MESSAGE_BYTES]; /* not in an arena, since it may have to say that one is full */
} machine MACHINE_STATE = {.outcome = MACHINE_PAUSED};

void machine_attach(struct world *world, struct scheduler *scheduler, struct observer *observers)
{
    host_bindings.world = world;
    host_bindings.scheduler = scheduler;
    host_bindings.observers = observers;
}

bool machine_create(const struct machine_launch *launch)
{
    LOCAL_TEXT(error);
    heap_select_revision(launch->gc_revision);
    if (!revision_select(launch->revision)) {
        text_printf(&error, "There is no machine revision %u.", launch->revision);
    } else if (options_parse(launch->arguments, launch->argument_count, &error) && heap_create(&error)) {
        interpreter_initialise();
        if (launch->checkpoint)
            return portable_restore(launch->checkpoint);
        if (boot_prepare(launch->boot_seed, launch->seed))
            return true;
        text_printf(&error, "There is no room for a stack of the size that -Xss gives.");
    }
    (void)snprintf(machine.message, sizeof machine.message, "%s", text_chars(&error));
    return false;
}

enum machine_outcome machine_run(void)
{
    compiler_adopt_settings();
    if (machine.outcome == MACHINE_PAUSED)
        context_enter();
    return machine.outcome;
}

static _Noreturn void leave(enum machine_outcome outcome)
{
    machine.outcome = outcome;
    context_leave();
}

_Noreturn void machine_exit(int status)
{
    offheap_flush_mappings();
    heap_log_exit();
    machine.exit_status = status & UINT8_MAX;
    leave(MACHINE_EXITED);
}

_Noreturn void machine_abandon(void)
{
    leave(MACHINE_ABANDONED);
}

_Noreturn void machine_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(machine.message, sizeof machine.message, format, arguments);
    va_end(arguments);
    if (!context_is_inside())
        __builtin_trap();
    leave(MACHINE_FAILED);
}

int machine_exit_status(void)
{
    return machine.exit_status;
}

const char *machine_message(void)
{
    return machine.message;
}

void machine_pause_at(uint64_t tick)
{
    scheduling_pause_at(tick);
}

void machine_end_slice_at(uint64_t tick)
{
    scheduling_end_slice_at(tick);
}

uint64_t machine_tick(void)
{
    return clock_tick();
}

uint32_t machine_thread(void)
{
    return current_thread ? current_thread->id : 0;
}

bool machine_is_runnable(uint32_t id)
{
    const struct thread *thread = thread_by_id(id);
    return thread && scheduling_is_runnable(thread);
}

struct observer *observers_first(void)
{
    return host_bindings.observers;
}

void observe_log(int descriptor, const char *format, ...)
{
    LOCAL_TEXT(text);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    OBSERVE(logged, descriptor, text_chars(&text), text.length);
}
