/* What a thread that Java started runs. */
#pragma once

void threads_run_java(void);
