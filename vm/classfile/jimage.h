/* Reads the JDK's lib/modules image from memory. It keeps no state and allocates nothing, so any layer may call it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct jimage {
    uint32_t table_length, locations_size, strings_size;
    const uint8_t *redirects, *offsets, *locations;
    const char *strings;
    const uint8_t *data;
    size_t data_size;
};

struct jimage_resource {
    const char *module; /* all three point into the image */
    const uint8_t *bytes;
    size_t length;
    bool is_packed; /* by jlink's --compress */
};

enum jimage_outcome { JIMAGE_FOUND, JIMAGE_ABSENT, JIMAGE_DAMAGED };

/* `bytes` is the whole file, and must outlive `image`. Returns NULL, or a constant text that says why it is refused. */
const char *jimage_open(struct jimage *image, const void *bytes, size_t length);

/* By internal name, such as java/lang/Object, in `module` or, if that is NULL, in the module that holds its package. */
enum jimage_outcome jimage_find_class(const struct jimage *image, const char *module, const char *name,
                                      struct jimage_resource *found);

/* The module that holds the classes of a package, or NULL. Its parts may be separated by slashes or by dots. */
const char *jimage_package_module(const struct jimage *image, const char *package, size_t length);
