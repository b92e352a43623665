/* -XX:+PrintCommandLineFlags and -XX:+PrintFlagsFinal. */
#pragma once

/* Logs whichever of the two was asked for. Never collects. */
void flag_report_print(void);
