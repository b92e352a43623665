/* The source files that an editor is to show. The debugger cannot look for them from inside the sandbox. */
#pragma once

#include <jansson.h>

/* An object from the name of each source file below these folders, which colons separate, to an array of its paths. */
json_t *source_index(const char *folders);
