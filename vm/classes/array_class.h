/* The classes that have no class file. loader.h declares how to get them. */
#pragma once

#include "vm/classes/class.h"

/* Makes the primitive classes and their arrays, given the two interfaces of every array. */
void array_class_bootstrap(struct class *cloneable, struct class *serializable);
