/* The blocks of metadata that belong to a unit of classes. */
#pragma once

#include "vm/classes/class_unit.h"

/* `visit_text` gets those that hold no pointer, and `visit` the others. Both may free what they get. */
void class_unit_visit_blocks(struct class_unit *unit, block_visitor visit, block_visitor visit_text);
