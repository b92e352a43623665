/* Doing ahead of time what running a method would, so that a snapshot has it done. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct class;
struct loader;
struct method;

/* Sets the method's translation, entry and tick_length. Runs no Java and collects only when it fails: false with an
 * exception pending. Java cannot tell. */
bool translate(struct method *method);

/* These are for a method that is translated. Its instructions have the same numbers in every run. */
uint32_t warming_instruction_count(const struct method *method);
bool warming_is_resolved(const struct method *method, uint32_t instruction);
/* Whether it is compiled, or has run so often that it soon may be. */
bool warming_is_hot(const struct method *method);
/* Java cannot tell. */
void warming_compile(struct method *method);

/* The rest runs Java in the current thread, which must be at a stop, and drops what that throws. The run is then none
 * that Java allows, and cannot be recorded. */

/* As translate. */
bool warming_translate(struct method *method);
/* Unless that needs a class to be initialised. */
void warming_resolve(struct method *method, uint32_t instruction);
/* NULL if there is none. `name` is in the internal form. */
struct class *warming_load(struct loader *loader, const char *name);
void warming_initialise(struct class *class);
