/* Tells of compiled code: the statistics, -XX:+PrintCompilation, and the host's listener. */
#pragma once

#include "vm/compiler/profile.h"

void report_baseline(struct method *method, const void *start, size_t bytes);
/* `refusal` is NULL if it has code. */
void report_version(const struct version *version, const char *refusal);
void report_retirement(const struct version *version);
