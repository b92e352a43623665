/* -XX:+PrintCommandLineFlags and -XX:+PrintFlagsFinal. */
#pragma once

#include "vm/arena/text.h"

/* Logs whichever of the two was asked for. Never collects. */
void flag_report_print(void);
/* Appends the name and the value of each flag in force, with a zero byte after both. Never collects. */
void flag_report_list(struct text *texts);
