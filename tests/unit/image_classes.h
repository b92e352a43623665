/* Stands in for the class loaders, so that the verifier can run without a machine: it finds classes in a JDK's image.
 */
#pragma once

#include "vm/arena/pool.h"
#include "vm/classfile/jimage.h"
#include "vm/classfile/key_table.h"
#include "vm/classfile/verifier.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct class
{
    struct classfile *file;
    struct class *super;
};

static struct jimage image;
static struct key_table image_classes;

/* Returns the file's bytes, which the caller may change, or NULL. */
static inline uint8_t *image_map(const char *java_home, size_t *length)
{
    LOCAL_TEXT(path);
    text_printf(&path, "%s/lib/modules", java_home);
    int descriptor = open(text_chars(&path), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return NULL;
    *length = (size_t)lseek(descriptor, 0, SEEK_END);
    uint8_t *bytes = mmap(NULL, *length, PROT_READ | PROT_WRITE, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    return bytes != MAP_FAILED && !jimage_open(&image, bytes, *length) ? bytes : NULL;
}

/* Parses with every check. NULL if the class is absent or refused. */
static inline struct class *image_load(struct class *from, const struct symbol *name)
{
    struct class *class = wide_pointer(*key_table_at(&image_classes, narrow_pointer(name)));
    struct jimage_resource found;
    if (class || jimage_find_class(&image, NULL, name->text, &found) != JIMAGE_FOUND)
        return class;
    struct parse_request request = {.bytes = found.bytes, .length = found.length, .name = name, .privileged = true};
    struct class_error error;
    struct classfile *file = classfile_parse(&request, &error);
    if (!file)
        return NULL;
    class = meta_allocate(sizeof *class);
    *class = (struct class){file, file->super_class ? image_load(from, constant_text(file, file->super_class)) : NULL};
    *key_table_at(&image_classes, narrow_pointer(name)) = narrow_pointer(class);
    return class;
}

static inline const struct classfile *image_file(const struct class *class)
{
    return class->file;
}

static inline struct class *image_super(const struct class *class)
{
    return class->super;
}

static inline size_t image_package_length(const struct class *class)
{
    const char *name = class->file->name->text, *slash = strrchr(name, '/');
    return slash ? (size_t)(slash - name) : 0;
}

static inline bool image_same_package(const struct class *one, const struct class *other)
{
    size_t length = image_package_length(one);
    return length == image_package_length(other) && memcmp(one->file->name->text, other->file->name->text, length) == 0;
}

static const struct class_hierarchy image_hierarchy = {image_load, image_file, image_super, image_same_package, NULL};
