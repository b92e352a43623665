/* Java agents (java.lang.instrument): starting them, and letting them transform classes as those are loaded or
 * redefined.
 *
 * Each function may collect and run Java. */
#pragma once

#include "vm/classes/class_definition.h"

struct agent {
    jref *instrumentation;
    const char *jar;
    bool may_retransform;     /* its manifest says Can-Retransform-Classes */
    bool has_transformers[2]; /* ordinary ones, and those that were added as retransformable */
    VECTOR(struct thread *) transforming;
};

enum agent_entry { AGENT_PREMAIN, AGENT_OF_EXECUTABLE_JAR, AGENT_ATTACHED };

/* Takes the Boot-Class-Path of every -javaagent, before any of them starts. False with an exception pending. */
bool agents_extend_boot_class_path(void);
/* Starts the agent in a jar; `arguments` may be NULL. False with an exception pending, or with the reason in `error`.
 */
bool agent_start(enum agent_entry entry, const char *jar, const char *arguments, struct text *error);
/* The same for JAR or JAR=ARGUMENTS. */
bool agent_start_from_option(enum agent_entry entry, const char *option, struct text *error);
/* By the number that its Instrumentation object was given. Never collects. */
struct agent *agent_numbered(int64_t number);

/* Lets every transformer replace the bytes of a class that is about to be parsed. What they throw is dropped. */
void agent_transform(struct class_definition *definition, const jref *protection_domain);

/* Adds a jar to what the boot loader, or else the system class loader, searches. */
void agent_append_to_search(jref jar, bool of_boot_loader);
