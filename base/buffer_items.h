/* A struct buffer as a growing array of one type. */
#pragma once

#include "base/bytes.h"

#include <stdlib.h>

#define BUFFER_ITEMS(buffer, type) ((type *)(buffer)->data)
#define BUFFER_COUNT(buffer, type) ((buffer)->length / sizeof(type))

/* Evaluates to the new item. */
#define BUFFER_PUSH(buffer, type, ...)                           \
    ({                                                           \
        type pushed = __VA_ARGS__;                               \
        type *end = (type *)buffer_extend(buffer, sizeof(type)); \
        *end = pushed;                                           \
        end;                                                     \
    })

/* The body must not lengthen the buffer. */
#define BUFFER_EACH(type, item, buffer) \
    for (type *item = (type *)(buffer)->data; (uintptr_t)item - (uintptr_t)(buffer)->data < (buffer)->length; item++)

#define BUFFER_SORT(buffer, type, compare) \
    ((buffer)->length ? qsort((buffer)->data, BUFFER_COUNT(buffer, type), sizeof(type), compare) : (void)0)

/* For such a `compare`. */
#define LARGER_FIRST(a, b) (((a) < (b)) - ((a) > (b)))
