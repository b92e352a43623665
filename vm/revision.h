/* Machine revisions. A run has the revision that its launch names, so a recording replays as it ran, whichever build
 * made it. docs/revisions.md says what belongs to a revision. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Of new runs. Every revision from 1 up to it replays. */
enum { MACHINE_REVISION = 2 };

/* Everything that Java can observe and that differs between revisions: a name, and the first revision that has it. The
 * comment says what holds from then on. Code asks revision_has, and never compares numbers. */
#define REVISION_CHANGES(X) \
    X(original, 1) /* all that no other row names */ \
    X(variables_on_demand, 2) /* environment variables are asked for singly */ \
    X(control_group_limits, 2) /* the bean heeds ancestor groups, and UseContainerSupport */ \
    X(early_updates_of_17, 2) /* the natives and fields of 17.0.10 and older are known */ \
    X(built_in_systemconf, 2) /* Red Hat's libsystemconf is not loaded */ \
    X(followed_mappings, 2) /* mapped writes reach the file at once, and mapped reads see what others write */ \
    X(named_streams, 2) /* a write says which standard stream its descriptor leads to */ \
    X(redefined_attributes, 2) /* reflection shows a redefined class's new annotations, signatures and so on */ \
    X(waiting_locks, 2) /* a request for a file lock says whether its thread waits for it */

#define CHANGE_ENUMERATOR(name, since) CHANGE_##name,
enum revision_change { REVISION_CHANGES(CHANGE_ENUMERATOR) };
#undef CHANGE_ENUMERATOR

/* False if this build does not know the revision. Until it is called, the machine has the newest. */
bool revision_select(uint32_t revision);
uint32_t revision_in_force(void);
bool revision_has(enum revision_change change);
