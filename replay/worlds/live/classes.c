/* The boot loader's class files: from the JDK's image, and from the directories and jars of -Xbootclasspath/a. */
#include "replay/worlds/live/own_classes.h"
#include "replay/worlds/live/packed_resource.h"
#include "replay/worlds/live/parts.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zip.h>

struct open_jar {
    struct open_jar *next;
    zip_t *archive; /* NULL if the path is not a jar */
    char path[];
};

struct live_classes {
    void *bytes;
    size_t length;
    struct jimage image;
    struct buffer unpacked; /* the class that was asked for last, if the image is compressed */
    struct open_jar *jars;
};

/* Returns NULL, or why the file cannot serve. */
static const char *map_image(struct live_classes *classes, int file)
{
    struct stat status;
    if (fstat(file, &status) < 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return "it is empty, or not a regular file";
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return strerror(errno);
    classes->bytes = bytes;
    classes->length = (size_t)status.st_size;
    const char *refusal = jimage_open(&classes->image, bytes, classes->length);
    if (refusal)
        return refusal;
    struct jimage_resource object;
    if (jimage_find_class(&classes->image, "java.base", "java/lang/Object", &object) != JIMAGE_FOUND)
        return "its java.base has no java.lang.Object";
    return packed_resource_unpack(&classes->image, &object, &classes->unpacked)
               ? NULL
               : "it is damaged, or compressed by an unknown method";
}

bool live_classes_create(struct live_world *world, const char *java_home, char *error, size_t error_size)
{
    world->classes = live_grow(NULL, 0, 1, sizeof *world->classes);
    char path[PATH_MAX + 1]; /* what is cut short at this size is too long to open */
    snprintf(path, sizeof path, "%s/lib/modules", java_home);
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *refusal = file < 0 ? strerror(errno) : map_image(world->classes, file);
    if (file >= 0)
        close(file);
    if (refusal)
        snprintf(error, error_size, "cannot use the JDK's class image %s: %s", path, refusal);
    return !refusal;
}

void live_classes_destroy(struct live_world *world)
{
    struct live_classes *classes = world->classes;
    for (struct open_jar *jar = classes->jars, *next; jar; jar = next) {
        next = jar->next;
        if (jar->archive)
            zip_discard(jar->archive);
        free(jar);
    }
    if (classes->bytes)
        munmap(classes->bytes, classes->length);
    buffer_free(&classes->unpacked);
    free(classes);
}

static int64_t find_own_class(struct world_call *call, const char *name)
{
    for (const struct own_class *class = own_classes; class->name; class ++)
        if (strcmp(class->name, name) == 0) {
            call->output = class->bytes;
            return 0;
        }
    return -ENOENT;
}

LIVE(boot_class)
{
    const char *name = live_input_text(world, call, 0);
    struct jimage_resource found;
    enum jimage_outcome outcome = jimage_find_class(&world->classes->image, NULL, name, &found);
    if (outcome != JIMAGE_FOUND)
        return outcome == JIMAGE_ABSENT ? find_own_class(call, name) : -EIO;
    if (!packed_resource_unpack(&world->classes->image, &found, &world->classes->unpacked))
        return -EIO;
    call->output = (struct world_bytes){found.bytes, found.length};
    return 0;
}

LIVE(boot_package)
{
    const char *module = jimage_package_module(&world->classes->image, call->inputs[0].data, call->inputs[0].length);
    if (!module)
        return -ENOENT;
    call->output = (struct world_bytes){module, strlen(module)};
    return 0;
}

static zip_t *jar_at(struct live_classes *classes, const char *path)
{
    for (struct open_jar *jar = classes->jars; jar; jar = jar->next)
        if (strcmp(jar->path, path) == 0)
            return jar->archive;
    size_t size = strlen(path) + 1;
    struct open_jar *jar = live_grow(NULL, 0, 1, sizeof *jar + size);
    memcpy(jar->path, path, size);
    /* libzip takes over a descriptor, but its own copy of that would not be close-on-exec. */
    FILE *file = fopen(path, "rbe");
    zip_source_t *source = file ? zip_source_filep_create(file, 0, -1, NULL) : NULL;
    jar->archive = source ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!source && file)
        fclose(file);
    else if (!jar->archive)
        zip_source_free(source);
    jar->next = classes->jars;
    classes->jars = jar;
    return jar->archive;
}

static bool read_from_jar(struct live_world *world, struct world_call *call, zip_t *archive, const char *name)
{
    zip_stat_t status;
    if (zip_stat(archive, name, ZIP_FL_ENC_RAW, &status) < 0 || status.size > INT32_MAX)
        return false;
    zip_file_t *entry = zip_fopen_index(archive, status.index, 0);
    if (!entry)
        return false;
    bool whole = zip_fread(entry, live_output(world, call, status.size), status.size) == (zip_int64_t)status.size;
    zip_fclose(entry);
    return whole;
}

static bool read_from_directory(struct live_world *world, struct world_call *call, const char *directory,
                                const char *name)
{
    char path[2 * PATH_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    struct stat status;
    FILE *file =
        stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= INT32_MAX ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    size_t size = (size_t)status.st_size;
    bool whole = fread(live_output(world, call, size), 1, size, file) == size;
    fclose(file);
    return whole;
}

LIVE(boot_appended)
{
    char name[PATH_MAX + 1];
    if (snprintf(name, sizeof name, "%s.class", live_input_text(world, call, 0)) > PATH_MAX)
        return -ENOENT;
    const char *container = live_input_text(world, call, 1);
    zip_t *archive = jar_at(world->classes, container);
    if (archive ? read_from_jar(world, call, archive, name) : read_from_directory(world, call, container, name))
        return 0;
    call->output.length = 0;
    return -ENOENT;
}
