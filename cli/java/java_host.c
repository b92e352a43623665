/* What `java` learns from the host before it starts a VM. */
#include "cli/java/java_host.h"

#include <dirent.h>
#include <err.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATUS_FAILURE = 125, JAVA_FEATURE_VERSION = 17, VERSION_CHARS = 64, DEFAULT_CPU_PERIOD = 100000 };

static const char remedy[] = "install OpenJDK 17 (Debian: openjdk-17-jdk-headless) or set JAVA_HOME to it";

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

static bool read_version(const char *home, char version[VERSION_CHARS])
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

static bool is_usable_jdk(const char *home, const char *origin)
{
    char version[VERSION_CHARS], image[PATH_MAX];
    if (!read_version(home, version))
        warnx("%s (%s) is not a JDK: it has no release file; %s", home, origin, remedy);
    else if (strtol(version, NULL, 10) != JAVA_FEATURE_VERSION)
        warnx("%s (%s) is Java %s, and reprise needs 17; %s", home, origin, version, remedy);
    else if (!join_path(image, home, "lib/modules") || access(image, R_OK) != 0)
        warnx("%s (%s) is not a whole JDK: lib/modules cannot be read; %s", home, origin, remedy);
    else
        return true;
    return false;
}

char *java_host_find_jdk(void)
{
    const char *variable = getenv("JAVA_HOME");
    bool is_set = variable && *variable;
    char *home = is_set ? realpath(variable, NULL) : home_of_java_on_path();
    if (!home && is_set)
        warnx("there is no JDK at %s (JAVA_HOME); %s", variable, remedy);
    else if (!home)
        warnx("no JDK: JAVA_HOME is not set and there is no java on the path; %s", remedy);
    else if (is_usable_jdk(home, is_set ? "JAVA_HOME" : "the java on the path"))
        return home;
    free(home);
    return NULL;
}

/* This process's group under a version 1 controller or, for "", in the version 2 hierarchy. */
static void find_group(const char *controller, char group[PATH_MAX])
{
    *group = '\0';
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        for (const char *each; rest && (each = strsep(&controllers, ","));)
            if (strcmp(each, controller) == 0)
                snprintf(group, PATH_MAX, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    fclose(groups);
}

/* Reads a control group's file of one or two numbers. Inside a container the group is the root of the hierarchy. The
 * first is 0 where there is no limit; the second stays if the file has none. */
static uint64_t read_limit(const char *controller, const char *name, uint64_t *second)
{
    char group[PATH_MAX], root[PATH_MAX], directory[PATH_MAX], line[LINE_MAX];
    find_group(controller, group);
    join_path(root, "/sys/fs/cgroup", controller);
    FILE *file = join_path(directory, root, group) ? open_in(directory, name) : NULL;
    if (!file && !(file = open_in(root, name)))
        return 0;
    long long first = 0;
    char *rest = NULL;
    if (fgets(line, sizeof line, file) && (first = strtoll(line, &rest, 10)) > 0 && second && *rest == ' ')
        *second = strtoull(rest, NULL, 10);
    fclose(file);
    return first > 0 ? (uint64_t)first : 0;
}

uint64_t java_host_memory(void)
{
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t limit = read_limit("", "memory.max", NULL);
    if (!limit)
        limit = read_limit("memory", "memory.limit_in_bytes", NULL);
    return limit && limit < physical ? limit : physical;
}

unsigned java_host_processors(void)
{
    cpu_set_t set;
    uint64_t count = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : sysconf(_SC_NPROCESSORS_ONLN);
    uint64_t period = DEFAULT_CPU_PERIOD;
    uint64_t quota = read_limit("", "cpu.max", &period);
    if (!quota && (quota = read_limit("cpu", "cpu.cfs_quota_us", NULL)))
        period = read_limit("cpu", "cpu.cfs_period_us", NULL);
    uint64_t allowed = quota && period ? (quota + period - 1) / period : count;
    return (unsigned)(allowed < count ? allowed : count);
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
