/* Calls of the class library's private methods, by their role. Each JDK's table says which method has which role.
 * Public methods are the same in every JDK, and are called by name: see vm/threads/call.h. */
#pragma once

#include "vm/inspect/values.h"

// clang-format off
enum upcall {
    UPCALL_link_call_site, UPCALL_link_method, UPCALL_link_method_type,
    UPCALL_link_method_handle, UPCALL_link_dynamic_constant,
    UPCALL_loader_add_class, UPCALL_loader_check_package, UPCALL_loader_append_jar,
    UPCALL_loader_find_native, UPCALL_loader_of_boot, UPCALL_loader_set_path, UPCALL_class_path_new,
    UPCALL_finalizer_register,
    UPCALL_signal_dispatch,
    UPCALL_direct_buffer_new,
    UPCALL_thread_uncaught, UPCALL_thread_exit,
    UPCALL_continuation_enter,
    UPCALL_group_new_main, UPCALL_group_add,
    UPCALL_system_start_loader, UPCALL_system_shut_down, UPCALL_system_property,
    UPCALL_module_load, UPCALL_module_transformed,
    UPCALL_agent_new, UPCALL_agent_premain, UPCALL_agent_main,
    UPCALL_agent_transform,
    UPCALL_launcher_load_main, UPCALL_launcher_show_settings, UPCALL_launcher_begin_help,
    UPCALL_launcher_print_help, UPCALL_launcher_print_extra_help, UPCALL_launcher_show_modules,
    UPCALL_launcher_list_modules, UPCALL_launcher_describe_module, UPCALL_launcher_print_version,
    UPCALL_launcher_show_version,
    UPCALL_COUNT
};
// clang-format on

/* The arguments are as for call_static, after the receiver if there is one; a constructor returns its new object.
 * It does nothing in a JDK that has no method in that role. May collect, block and throw. */
union value upcall(enum upcall role, ...);

/* A ByteBuffer over memory that it does not own. JDKs differ in the type of its capacity. */
static inline jref upcall_new_direct_buffer(int64_t address, int64_t capacity)
{
    return upcall(UPCALL_direct_buffer_new, address, (int)capacity, capacity).ref;
}
