/* The class library's private fields, by the role that they have for the machine. Each JDK's table says which field
 * has which role, so no other code depends on their names. Nothing here collects. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A `link` leads from an object to the machine's structure for it. A thread's status, group, priority, daemon flag and
 * stack size lie in the object that java_thread_details gives. Those of `system` are static. */
// clang-format off
enum library_field {
    FIELD_string_bytes, FIELD_string_coder, FIELD_string_is_compact,
    FIELD_enum_name,
    FIELD_throwable_message, FIELD_throwable_cause, FIELD_throwable_elements,
    FIELD_throwable_backtrace, FIELD_throwable_depth,
    FIELD_element_class, FIELD_element_class_name, FIELD_element_method_name,
    FIELD_element_file_name, FIELD_element_line, FIELD_element_loader_name,
    FIELD_element_module_name, FIELD_element_module_version,
    FIELD_class_module, FIELD_class_loader, FIELD_class_component,
    FIELD_class_data, FIELD_class_protection_domain, FIELD_class_signers,
    FIELD_class_redefinitions, FIELD_class_modifiers, FIELD_class_is_primitive,
    FIELD_loader_parent, FIELD_loader_name, FIELD_loader_name_and_id,
    FIELD_loader_unnamed_module, FIELD_loader_parallel_locks, FIELD_loader_link,
    FIELD_module_name, FIELD_module_loader, FIELD_module_link,
    FIELD_thread_name, FIELD_thread_java_id, FIELD_thread_link,
    FIELD_thread_interrupted, FIELD_thread_park_blocker, FIELD_thread_status,
    FIELD_thread_group, FIELD_thread_priority, FIELD_thread_daemon,
    FIELD_thread_stack_bytes, FIELD_thread_details,
    FIELD_virtual_state, FIELD_virtual_continuation, FIELD_virtual_next,
    FIELD_virtual_is_listed, FIELD_virtual_notified, FIELD_virtual_timeout,
    FIELD_continuation_chunk, FIELD_continuation_scope, FIELD_continuation_task, FIELD_task_thread,
    FIELD_chunk_references, FIELD_chunk_words, FIELD_chunk_reference_count,
    FIELD_group_name, FIELD_group_parent, FIELD_group_children, FIELD_group_weak_children,
    FIELD_system_properties, FIELD_system_security_manager, FIELD_system_version,
    FIELD_system_directory,
    FIELD_reference_referent, FIELD_reference_queue, FIELD_reference_next_pending,
    FIELD_reference_next,
    FIELD_member_target, FIELD_member_index, FIELD_member_flags, FIELD_member_class, FIELD_resolved_method_target,
    FIELD_handle_form,
    FIELD_form_entry,
    FIELD_buffer_capacity, FIELD_buffer_address,
    FIELD_entry_point_stub, /* what makeDowncallStub returned */
    FIELD_synchronizer_owner,
    FIELD_list_modifications,
    LIBRARY_FIELD_COUNT
};
// clang-format on

extern uint32_t library_field_offsets[LIBRARY_FIELD_COUNT];
uint32_t library_field_find(enum library_field role);

/* The field's offset. Its class must be loaded, which an instance proves. */
#define LIBRARY_FIELD(role) (library_field_offsets[FIELD_##role] ?: library_field_find(FIELD_##role))

/* Whether this JDK has a field in that role at all. */
bool library_has_field(enum library_field role);

struct field;
struct symbol;

extern const struct symbol *library_field_names[LIBRARY_FIELD_COUNT];
const struct symbol *library_field_find_name(enum library_field role);

/* The field's name, whether or not its class is loaded; NULL if this JDK has none. */
#define LIBRARY_FIELD_NAME(role) (library_field_names[FIELD_##role] ?: library_field_find_name(FIELD_##role))

/* Whether it is the one field whose reference the collectors treat as weak. */
bool library_is_referent(const struct field *field);

/* The value of a static field that is a reference; null if the JDK lacks it, or its class is not loaded. */
uint32_t library_static_ref(enum library_field role);
