/* How full the machine's spaces are, as jmap and jstat tell it. The machine must be paused. */
#pragma once

#include <jansson.h>

/* `collector`, `heap_bytes`, `collections`, `flags`, and `pools`, the metaspace last. */
json_t *spaces_summary(void);

enum spaces_view { SPACES_GC, SPACES_GCUTIL, SPACES_GCCAUSE, SPACES_CLASS };

/* One row of jstat's, by its columns' names. What does not apply is null. */
json_t *spaces_row(enum spaces_view view);
