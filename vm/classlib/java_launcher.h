/* What the `java` command of each JDK has agreed on with that JDK's LauncherHelper. */
#pragma once

#include <stdbool.h>

struct main_form {
    bool is_static, takes_arguments;
};

/* Of the main method that UPCALL_launcher_load_main has chosen. Never collects. */
struct main_form java_launcher_main_form(void);

/* The MODULE/CLASS that compiles and runs a source program. */
const char *java_launcher_for_sources(void);

/* Prints the short usage that answers a command without a program. False if this JDK has only the long one. */
bool java_launcher_print_short_usage(void);
