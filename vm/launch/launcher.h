/* What the `java` command does once the class library has booted. */
#pragma once

/* Runs on the main thread: finds the main class and calls its main method, or prints what the options asked for.
 * Returns the exit status that holds unless the program calls exit. An exception that main threw stays pending. */
int launcher_run(void);
