/* Boots the class library. Its classes expect HotSpot's order: each step here relies on those before it. */
#include "vm/runtime/boot.h"

#include "vm/launch/launcher.h"
#include "vm/machine.h"
#include "vm/memory/failure.h"
#include "vm/observer.h"
#include "vm/runtime/call.h"
#include "vm/runtime/context.h"
#include "vm/runtime/exception.h"
#include "vm/runtime/java_string.h"
#include "vm/runtime/loader.h"
#include "vm/runtime/object.h"
#include "vm/runtime/scheduling.h"
#include "vm/runtime/signals.h"
#include "vm/runtime/thread_account.h"

#define THREAD "java/lang/Thread"
#define GROUP "java/lang/ThreadGroup"
#define GROUP_AND_NAME "(L" GROUP ";Ljava/lang/String;)V"

enum { NORMAL_PRIORITY = 5, SERVICE_PRIORITY = 9, FAILED_TO_START = 1 };

static struct {
    uint64_t boot_seed, seed;
    jref system_group, main_group;
    bool pauses;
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
    jref message = object_ref(exception, KNOWN_FIELD("java/lang/Throwable", "detailMessage"));
    LOCAL_TEXT(text);
    observe_log(1, "Error occurred during initialization of VM\n%s%s%s\n", class_external_name(class_of(exception)),
                message ? ": " : "", message ? string_to_utf8(message, &text) : "");
    machine_exit(FAILED_TO_START);
}

static struct class *initialise(const char *name)
{
    struct class *class = loader_load(loader_boot(), symbol_of(name));
    if (class)
        class_initialise(class);
    check_step();
    return class;
}

/* Thread's constructor copies from the current thread, so the object must be that before it is constructed. */
static void become_thread(const char *name)
{
    struct class *class = KNOWN_CLASS(THREAD);
    jref object = object_new(class);
    if (!object)
        return;
    OBJECT_FIELD(int32_t, object, KNOWN_FIELD(THREAD, "priority")) = NORMAL_PRIORITY;
    thread_adopt_object(object);
    jref text = string_new(name);
    if (!text)
        return;
    union value args[] = {ref_value(current_thread->object), ref_value(boot.main_group), ref_value(text)};
    call_method(class_declared_method(class, SYMBOL("<init>"), SYMBOL(GROUP_AND_NAME)), args);
    thread_publish_state(current_thread);
}

static void make_first_groups(void)
{
    roots_add_global(&boot.system_group);
    roots_add_global(&boot.main_group);
    boot.system_group = call_new(GROUP, "()V");
    check_step();
    jref name = string_new("main");
    boot.main_group = call_new(GROUP, "(Ljava/lang/Void;L" GROUP ";Ljava/lang/String;)V", 0, boot.system_group, name);
    check_step();
}

/* Constants, since nothing of the host may show. The fields that are left out stay 0 or false. */
static void describe_memory_to_unsafe(void)
{
    struct class *class = initialise("jdk/internal/misc/UnsafeConstants");
    static const struct {
        const char *name;
        int32_t value;
    } constants[] = {{"ADDRESS_SIZE0", sizeof(void *)}, {"PAGE_SIZE", PAGE_BYTES}, {"UNALIGNED_ACCESS", true}};
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        const struct field *field = class_declared_field(class, symbol_of(constants[i].name));
        object_write(class->mirror, field->offset, field->descriptor->text[0], int_value(constants[i].value));
    }
}

static void boot_core(void)
{
    loader_bootstrap();
    initialise("java/lang/String");
    /* Its initialiser leaves this field to the VM. */
    struct class *string = KNOWN_CLASS("java/lang/String");
    OBJECT_FIELD(bool, string->mirror, class_declared_field(string, SYMBOL("COMPACT_STRINGS"))->offset) = true;
    initialise("java/lang/System");
    initialise("java/lang/Class");
    make_first_groups();
    initialise(THREAD);
    become_thread("main");
    check_step();
    account_thread_started();
    OBSERVE(thread_started, current_thread);
    initialise("java/lang/Module");
    describe_memory_to_unsafe();
    initialise("java/lang/reflect/Method");
    initialise("java/lang/ref/Finalizer");
    call_static("java/lang/System", "initPhase1", "()V");
    check_step();
}

static void boot_library(void)
{
    boot_core();
    exception_make_reserve();
    check_step();
    static const char *const early[] = {"java/lang/NullPointerException",         "java/lang/ClassCastException",
                                        "java/lang/ArrayStoreException",          "java/lang/ArithmeticException",
                                        "java/lang/IllegalMonitorStateException", "java/lang/IllegalArgumentException",
                                        "java/lang/invoke/MethodHandle",          "java/lang/invoke/MemberName",
                                        "java/lang/invoke/MethodHandleNatives"};
    for (size_t i = 0; i < COUNT_OF(early); i++)
        initialise(early[i]);
    /* The library has said why, if this fails. */
    if (call_static("java/lang/System", "initPhase2", "(ZZ)I", false, false).i != 0)
        machine_exit(FAILED_TO_START);
    check_step();
    boot_start_service("Signal Dispatcher", signals_dispatch);
    check_step();
}

static void join_group(jref group, jref thread)
{
    call_virtual(group, "add", "(L" THREAD ";)V", thread);
}

void boot_start_service(const char *name, void (*body)(void))
{
    jref text = string_new(name);
    jref thread = text ? call_new(THREAD, GROUP_AND_NAME, boot.system_group, text) : 0;
    if (!thread)
        return;
    ROOTED(thread);
    OBJECT_FIELD(bool, thread, KNOWN_FIELD(THREAD, "daemon")) = true;
    OBJECT_FIELD(int32_t, thread, KNOWN_FIELD(THREAD, "priority")) = SERVICE_PRIORITY;
    join_group(boot.system_group, thread);
    if (!exception_pending())
        thread_start(thread, body);
}

/* With a heap too full for this thread's new object there are no shutdown hooks, as on HotSpot. */
static void shut_down(void)
{
    become_thread("DestroyJavaVM");
    if (!exception_pending())
        join_group(boot.main_group, current_thread->object);
    bool can_run_hooks = !exception_take();
    thread_outlive_others();
    if (can_run_hooks)
        call_static("java/lang/Shutdown", "shutdown", "()V");
}

static bool has_main_returned MACHINE_STATE;

void boot_note_last_return(const struct method *method)
{
    if (current_thread->id != 1 || method->name != SYMBOL("main"))
        return;
    has_main_returned = true;
    OBSERVE(ending, false);
}

static void live_first_thread(void)
{
    object_seed_hashes(boot.boot_seed);
    boot_library();
    if (boot.pauses)
        context_pause();
    /* This can run the user's own class loader and security manager. */
    call_static("java/lang/System", "initPhase3", "()V");
    check_step();
    scheduling_end_boot();
    object_seed_hashes(boot.seed);
    int status = launcher_run();
    if (!has_main_returned)
        OBSERVE(ending, false);
    thread_retire_object();
    shut_down();
    machine_exit(status);
}

bool boot_prepare(uint64_t boot_seed, uint64_t seed)
{
    boot.boot_seed = boot_seed;
    boot.seed = seed;
    return thread_create_first(live_first_thread);
}

void machine_pause_when_booted(void)
{
    boot.pauses = true;
}

void machine_set_seed(uint64_t seed)
{
    boot.seed = seed;
}
