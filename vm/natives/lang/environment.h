/* The program's environment variables, which enter the machine only as it asks for them. */
#pragma once

#include "vm/classes/class.h"

/* The class that `name` means in the code of `from`. That is `name` itself, but for the library's own calls of
 * ProcessEnvironment, which go to OnDemandEnvironment (replay/worlds/live/java.base). Never collects. */
const struct symbol *environment_linked_name(const struct class *from, const struct symbol *name);
