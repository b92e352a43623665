/* All the commands of JDWP 25. Each has a function, in the file that is named after its subject.
 *
 * The last column says which machine it reads, while there is a copy: the ORIGINAL, the one that has its SUBJECT, or
 * EITHER, because the answer is the same. */
#pragma once

#include "debugger/jdwp/values.h"

/* command set, number, function, machine */
#define JDWP_COMMANDS(X)                                    \
    X(1, 1, vm_version, EITHER)                             \
    X(1, 2, vm_classes_by_signature, EITHER)                \
    X(1, 3, vm_all_classes, ORIGINAL)                       \
    X(1, 4, vm_all_threads, ORIGINAL)                       \
    X(1, 5, vm_top_level_groups, EITHER)                    \
    X(1, 6, vm_leave, EITHER)                               \
    X(1, 7, vm_id_sizes, EITHER)                            \
    X(1, 8, vm_suspend, EITHER)                             \
    X(1, 9, vm_resume, EITHER)                              \
    X(1, 10, vm_leave, EITHER)                              \
    X(1, 11, vm_create_string, EITHER)                      \
    X(1, 12, vm_capabilities, EITHER)                       \
    X(1, 13, vm_class_paths, EITHER)                        \
    X(1, 14, needs_nothing, EITHER) /* DisposeObjects */    \
    X(1, 15, vm_hold_events, EITHER)                        \
    X(1, 16, vm_hold_events, EITHER)                        \
    X(1, 17, vm_capabilities, EITHER)                       \
    X(1, 18, would_change, EITHER)  /* RedefineClasses */   \
    X(1, 19, needs_nothing, EITHER) /* SetDefaultStratum */ \
    X(1, 20, vm_all_classes, ORIGINAL)                      \
    X(1, 21, vm_instance_counts, ORIGINAL)                  \
    X(1, 22, vm_all_modules, ORIGINAL)                      \
    X(2, 1, type_signature, EITHER)                         \
    X(2, 2, type_loader, EITHER)                            \
    X(2, 3, type_modifiers, EITHER)                         \
    X(2, 4, type_fields, EITHER)                            \
    X(2, 5, type_methods, EITHER)                           \
    X(2, 6, type_values, SUBJECT)                           \
    X(2, 7, type_source_file, EITHER)                       \
    X(2, 8, type_nested, EITHER)                            \
    X(2, 9, type_status, EITHER)                            \
    X(2, 10, type_interfaces, EITHER)                       \
    X(2, 11, type_mirror, EITHER)                           \
    X(2, 12, type_debug_extension, EITHER)                  \
    X(2, 13, type_signature, EITHER)                        \
    X(2, 14, type_fields, EITHER)                           \
    X(2, 15, type_methods, EITHER)                          \
    X(2, 16, type_instances, SUBJECT)                       \
    X(2, 17, type_version, EITHER)                          \
    X(2, 18, type_constant_pool, EITHER)                    \
    X(2, 19, type_module, EITHER)                           \
    X(3, 1, type_superclass, EITHER)                        \
    X(3, 2, would_change, EITHER) /* SetValues */           \
    X(3, 3, type_invoke, EITHER)                            \
    X(3, 4, type_invoke, EITHER)                            \
    X(4, 1, array_create, EITHER)                           \
    X(5, 1, type_invoke, EITHER)                            \
    X(6, 1, method_lines, EITHER)                           \
    X(6, 2, method_variables, EITHER)                       \
    X(6, 3, method_bytecodes, EITHER)                       \
    X(6, 4, method_is_obsolete, EITHER)                     \
    X(6, 5, method_variables, EITHER)                       \
    X(9, 1, object_type, EITHER)                            \
    X(9, 2, object_values, SUBJECT)                         \
    X(9, 3, object_set_values, EITHER)                      \
    X(9, 5, object_monitor, SUBJECT)                        \
    X(9, 6, object_invoke, EITHER)                          \
    X(9, 7, object_pin, EITHER)                             \
    X(9, 8, needs_nothing, EITHER) /* EnableCollection */   \
    X(9, 9, object_is_collected, EITHER)                    \
    X(9, 10, object_referrers, SUBJECT)                     \
    X(10, 1, string_value, EITHER)                          \
    X(11, 1, thread_name, SUBJECT)                          \
    X(11, 2, thread_suspend, EITHER)                        \
    X(11, 3, thread_resume, EITHER)                         \
    X(11, 4, thread_status, SUBJECT)                        \
    X(11, 5, thread_group, EITHER)                          \
    X(11, 6, thread_frames, SUBJECT)                        \
    X(11, 7, thread_frame_count, SUBJECT)                   \
    X(11, 8, thread_monitors, SUBJECT)                      \
    X(11, 9, thread_contended_monitor, SUBJECT)             \
    X(11, 10, would_change, EITHER) /* Stop */              \
    X(11, 11, would_change, EITHER) /* Interrupt */         \
    X(11, 12, thread_suspend_count, EITHER)                 \
    X(11, 13, thread_monitors, SUBJECT)                     \
    X(11, 14, would_change, EITHER) /* ForceEarlyReturn */  \
    X(11, 15, thread_is_virtual, EITHER)                    \
    X(12, 1, group_name, EITHER)                            \
    X(12, 2, group_parent, EITHER)                          \
    X(12, 3, group_children, SUBJECT)                       \
    X(13, 1, array_length, EITHER)                          \
    X(13, 2, array_values, SUBJECT)                         \
    X(13, 3, array_set_values, EITHER)                      \
    X(14, 1, loader_classes, EITHER)                        \
    X(15, 1, request_set, ORIGINAL)                         \
    X(15, 2, request_clear, EITHER)                         \
    X(15, 3, request_clear_breakpoints, EITHER)             \
    X(16, 1, frame_values, SUBJECT)                         \
    X(16, 2, would_change, EITHER) /* SetValues */          \
    X(16, 3, frame_this, SUBJECT)                           \
    X(16, 4, would_change, EITHER) /* PopFrames */          \
    X(17, 1, mirror_type, EITHER)                           \
    X(18, 1, module_name, EITHER)                           \
    X(18, 2, module_loader, EITHER)

#define JDWP_DECLARATION(set, number, function, machine) void jdwp_##function(struct exchange *exchange);
JDWP_COMMANDS(JDWP_DECLARATION)
#undef JDWP_DECLARATION

/* Opens a command's definition, which has `exchange`, and writes its reply to OUT. */
#define JDWP(function) void jdwp_##function(struct exchange *exchange)
#define OUT (&exchange->reply)
