/* Which lines of the log -Xlog asked for, where they go, and what stands before them. */
#pragma once

#include <stdbool.h>

enum log_level { LOG_OFF, LOG_ERROR, LOG_WARNING, LOG_INFO, LOG_DEBUG, LOG_TRACE };

/* `tags` is as the line shows them: "gc,heap". */
void log_line(enum log_level level, const char *tags, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* Whether such a line would go anywhere. */
bool log_is_on(enum log_level level, const char *tags);
