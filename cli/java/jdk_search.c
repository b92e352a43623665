/* Looks where JDKs usually are, and reads their versions. */
#include "cli/java/jdk_search.h"

#include "replay/worlds/live/packed_resource.h"
#include "vm/classlib/versions.h"
#include "vm/launch/option_syntax.h"
#include "vm/launch/options.h"

#include <err.h>
#include <glob.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const char remedy[] =
    "install OpenJDK " LIBRARY_VERSIONS " (Debian: default-jdk-headless) or set JAVA_HOME to it";

static bool join_path(char path[PATH_MAX], const char *directory, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX;
}

/* A recording may name the directory, so this must not wait for a pipe or read a device. */
static FILE *open_in(const char *directory, const char *name)
{
    char path[PATH_MAX];
    struct stat status;
    return join_path(path, directory, name) && stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "re")
                                                                                                   : NULL;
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

static bool read_release_version(const char *home, char version[JDK_VERSION_CHARS])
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
static bool read_image_version(const char *home, char version[JDK_VERSION_CHARS])
{
    enum { MAJOR_VERSION_OFFSET = 7 };
    FILE *file = open_in(home, "lib/modules");
    if (!file)
        return false;
    size_t length = (size_t)lseek(fileno(file), 0, SEEK_END);
    void *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE, fileno(file), 0);
    fclose(file);
    if (bytes == MAP_FAILED)
        return false;
    struct jimage image;
    struct jimage_resource object;
    LOCAL_BUFFER(plain);
    bool found = !jimage_open(&image, bytes, length) &&
                 jimage_find_class(&image, "java.base", "java/lang/Object", &object) == JIMAGE_FOUND &&
                 packed_resource_unpack(&image, &object, &plain) && object.length > MAJOR_VERSION_OFFSET;
    if (found)
        snprintf(version, JDK_VERSION_CHARS, "%d", object.bytes[MAJOR_VERSION_OFFSET] - LIBRARY_CLASS_FILE_OFFSET);
    munmap(bytes, length);
    return found;
}

static bool read_version(const char *home, char version[JDK_VERSION_CHARS])
{
    return read_release_version(home, version) || read_image_version(home, version);
}

static uint64_t first_number(const char *version)
{
    return strtoul(version, NULL, 10);
}

static bool has_image(const char *home)
{
    char image[PATH_MAX];
    return join_path(image, home, "lib/modules") && access(image, R_OK) == 0;
}

static bool is_usable_jdk(const char *home, const char *origin, char version[JDK_VERSION_CHARS])
{
    if (!read_version(home, version))
        warnx("%s (%s) is not a JDK: it has neither a release file nor a class library; %s", home, origin, remedy);
    else if (!library_is_known(first_number(version)))
        warnx("%s (%s) is Java %s, and reprise needs " LIBRARY_VERSIONS "; %s", home, origin, version, remedy);
    else if (!has_image(home))
        warnx("%s (%s) is not a whole JDK: lib/modules cannot be read; %s", home, origin, remedy);
    else
        return true;
    return false;
}

char *jdk_search_usual(char version[JDK_VERSION_CHARS])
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

struct jdk jdk_of_launch(char *const *arguments, size_t count)
{
    const char *const *words = (const char *const *)arguments;
    /* A launch that names no version is of the time when there was only one. */
    return (struct jdk){option_find_first(words, count, OPTION_IMPLIED "-Djava.home="),
                        option_find_first(words, count, OPTION_JDK) ?: "17"};
}

enum likeness { UNLIKE, SAME_FEATURES, SAME_UPDATE };

struct best_match {
    const char *wanted;
    enum likeness likeness;
    char *home;
};

static void offer(struct best_match *best, const char *home)
{
    char version[JDK_VERSION_CHARS];
    if (!home || !*home || !read_version(home, version) || !has_image(home))
        return;
    enum likeness likeness = strcmp(version, best->wanted) == 0                    ? SAME_UPDATE
                             : first_number(version) == first_number(best->wanted) ? SAME_FEATURES
                                                                                   : UNLIKE;
    if (likeness <= best->likeness)
        return;
    free(best->home);
    *best = (struct best_match){best->wanted, likeness, realpath(home, NULL)};
}

static char *search_better_than(enum likeness likeness, struct jdk recorded)
{
    struct best_match best = {recorded.version, likeness, NULL};
    /* The first wins among equals, and the program knows the JDK's files by their recorded paths. */
    offer(&best, recorded.home);
    offer(&best, getenv("JAVA_HOME"));
    char *on_path = home_of_java_on_path();
    offer(&best, on_path);
    free(on_path);
    glob_t installed = {0};
    glob("/usr/lib/jvm/*", 0, NULL, &installed);
    for (size_t i = 0; i < installed.gl_pathc; i++)
        offer(&best, installed.gl_pathv[i]);
    globfree(&installed);
    return best.home;
}

char *jdk_search_like(struct jdk recorded)
{
    return search_better_than(UNLIKE, recorded);
}

char *jdk_search_same(struct jdk recorded)
{
    return search_better_than(SAME_FEATURES, recorded);
}
