/* Wildcards on a class path, which `java` expands before it starts a VM. */
#pragma once

/* Replaces each entry that ends in a wildcard by its jars, in the order of their names. The caller frees the result. */
char *wildcards_expand(const char *class_path);
