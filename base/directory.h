/* Private directories. */
#pragma once

/* Creates it, and those above it, for their owner alone, unless it is there. Returns 0 or an errno. */
int directory_create(const char *path);
