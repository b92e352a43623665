/* The private parts of OpenJDK 25's class library, where they differ from 21's. */
#include "vm/classlib/library.h"

#define VIRTUAL "java/lang/VirtualThread"

static const struct injected_field injected_fields[] = {
    {"java/lang/invoke/ResolvedMethodName", "vmtarget", "I"},
    {VIRTUAL, "unused", "J"},
    {0},
};

static const struct renamed_native renamed_natives[] = {
    {"java/lang/Thread.sleepNanos0", "java/lang/Thread.sleep0"},
    {"java/lang/ref/PhantomReference.clear0", "java/lang/ref/Reference.clear0"},
    {0},
};

const struct class_library jdk25 = {
    .version = 25,
    .earlier = &jdk21,
    .injected_fields = injected_fields,
    .renamed_natives = renamed_natives,
    .fields[FIELD_resolved_method_target] = {"java/lang/invoke/ResolvedMethodName", "vmtarget"},
    .fields[FIELD_class_modifiers] = {"java/lang/Class", "modifiers"},
    .fields[FIELD_class_is_primitive] = {"java/lang/Class", "primitive"},
    .fields[FIELD_virtual_next] = {VIRTUAL, "next"},
    .fields[FIELD_virtual_is_listed] = {VIRTUAL, "onWaitingList"},
    .fields[FIELD_virtual_notified] = {VIRTUAL, "notified"},
    .fields[FIELD_virtual_timeout] = {VIRTUAL, "timeout"},
    .fields[FIELD_system_security_manager] = LIBRARY_GONE,

    .upcalls[UPCALL_group_new_main] = {"java/lang/ThreadGroup", "<init>",
                                       "(-Ljava/lang/Void;Ljava/lang/ThreadGroup;" TYPE_STRING ")V"},
    .upcalls[UPCALL_loader_find_native] = {"java/lang/ClassLoader", "findNative",
                                           "(Ljava/lang/ClassLoader;" TYPE_CLASS TYPE_STRING TYPE_STRING ")J"},
    .upcalls[UPCALL_system_property] = {"java/lang/System", "getProperty", "(" TYPE_STRING ")" TYPE_STRING},
    .upcalls[UPCALL_loader_check_package] = LIBRARY_GONE,
};
