/* Tells the user's own code from the libraries that it uses. It is what comes from a directory, or from the same jar as
 * the main class or the test. */
#pragma once

#include "vm/inspect/classes.h"
#include "vm/observer.h"

/* Must hear of every class that is loaded. */
void user_code_note_load(const struct class_event *event);
void user_code_note_subject(const struct class *class);

bool user_code_has(const struct class *class);
