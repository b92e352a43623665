/* Puts a node's failure into words that say where in the program it was. */
#pragma once

#include "analysis/hunt/verdict.h"

/* The verdict, with the program's innermost frame in the exception's trace. */
struct verdict last_words_place(struct verdict verdict, jref exception);
/* For a thread that is calling System.exit. The message goes after the exit's status, and may be empty. */
struct verdict last_words_of_exit(void);
