/* Finds this process's control groups through /proc, and reads the limits on the way up from each. */
#include "replay/worlds/live/host_limits.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/sysinfo.h>

/* In place of a version 1 controller's name. */
static const char unified[] = "";

struct group {
    char directory[PATH_MAX];
    size_t mount_length; /* of the part of `directory` above which no group can be seen */
};

static bool is_listed(const char *name, char *list)
{
    for (const char *each; (each = strsep(&list, ","));)
        if (strcmp(each, name) == 0)
            return true;
    return false;
}

static bool find_membership(const char *controller, char path[PATH_MAX])
{
    FILE *memberships = fopen("/proc/self/cgroup", "re");
    if (!memberships)
        return false;
    bool found = false;
    for (char line[PATH_MAX]; !found && fgets(line, sizeof line, memberships);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if ((found = rest && is_listed(controller, controllers)))
            snprintf(path, PATH_MAX, "%.*s", (int)strcspn(rest, "\n"), rest);
    }
    fclose(memberships);
    return found;
}

/* The table of mounts writes a blank or a backslash as a backslash and three octal digits. */
static char *unescape(char *path)
{
    char *end = path;
    for (const char *next = path; *next; next++) {
        bool is_escape = next[0] == '\\' && strspn(next + 1, "01234567") >= 3;
        *end++ = (char)(is_escape ? (next[1] - '0') << 6 | (next[2] - '0') << 3 | (next[3] - '0') : next[0]);
        next += is_escape ? 3 : 0;
    }
    *end = '\0';
    return path;
}

struct mount {
    const char *root, *point; /* the group that is mounted, and where */
};

/* Whether this line of the table mounts the controller's hierarchy. `mount` then points into the line. */
static bool parse_mount(char *line, const char *controller, struct mount *mount)
{
    enum { ROOT = 3, POINT, LEADING_FIELDS };
    char *leading[LEADING_FIELDS], *rest = strstr(line, " - ");
    if (!rest)
        return false;
    rest += strlen(" - ");
    const char *type = strsep(&rest, " ");
    strsep(&rest, " ");
    if (*controller ? strcmp(type, "cgroup") != 0 || !is_listed(controller, strsep(&rest, "\n"))
                    : strcmp(type, "cgroup2") != 0)
        return false;
    for (size_t i = 0; i < LEADING_FIELDS; i++)
        if (!(leading[i] = strsep(&line, " ")))
            return false;
    *mount = (struct mount){unescape(leading[ROOT]), unescape(leading[POINT])};
    return true;
}

/* What follows `root` in the path of a group, or NULL if the group is not below it. */
static const char *below(const char *root, const char *path)
{
    size_t length = strcmp(root, "/") == 0 ? 0 : strlen(root);
    bool is_below = strncmp(path, root, length) == 0 && (path[length] == '/' || !path[length]) && !strstr(path, "/../");
    return is_below ? path + length : NULL;
}

/* A container may mount its own group under a name that the process does not know it by. So if no mount holds the
 * group, the top of one stands for it. */
static bool find_group(const char *controller, struct group *group)
{
    char path[PATH_MAX], *line = NULL;
    FILE *mounts = find_membership(controller, path) ? fopen("/proc/self/mountinfo", "re") : NULL;
    if (!mounts)
        return false;
    bool found = false;
    const char *rest = NULL;
    for (size_t capacity = 0; !rest && getline(&line, &capacity, mounts) > 0;) {
        struct mount mount;
        if (!parse_mount(line, controller, &mount))
            continue;
        rest = below(mount.root, path);
        group->mount_length = strlen(mount.point);
        found = snprintf(group->directory, PATH_MAX, "%s%s", mount.point, rest ?: "") < PATH_MAX;
    }
    free(line);
    fclose(mounts);
    return found;
}

static bool go_to_parent(struct group *group)
{
    char *slash = strrchr(group->directory + group->mount_length, '/');
    if (slash)
        *slash = '\0';
    return slash != NULL;
}

/* The number at that index in the first line that starts with `label`. 0 if there is none, or it says "no limit". */
static uint64_t read_number(const struct group *group, const char *name, const char *label, unsigned index)
{
    char path[PATH_MAX], line[LINE_MAX];
    FILE *file = snprintf(path, sizeof path, "%s/%s", group->directory, name) < PATH_MAX ? fopen(path, "re") : NULL;
    if (!file)
        return 0;
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, label, strlen(label)) == 0;
    fclose(file);
    long long number = 0;
    char *rest = line + strlen(label);
    for (unsigned i = 0; found && i <= index; i++)
        number = strtoll(rest, &rest, 10);
    return number > 0 ? (uint64_t)number : 0;
}

static void limit_memory(struct memory_limits *memory, uint64_t limit, uint64_t used)
{
    if (!limit)
        return;
    memory->total_bytes = MIN(memory->total_bytes, limit);
    memory->free_bytes = MIN(memory->free_bytes, limit - MIN(limit, used));
}

struct memory_limits host_limits_memory(bool heeds_groups)
{
    struct sysinfo host = {0};
    sysinfo(&host);
    struct memory_limits memory = {host.totalram * host.mem_unit, host.freeram * host.mem_unit};
    struct group group;
    for (bool more = heeds_groups && find_group(unified, &group); more; more = go_to_parent(&group))
        limit_memory(&memory, read_number(&group, "memory.max", "", 0), read_number(&group, "memory.current", "", 0));
    for (bool more = heeds_groups && find_group("memory", &group); more; more = go_to_parent(&group)) {
        uint64_t used = read_number(&group, "memory.usage_in_bytes", "", 0);
        limit_memory(&memory, read_number(&group, "memory.limit_in_bytes", "", 0), used);
        /* It covers the ancestors that a container cannot see. */
        limit_memory(&memory, read_number(&group, "memory.stat", "hierarchical_memory_limit ", 0), used);
    }
    return memory;
}

static unsigned within_quota(unsigned count, uint64_t quota, uint64_t period)
{
    return quota && period ? (unsigned)MIN(count, howmany(quota, period)) : count;
}

unsigned host_limits_processors(bool heeds_groups)
{
    cpu_set_t set;
    unsigned count = (unsigned)(sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : get_nprocs());
    struct group group;
    for (bool more = heeds_groups && find_group(unified, &group); more; more = go_to_parent(&group))
        count = within_quota(count, read_number(&group, "cpu.max", "", 0), read_number(&group, "cpu.max", "", 1));
    for (bool more = heeds_groups && find_group("cpu", &group); more; more = go_to_parent(&group))
        count = within_quota(count, read_number(&group, "cpu.cfs_quota_us", "", 0),
                             read_number(&group, "cpu.cfs_period_us", "", 0));
    return count;
}
