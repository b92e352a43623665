/* Which time zone the host is in. */
#include "replay/worlds/live/live_world.h"

#include <fts.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define LOCAL_RULES "/etc/localtime"
#define ALL_RULES "/usr/share/zoneinfo"

static const char *without_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

static bool holds_local_rules(const char *path)
{
    FILE *candidate = fopen(path, "rbe"), *local = fopen(LOCAL_RULES, "rbe");
    bool same = candidate && local;
    for (int byte = 0; same && byte != EOF;)
        same = (byte = getc(candidate)) == getc(local);
    if (candidate)
        fclose(candidate);
    if (local)
        fclose(local);
    return same;
}

/* For a host whose rules are a copy, as in many containers: stores the path of the file that they were copied from. */
static bool find_original(char *path, size_t size)
{
    struct stat local;
    if (stat(LOCAL_RULES, &local) < 0)
        return false;
    /* UTC has many aliases, so it is tried first. */
    snprintf(path, size, ALL_RULES "/UTC");
    bool found = holds_local_rules(path);
    FTS *walk = found ? NULL : fts_open((char *[]){ALL_RULES, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!walk)
        return found;
    for (const FTSENT *entry; !found && (entry = fts_read(walk));) {
        found = entry->fts_info == FTS_F && entry->fts_statp->st_size == local.st_size &&
                strcmp(entry->fts_name, "posixrules") != 0 && holds_local_rules(entry->fts_path);
        if (found)
            snprintf(path, size, "%s", entry->fts_path);
    }
    fts_close(walk);
    return found;
}

static const char *name_in_path(const char *path)
{
    const char *folder = strstr(path, "zoneinfo/");
    return folder ? strchr(folder, '/') + 1 : NULL;
}

LIVE(time_zone)
{
    char path[PATH_MAX] = {0};
    const char *name = getenv("TZ");
    if (!name || !*name)
        name = readlink(LOCAL_RULES, path, sizeof path - 1) > 0 ? name_in_path(path) : NULL;
    if (!name && find_original(path, sizeof path))
        name = name_in_path(path);
    if (!name)
        return -ENOENT;
    name = without_prefix(without_prefix(name, ":"), "posix/");
    live_output_append(world, call, name, strlen(name));
    return 0;
}

LIVE(time_zone_offset)
{
    tzset();
    time_t now = time(NULL);
    struct tm local;
    int64_t seconds = localtime_r(&now, &local) ? local.tm_gmtoff : 0;
    live_output_append(world, call, &seconds, sizeof seconds);
    return 0;
}
