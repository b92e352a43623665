/* What the class library expects the VM to do before any of the user's code runs. */
#include "vm/classlib/boot_steps.h"

#include "vm/arena/failure.h"
#include "vm/classes/loader.h"
#include "vm/classlib/java_thread.h"
#include "vm/objects/exception.h"
#include "vm/objects/object.h"
#include "vm/observer.h"
#include "vm/threads/call.h"
#include "vm/threads/thread_account.h"

void boot_allow_compact_strings(void)
{
    OBJECT_FIELD(bool, KNOWN_CLASS("java/lang/String")->mirror, LIBRARY_FIELD(string_is_compact)) = true;
}

void boot_make_thread_groups(void)
{
    java_thread_make_first_groups();
}

void boot_make_main_thread(void)
{
    java_thread_attach("main");
    if (exception_pending())
        return;
    account_thread_started();
    OBSERVE(thread_started, current_thread);
}

/* Constants, since nothing of the host may show. The fields that are left out stay 0 or false. */
void boot_describe_memory(void)
{
    struct class *class = loader_initialise("jdk/internal/misc/UnsafeConstants");
    static const struct {
        const char *name;
        int32_t value;
    } constants[] = {{"ADDRESS_SIZE0", sizeof(void *)}, {"PAGE_SIZE", PAGE_BYTES}, {"UNALIGNED_ACCESS", true}};
    for (size_t i = 0; class && i < COUNT_OF(constants); i++) {
        const struct field *field = class_declared_field(class, symbol_of(constants[i].name));
        value_store(&OBJECT_FIELD(char, class->mirror, field->offset), field->descriptor->text[0],
                    int_value(constants[i].value));
    }
}

void boot_start_system(void)
{
    call_static("java/lang/System", "initPhase1", "()V");
}

void boot_prepare_exceptions(void)
{
    exception_make_reserve();
    static const char *const early[] = {"java/lang/NullPointerException",         "java/lang/ClassCastException",
                                        "java/lang/ArrayStoreException",          "java/lang/ArithmeticException",
                                        "java/lang/IllegalMonitorStateException", "java/lang/IllegalArgumentException"};
    for (size_t i = 0; i < COUNT_OF(early) && !exception_pending(); i++)
        loader_initialise(early[i]);
}

void boot_start_modules(void)
{
    if (call_static("java/lang/System", "initPhase2", "(ZZ)I", false, false).i != 0)
        machine_exit(BOOT_FAILED_STATUS);
}
