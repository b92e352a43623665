/* The life of the first thread: the boot steps of the JDK's table, the launcher, and the shutdown. */
#include "vm/launch/boot.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/classes/loader.h"
#include "vm/classlib/boot_steps.h"
#include "vm/classlib/java_thread.h"
#include "vm/classlib/library.h"
#include "vm/launch/launcher.h"
#include "vm/machine.h"
#include "vm/objects/exception.h"
#include "vm/objects/java_string.h"
#include "vm/objects/object.h"
#include "vm/observer.h"
#include "vm/threads/context.h"
#include "vm/threads/reentry.h"
#include "vm/threads/scheduling.h"
#include "vm/threads/signals.h"

static struct {
    uint64_t boot_seed, seed;
    bool pauses;
    bool is_shutting_down, can_run_hooks;
    int status;
} boot MACHINE_STATE;

uint64_t boot_seed(void)
{
    return boot.boot_seed;
}

/* A user's option can cause this (-Djava.system.class.loader, say), so it ends the run as it ends HotSpot's. */
static void check_step(void)
{
    if (!exception_pending())
        return;
    jref exception = exception_take();
    ROOTED(exception);
    jref message = object_ref(exception, LIBRARY_FIELD(throwable_message));
    LOCAL_TEXT(text);
    observe_log(1, "Error occurred during initialization of VM\n%s%s%s\n", class_external_name(class_of(exception)),
                message ? ": " : "", message ? string_to_utf8(message, &text) : "");
    machine_exit(BOOT_FAILED_STATUS);
}

static void boot_library(void)
{
    loader_bootstrap();
    const struct class_library *library = class_library;
    while (!library->boot_steps)
        library = library->earlier;
    for (const struct library_boot_step *step = library->boot_steps; step->class_name || step->run; step++) {
        if (step->run)
            step->run();
        else
            loader_initialise(step->class_name);
        check_step();
    }
    boot_start_service("Signal Dispatcher", signals_dispatch);
    check_step();
}

void boot_start_service(const char *name, void (*body)(void))
{
    jref thread = java_thread_new_service(name);
    if (thread)
        thread_start(thread, body);
}

/* With a heap too full for this thread's new object there are no shutdown hooks, as on HotSpot. */
static void begin_shutdown(void)
{
    java_thread_attach("DestroyJavaVM");
    if (!exception_pending())
        java_thread_join_main_group();
    boot.can_run_hooks = !exception_take();
    boot.is_shutting_down = true;
}

static bool has_main_returned MACHINE_STATE;

void boot_note_last_return(const struct method *method)
{
    if (current_thread->id != 1 || method->name != SYMBOL("main"))
        return;
    has_main_returned = true;
    OBSERVE(ending, false);
}

static void start_machine(void)
{
    object_seed_hashes(boot.boot_seed);
    boot_library();
    if (boot.pauses)
        context_pause();
    /* This can run the user's own class loader and security manager. */
    upcall(UPCALL_system_start_loader);
    check_step();
    scheduling_end_boot();
    object_seed_hashes(boot.seed);
}

void boot_live_first_thread(void)
{
    if (!is_reentering())
        start_machine();
    if (!boot.is_shutting_down) {
        boot.status = launcher_run();
        if (!has_main_returned)
            OBSERVE(ending, false);
        thread_retire_object();
        begin_shutdown();
    }
    thread_outlive_others();
    if (boot.can_run_hooks)
        upcall(UPCALL_system_shut_down);
    machine_exit(boot.status);
}

bool boot_prepare(uint64_t boot_seed, uint64_t seed)
{
    boot.boot_seed = boot_seed;
    boot.seed = seed;
    return thread_create_first(boot_live_first_thread);
}

void machine_pause_when_booted(void)
{
    boot.pauses = true;
}

void machine_set_seed(uint64_t seed)
{
    boot.seed = seed;
}

ARCHIVE_PART(first_thread)
{
    ARCHIVE_NUMBER(archive, boot.boot_seed);
    ARCHIVE_NUMBER(archive, boot.seed);
    ARCHIVE_NUMBER(archive, boot.is_shutting_down);
    ARCHIVE_NUMBER(archive, boot.can_run_hooks);
    ARCHIVE_NUMBER(archive, boot.status);
    ARCHIVE_NUMBER(archive, has_main_returned);
}
