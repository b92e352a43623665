/* The JDKs whose class libraries the machine can run, by their numbers as in Runtime.version().feature(). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* For messages. */
#define LIBRARY_VERSIONS "17, 21 or 25"

/* That of a launch which names none; and what is added to a version to get that of its class files. */
enum { LIBRARY_FIRST_VERSION = 17, LIBRARY_CLASS_FILE_OFFSET = 44 };

bool library_is_known(uint64_t version);
/* Chooses a known one for the machine, before anything else is done with it. */
void library_select(uint16_t version);
/* Of the running JDK. */
uint16_t library_version(void);
