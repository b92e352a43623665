/* What the InnerClasses attribute says, for those outside the natives. */
#pragma once

#include "vm/classes/class.h"

/* As Class.getModifiers. Never collects. */
int32_t class_modifiers(struct class *class);
