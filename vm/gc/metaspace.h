/* The account of class metadata. It is modelled from the class files, so it is the same in every build. */
#pragma once

#include "vm/gc/statistics.h"

/* Whether so many more bytes stay under the level at which a collection should look for classes to unload. */
bool metaspace_is_calm(size_t bytes);
/* Whether they stay under MaxMetaspaceSize. */
bool metaspace_fits(size_t bytes);
/* After a collection that the metaspace caused, and after a concurrent one: moves that level, leaving room for `bytes`.
 */
void metaspace_resize(size_t bytes);

void metaspace_add(size_t bytes);

struct memory_usage metaspace_usage(void);
