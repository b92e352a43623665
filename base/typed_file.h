/* Opens a file that a person typed, in whichever of Unicode's encodings the editor saved it. */
#pragma once

#include <stdio.h>

/* A stream of UTF-8, which may start with a byte order mark. NULL with errno set. */
FILE *typed_file_open(const char *path);
