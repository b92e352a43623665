/* Tells the user's code from that of frameworks and libraries. A process has one answer.
 *
 * The user's packages are those that were loaded from a folder, and those whose names begin as the main class's does.
 * Where nothing is known, as for a dump, all is the user's that is not names_is_library. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Unless it is NULL, overrules the rest: packages or classes, with commas between them. The text must last. */
void own_code_choose(const char *prefixes);
/* For each class of a run, in the order of loading. */
void own_code_note_class(const char *name, const char *source);
/* For a machine that was restored from a checkpoint, whose classes came before any that have been noted. */
void own_code_note_loaded_classes(void);

/* Takes a class's dotted name. */
bool own_code_has(const char *class_name);
/* Takes Class.method(File.java:12), or a holder's name. */
bool own_code_has_frame(const char *frame);
/* The first of an array of those that is the user's, or NULL. */
json_t *own_code_first_frame(const json_t *frames);
