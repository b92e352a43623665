/* Finds a JDK on this host, for a new run or for a recorded one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { JDK_VERSION_CHARS = 64 };

struct jdk {
    const char *home;
    const char *version; /* as 21.0.10; only the first number if the rest is unknown */
};

/* The real path of JAVA_HOME or, without it, of the JDK of the `java` on the path. The caller frees it. NULL, having
 * said why on standard error, if there is none or reprise cannot run its version. */
char *jdk_search_usual(char version[JDK_VERSION_CHARS]);

/* The one that a launch's arguments name, into which the result points. Its home may be NULL. */
struct jdk jdk_of_launch(char *const *arguments, size_t count);

/* The real path of a JDK that can stand in for a recorded one: of the same update if there is one, else of the same
 * first number. It looks at the recorded home, JAVA_HOME, the path and /usr/lib/jvm. The caller frees it. NULL,
 * silently, if there is none. */
char *jdk_search_like(struct jdk recorded);
/* The same, but only of that very update. */
char *jdk_search_same(struct jdk recorded);
