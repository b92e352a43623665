/* Calls between java.lang.foreign and native code. */
#pragma once

#include "base/bytes.h"
#include "vm/world/world.h"

/* `arguments` is the part of a struct foreign_arguments that is in use. It is read before the function runs. */
struct foreign_results foreign_call_function(int64_t function, enum foreign_return kind, struct span arguments);
