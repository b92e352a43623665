/* JAVA_ARGS, turned into a list of arguments that means the same on every host: see vm/launch/options.h. */
#pragma once

#include <stddef.h>

/* Owns its strings. All zero is the empty list. `items` and `count` go into struct machine_launch and recordings. */
struct java_arguments {
    char *java_home; /* NULL in a copy */
    const char **items;
    size_t count;
};

/* Finds the JDK, and expands all that `java` takes from files and from the environment. Returns 0 or, having said why
 * on standard error, the status to exit with: 125 for a missing or wrong JDK, 1 where `java` itself would refuse. */
int java_arguments_prepare(struct java_arguments *prepared, char *const *words, size_t count);

/* Copies a list that was prepared earlier, such as a recording's. */
void java_arguments_copy(struct java_arguments *copy, const char *const *items, size_t count);

/* Adds a one-word JVM option after those that are there, so that it overrides them. The program cannot see it. */
void java_arguments_insert(struct java_arguments *arguments, const char *option);

void java_arguments_free(struct java_arguments *arguments);
