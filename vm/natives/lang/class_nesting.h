/* What the InnerClasses attribute says, for those outside the natives. */
#pragma once

#include "vm/classes/class.h"
#include "vm/inspect/classes.h"
