/* What `java` learns from the host before it starts a VM. */
#include "cli/java/java_host.h"

#include "vm/classfile/jimage.h"
#include "vm/classlib/versions.h"

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STATUS_FAILURE = 125, VERSION_CHARS = 64 };

static const char remedy[] =
    "install OpenJDK " LIBRARY_VERSIONS " (Debian: default-jdk-headless) or set JAVA_HOME to it";

static bool join_path(char path[PATH_MAX], const char *directory, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX;
}

static FILE *open_in(const char *directory, const char *name)
{
    char path[PATH_MAX];
    return join_path(path, directory, name) ? fopen(path, "re") : NULL;
}

static char *home_of_java_on_path(void)
{
    const char *path = getenv("PATH");
    for (size_t length = 0; path && *path; path += length + (path[length] == ':')) {
        length = strcspn(path, ":");
        char java[PATH_MAX], real[PATH_MAX];
        if (length && snprintf(java, sizeof java, "%.*s/java", (int)length, path) < PATH_MAX &&
            access(java, X_OK) == 0 && realpath(java, real))
            return strdup(dirname(dirname(real)));
    }
    return NULL;
}

static bool read_release_version(const char *home, char version[VERSION_CHARS])
{
    FILE *release = open_in(home, "release");
    if (!release)
        return false;
    bool found = false;
    for (char line[LINE_MAX]; !found && fgets(line, sizeof line, release);)
        found = sscanf(line, "JAVA_VERSION=\"%63[^\"]", version) == 1;
    fclose(release);
    return found;
}

/* Some builds have no release file. The version of the library's own class files then tells which Java it is. */
static bool read_image_version(const char *home, char version[VERSION_CHARS])
{
    enum { MAJOR_VERSION_OFFSET = 7 };
    char path[PATH_MAX];
    int descriptor = join_path(path, home, "lib/modules") ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    size_t length = (size_t)lseek(descriptor, 0, SEEK_END);
    void *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    struct jimage image;
    struct jimage_resource object;
    bool found = !jimage_open(&image, bytes, length) &&
                 jimage_find_class(&image, "java.base", "java/lang/Object", &object) == JIMAGE_FOUND &&
                 object.length > MAJOR_VERSION_OFFSET;
    if (found)
        snprintf(version, VERSION_CHARS, "%d", object.bytes[MAJOR_VERSION_OFFSET] - LIBRARY_CLASS_FILE_OFFSET);
    munmap(bytes, length);
    return found;
}

static bool is_usable_jdk(const char *home, const char *origin, unsigned *feature_version)
{
    char version[VERSION_CHARS], image[PATH_MAX];
    if (!read_release_version(home, version) && !read_image_version(home, version))
        warnx("%s (%s) is not a JDK: it has neither a release file nor a class library; %s", home, origin, remedy);
    else if (!library_is_known(*feature_version = (unsigned)strtoul(version, NULL, 10)))
        warnx("%s (%s) is Java %s, and reprise needs " LIBRARY_VERSIONS "; %s", home, origin, version, remedy);
    else if (!join_path(image, home, "lib/modules") || access(image, R_OK) != 0)
        warnx("%s (%s) is not a whole JDK: lib/modules cannot be read; %s", home, origin, remedy);
    else
        return true;
    return false;
}

char *java_host_find_jdk(unsigned *version)
{
    const char *variable = getenv("JAVA_HOME");
    bool is_set = variable && *variable;
    char *home = is_set ? realpath(variable, NULL) : home_of_java_on_path();
    if (!home && is_set)
        warnx("there is no JDK at %s (JAVA_HOME); %s", variable, remedy);
    else if (!home)
        warnx("no JDK: JAVA_HOME is not set and there is no java on the path; %s", remedy);
    else if (is_usable_jdk(home, is_set ? "JAVA_HOME" : "the java on the path", version))
        return home;
    free(home);
    return NULL;
}

static int is_jar(const struct dirent *entry)
{
    const char *suffix = strrchr(entry->d_name, '.');
    return suffix && (strcmp(suffix, ".jar") == 0 || strcmp(suffix, ".JAR") == 0) && !strchr(entry->d_name, ':');
}

static int by_name(const struct dirent **left, const struct dirent **right)
{
    return strcmp((*left)->d_name, (*right)->d_name);
}

/* False if the entry is to stay as it is. */
static bool print_jars(FILE *out, const char *entry, int length)
{
    char path[PATH_MAX];
    if (length == 0 || entry[length - 1] != '*' || (length > 1 && entry[length - 2] != '/') ||
        snprintf(path, sizeof path, "%.*s", length, entry) >= PATH_MAX || access(path, F_OK) == 0)
        return false;
    path[length - 1] = '\0';
    struct dirent **jars = NULL;
    int count = scandir(*path ? path : ".", &jars, is_jar, by_name);
    for (int i = 0; i < count; i++) {
        fprintf(out, "%s%s%s", i ? ":" : "", path, jars[i]->d_name);
        free(jars[i]);
    }
    free(jars);
    return count > 0;
}

char *java_host_expand_class_path(const char *class_path)
{
    char *expanded = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&expanded, &size);
    for (const char *entry = class_path; out; entry++) {
        int length = (int)strcspn(entry, ":");
        if (!print_jars(out, entry, length))
            fprintf(out, "%.*s", length, entry);
        entry += length;
        if (!*entry)
            break;
        fputc(':', out);
    }
    if (!out || fclose(out) != 0)
        errx(STATUS_FAILURE, "out of memory");
    return expanded;
}
