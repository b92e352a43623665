/* Looks names up in a jimage's perfect hash table. Every offset that the image gives is checked before it is used. */
#include "vm/classfile/jimage.h"

#include <string.h>

enum { HEADER_MAGIC, HEADER_VERSION, HEADER_TABLE_LENGTH = 4, HEADER_LOCATIONS, HEADER_STRINGS, HEADER_WORDS };
enum {
    FIELD_END,
    FIELD_MODULE,
    FIELD_PARENT,
    FIELD_BASE,
    FIELD_EXTENSION,
    FIELD_OFFSET,
    FIELD_PACKED,
    FIELD_SIZE,
    FIELDS
};
enum { HASH_MULTIPLIER = 0x01000193 };

/* A resource is called /MODULE/PATH.EXTENSION. It is never put together, so that no name is too long. */
struct resource_name {
    const char *module, *path;
    size_t path_length;
    const char *extension; /* or empty */
    char separator;        /* what a slash in `path` stands for */
};

static uint32_t word_at(const uint8_t *words, size_t index)
{
    uint32_t word;
    memcpy(&word, words + 4 * index, sizeof word);
    return word;
}

const char *jimage_open(struct jimage *image, const void *bytes, size_t length)
{
    if (length < 4UL * HEADER_WORDS || word_at(bytes, HEADER_MAGIC) != 0xcafedada)
        return "it is not a jimage file of this machine's byte order";
    if (word_at(bytes, HEADER_VERSION) != 1 << 16)
        return "its jimage version is not 1.0";
    *image = (struct jimage){
        .table_length = word_at(bytes, HEADER_TABLE_LENGTH),
        .locations_size = word_at(bytes, HEADER_LOCATIONS),
        .strings_size = word_at(bytes, HEADER_STRINGS),
    };
    size_t index_size = 4UL * HEADER_WORDS + 8UL * image->table_length + image->locations_size + image->strings_size;
    if (index_size > length)
        return "it ends inside its index";
    image->redirects = (const uint8_t *)bytes + 4UL * HEADER_WORDS;
    image->offsets = image->redirects + 4UL * image->table_length;
    image->locations = image->offsets + 4UL * image->table_length;
    image->strings = (const char *)image->locations + image->locations_size;
    image->data = (const uint8_t *)bytes + index_size;
    image->data_size = length - index_size;
    if (image->table_length == 0 || image->strings_size == 0 || image->strings[image->strings_size - 1])
        return "its index is damaged";

    struct jimage_resource object;
    enum jimage_outcome outcome = jimage_find_class(image, NULL, "java/lang/Object", &object);
    if (outcome == JIMAGE_ABSENT)
        return "it does not hold java.lang.Object";
    return outcome == JIMAGE_DAMAGED ? "it is damaged or cut short" : NULL;
}

static char path_char(const struct resource_name *name, size_t index)
{
    return name->path[index] == '/' ? name->separator : name->path[index];
}

static uint32_t hash_text(uint32_t hash, const char *text)
{
    for (; *text; text++)
        hash = hash * HASH_MULTIPLIER ^ (uint8_t)*text;
    return hash;
}

static uint32_t hash_name(const struct resource_name *name, uint32_t seed)
{
    uint32_t hash = hash_text(hash_text(hash_text(seed, "/"), name->module), "/");
    for (size_t i = 0; i < name->path_length; i++)
        hash = hash * HASH_MULTIPLIER ^ (uint8_t)path_char(name, i);
    if (*name->extension)
        hash = hash_text(hash_text(hash, "."), name->extension);
    return hash & INT32_MAX;
}

static bool read_location(const struct jimage *image, size_t at, uint64_t fields[FIELDS])
{
    while (at < image->locations_size) {
        uint8_t header = image->locations[at++];
        size_t field = header >> 3, size = (header & 7U) + 1;
        if (field == FIELD_END)
            return true;
        if (field >= FIELDS || size > image->locations_size - at)
            return false;
        for (fields[field] = 0; size > 0; size--)
            fields[field] = fields[field] << 8 | image->locations[at++];
        if (field <= FIELD_EXTENSION && fields[field] >= image->strings_size)
            return false;
    }
    return false;
}

/* Steps over `text` if the path goes on with it. */
static bool path_continues(const struct resource_name *name, size_t *at, const char *text)
{
    for (; *text; text++)
        if (*at == name->path_length || path_char(name, (*at)++) != *text)
            return false;
    return true;
}

static bool location_is(const struct jimage *image, const uint64_t fields[FIELDS], const struct resource_name *name)
{
    const char *parent = image->strings + fields[FIELD_PARENT];
    size_t at = 0;
    return strcmp(image->strings + fields[FIELD_MODULE], name->module) == 0 &&
           strcmp(image->strings + fields[FIELD_EXTENSION], name->extension) == 0 &&
           (!*parent || (path_continues(name, &at, parent) && path_continues(name, &at, "/"))) &&
           path_continues(name, &at, image->strings + fields[FIELD_BASE]) && at == name->path_length;
}

static enum jimage_outcome find_resource(const struct jimage *image, const struct resource_name *name,
                                         struct jimage_resource *found)
{
    uint32_t redirect = word_at(image->redirects, hash_name(name, HASH_MULTIPLIER) % image->table_length);
    if (redirect == 0)
        return JIMAGE_ABSENT;
    uint32_t index = redirect > INT32_MAX ? ~redirect : hash_name(name, redirect) % image->table_length;
    uint64_t fields[FIELDS] = {0};
    if (index >= image->table_length || !read_location(image, word_at(image->offsets, index), fields))
        return JIMAGE_DAMAGED;
    if (!location_is(image, fields, name))
        return JIMAGE_ABSENT;
    uint64_t length = fields[FIELD_PACKED] ?: fields[FIELD_SIZE];
    if (fields[FIELD_OFFSET] > image->data_size || length > image->data_size - fields[FIELD_OFFSET])
        return JIMAGE_DAMAGED;
    *found = (struct jimage_resource){image->strings + fields[FIELD_MODULE], image->data + fields[FIELD_OFFSET], length,
                                      fields[FIELD_PACKED] != 0};
    return JIMAGE_FOUND;
}

/* A package's resource lists the modules that have it or a package below it, each as (is empty, name). */
static enum jimage_outcome find_module(const struct jimage *image, const char *package, size_t length,
                                       const char **module)
{
    struct jimage_resource list;
    enum jimage_outcome outcome =
        find_resource(image, &(struct resource_name){"packages", package, length, "", '.'}, &list);
    if (outcome != JIMAGE_FOUND)
        return outcome;
    for (size_t i = 0; i < list.length / 8; i++) {
        uint32_t name = word_at(list.bytes, 2 * i + 1);
        if (name >= image->strings_size)
            return JIMAGE_DAMAGED;
        if (!word_at(list.bytes, 2 * i)) {
            *module = image->strings + name;
            return JIMAGE_FOUND;
        }
    }
    return JIMAGE_ABSENT;
}

const char *jimage_package_module(const struct jimage *image, const char *package, size_t length)
{
    const char *module = NULL;
    find_module(image, package, length, &module);
    return module;
}

enum jimage_outcome jimage_find_class(const struct jimage *image, const char *module, const char *name,
                                      struct jimage_resource *found)
{
    if (!module) {
        const char *slash = strrchr(name, '/');
        enum jimage_outcome outcome = slash ? find_module(image, name, (size_t)(slash - name), &module) : JIMAGE_ABSENT;
        if (outcome != JIMAGE_FOUND)
            return outcome;
    }
    return find_resource(image, &(struct resource_name){module, name, strlen(name), "class", '/'}, found);
}
