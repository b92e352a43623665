/* Loading and linking ahead of use, as the specification allows, so that a snapshot has it done already.
 *
 * -XX:Prelink= takes entries with a semicolon after each. An entry is a letter, an internal class name, and maybe a
 * call site of that class: .INDEX for a constant of a signature-polymorphic call, or .METHOD.OFFSET for an
 * invokedynamic. What is missing or fails is passed over, and fails again when the program comes to it. */
#pragma once

#include <stdbool.h>

enum prelink_letter {
    PRELINK_BOOT = 'b',
    PRELINK_APPLICATION = 'a',
    PRELINK_INITIALISED = 'i', /* a boot class whose initialiser no program can tell from a later one */
};

void prelink_run(const char *entries);
bool prelink_is_running(void);
