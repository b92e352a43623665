/* Turns a crash of reprise into a message and EXIT_REPRISE_FAILED. A damaged store can cause one, and so can a program
 * that misuses Unsafe. */
#pragma once

void crash_install_handler(void);
/* From now on a crash waits until the recording's last events have been committed. */
void crash_wait_for_recording(void);
/* Waits in the same way, before something that may kill the process. */
void crash_await_commit(void);
/* From now on a crash prints nothing: another process explains it. */
void crash_quietly(void);
