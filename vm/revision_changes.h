/* Everything that Java can observe and that differs between revisions: a name, and the first revision that has it. The
 * comment says what holds from then on. Whoever includes this file defines CHANGE. */

/* all that no other row names */
CHANGE(original, 1)
/* environment variables are asked for singly */
CHANGE(variables_on_demand, 2)
/* the bean heeds ancestor groups, and UseContainerSupport */
CHANGE(control_group_limits, 2)
/* the natives and fields of 17.0.10 and older are known */
CHANGE(early_updates_of_17, 2)
/* Red Hat's libsystemconf is not loaded */
CHANGE(built_in_systemconf, 2)
/* mapped writes reach the file at once, and mapped reads see what others write */
CHANGE(followed_mappings, 2)
/* a write says which standard stream its descriptor leads to */
CHANGE(named_streams, 2)
/* reflection shows a redefined class's new annotations, signatures and so on */
CHANGE(redefined_attributes, 2)
/* a request for a file lock says whether its thread waits for it */
CHANGE(waiting_locks, 2)
/* memory is shared with native code block by block, mapped files too, and only what that changes there is an input */
CHANGE(followed_native_memory, 2)
/* the natives and fields that came with JDK 21 and 25 are known, of which later updates of 17 may have some */
CHANGE(later_jdks, 2)
/* an agent's Boot-Class-Path holds URI paths beside the real jar, and serves resources too */
CHANGE(agent_boot_resources, 2)
/* the runner of tests can have classes linked ahead of a test */
CHANGE(test_runner_gate, 2)
/* a stack trace keeps its classes loaded, and their literals and names go with them; so their memory can be reused */
CHANGE(reclaimed_classes, 2)
/* HotSpotDiagnosticMXBean.dumpHeap exists */
CHANGE(dump_heap, 2)
/* what Unsafe reads as a number from a header or a reference is an input */
CHANGE(settled_addresses, 2)
/* the recorded names of the memory beans have room for a third collector */
CHANGE(third_collector_bean, 2)
/* Thread.stop sets the interrupt status too */
CHANGE(interrupting_stop, 2)
/* the hot methods of vm/natives/shortcuts take no ticks in their common cases */
CHANGE(shortcuts, 2)
/* a thread's CPU time is a nanosecond for each tick, as in the simulated world */
CHANGE(tick_is_a_nanosecond, 2)
