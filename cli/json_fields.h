/* Short ways to read a report, for the code that prints it. What is missing is 0 or empty. */
#pragma once

#include "base/printable.h"

#include <stdbool.h>

static inline long long field_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline const char *field_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline void field_print(const json_t *object, const char *key)
{
    printable_print(stdout, field_text(object, key));
}

#define EACH_ITEM(item, array)                                                            \
    for (size_t item##_place = 0, item##_once = 1; item##_place < json_array_size(array); \
         item##_place++, item##_once = 1)                                                 \
        for (json_t *item = json_array_get(array, item##_place); item##_once; item##_once = 0)
