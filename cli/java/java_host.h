/* What `java` learns from the host before it starts a VM. */
#pragma once

#include <stdint.h>

/* The real path of JAVA_HOME or, without it, of the JDK of the `java` on the path. The caller frees it. NULL, having
 * said why on standard error, if there is none or it is not version 17. */
char *java_host_find_jdk(void);

/* The memory and the processors that this process may use, within the limits of its control group. */
uint64_t java_host_memory(void);
unsigned java_host_processors(void);

/* Replaces each entry that ends in a wildcard by its jars, in the order of their names. The caller frees the result. */
char *java_host_expand_class_path(const char *class_path);
