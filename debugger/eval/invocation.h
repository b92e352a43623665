/* Calling Java methods for the user, on the copy that scratch_machine.h makes. */
#pragma once

#include "base/problem.h"
#include "debugger/eval/datum.h"

struct method_invocation {
    uint32_t thread;
    struct method *method;
    bool is_virtual;
    struct datum receiver; /* unless the method is static; for a constructor, a new object is made */
    const struct datum *arguments;
    size_t argument_count;

    struct datum result;
    uint32_t exception; /* or 0 */
};

/* Whether the method takes such arguments, with boxing and as a variable number if need be. */
bool invocation_accepts(const struct method *method, const struct datum *arguments, size_t count);
/* The method of this name that suits the arguments best, among the class's own and inherited ones; or NULL. */
struct method *invocation_choose(struct class *class, const char *name, const struct datum *arguments, size_t count);

/* Loads and initialises a class of the JDK in the copy, if there is one of this dotted name; else NULL. */
struct class *invocation_load(uint32_t thread, const char *name);

/* The method must accept the arguments. False if it neither returned nor threw. The copy is left in place. */
bool invocation_perform(struct method_invocation *calling, struct problem *problem);
