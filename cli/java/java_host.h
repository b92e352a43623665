/* What `java` learns from the host before it starts a VM. */
#pragma once

/* The real path of JAVA_HOME or, without it, of the JDK of the `java` on the path. The caller frees it. NULL, having
 * said why on standard error, if there is none or reprise cannot run its version. */
char *java_host_find_jdk(unsigned *version);

/* Replaces each entry that ends in a wildcard by its jars, in the order of their names. The caller frees the result. */
char *java_host_expand_class_path(const char *class_path);
