/* The JAVA_ARGS of a hunt: what the user typed, with what --from and --junit stand for. */
#pragma once

#include "cli/flags.h"
#include "cli/java/word_list.h"

/* With --from it also enters that run's working directory. Exits with a message if the words name nothing to run. */
struct word_list hunt_arguments(const struct invocation *invocation);

/* The class that --junit names, or NULL. It lives as long as the process. */
const char *hunt_test_class(const struct invocation *invocation);
