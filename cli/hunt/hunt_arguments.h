/* The JAVA_ARGS of a hunt: what the user typed, with what --from and --junit stand for. */
#pragma once

#include "cli/flags.h"
#include "cli/java/word_list.h"
#include "store/store.h"

/* With --from it also enters that run's working directory. Exits with a message if the words name nothing to run. */
struct word_list hunt_arguments(const struct invocation *invocation);

/* The class that the first --junit names, or NULL. It lives as long as the process. */
const char *hunt_test_class(const struct invocation *invocation);

/* A suite's, without the runner. With --from, `classes` gets those from directories that the run used; it may be NULL.
 */
struct word_list hunt_suite_arguments(const struct invocation *invocation, struct word_list *classes);
/* Whether --from is to supply the program, and that is one by which a build tool runs tests. */
bool hunt_is_from_build_tool(const struct invocation *invocation);

/* The main class or jar among the operands, or NULL. An argument file may hold anything, so it does not count. */
const char *hunt_given_program(const struct invocation *invocation);
/* Exits with a message if there is none of that name. */
void hunt_load_recording(const struct invocation *invocation, const char *name, struct recording *recording,
                         struct recording_key *key);
