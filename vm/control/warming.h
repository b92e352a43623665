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
/* Java cannot tell of the next four. This one is for a native method, and binds it if the machine has it built in. */
void warming_bind(struct method *method);
void warming_forget_heat(struct method *method);
void warming_compile(struct method *method);
/* While the compiler rests, a run writes no counts, which a snapshot would have to take back. */
void warming_let_compiler_rest(bool rests);
bool warming_is_compiler_resting(void);

/* The rest runs Java in the current thread, which must be at a stop, and drops what that throws. The run is then none
 * that Java allows, and cannot be recorded. */

/* As translate. */
bool warming_translate(struct method *method);
/* Unless that needs a class to be initialised. */
void warming_resolve(struct method *method, uint32_t instruction);
/* NULL if there is none. `name` is in the internal form. */
struct class *warming_load(struct loader *loader, const char *name);
void warming_initialise(struct class *class);
