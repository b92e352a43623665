/* What the host says about itself: clocks, locale, accounts, terminal and resources. */
#include "base/host_clock.h"
#include "replay/worlds/live/host_limits.h"
#include "replay/worlds/live/live.h"
#include "replay/worlds/live/parts.h"

#include <grp.h>
#include <langinfo.h>
#include <limits.h>
#include <locale.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

int64_t live_steady_nanos(void)
{
    return host_clock_nanos(CLOCK_MONOTONIC);
}

int64_t live_wall_nanos(void)
{
    return host_clock_nanos(CLOCK_REALTIME);
}

LIVE(wall_clock)
{
    return live_wall_nanos();
}

LIVE(steady_clock)
{
    return live_steady_nanos();
}

/* The locale that the environment asks for. It is never made the process's: that would change how the machine formats
 * numbers. Free it with freelocale. */
static locale_t user_locale(void)
{
    locale_t locale = newlocale(LC_ALL_MASK, "", (locale_t)0);
    return locale ? locale : newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static void put_property(struct live_world *world, struct world_call *call, const char *prefix, const char *name,
                         const char *value)
{
    if (!value)
        return;
    live_output_append(world, call, prefix, strlen(prefix));
    live_output_text(world, call, name);
    live_output_text(world, call, value);
}

/* A table is pairs of the C library's word and Java's, and ends in NULL. */
static const char *translate(const char *const *table, const char *word, const char *otherwise)
{
    for (; word && *table; table += 2)
        if (strcmp(table[0], word) == 0)
            return table[1];
    return otherwise;
}

/* Ends `text` at the separator, and returns what followed; NULL if there is none. */
static char *cut_at(char *text, char separator)
{
    char *rest = strchr(text, separator);
    if (rest)
        *rest++ = 0;
    return rest;
}

/* Takes apart language[_COUNTRY][.encoding][@modifier]. */
static void put_locale(struct live_world *world, struct world_call *call, const char *prefix, const char *name)
{
    static const char *const whole_names[] = {"C", "en_US", "POSIX", "en_US", NULL};
    static const char *const languages[] = {"C", "en", "POSIX", "en", "he", "iw", "id", "in", NULL};
    static const char *const scripts[] = {"cyrillic", "Cyrl",  "devanagari", "Deva", "iqtelif",
                                          "Latn",     "latin", "Latn",       NULL};
    static const char *const variants[] = {"nynorsk", "NY", NULL};
    char language[NAME_MAX + 1];
    snprintf(language, sizeof language, "%s", translate(whole_names, name, name));
    const char *modifier = cut_at(language, '@');
    cut_at(language, '.');
    const char *country = cut_at(language, '_');
    put_property(world, call, prefix, "language", translate(languages, language, language));
    put_property(world, call, prefix, "country", country);
    put_property(world, call, prefix, "script", translate(scripts, modifier, NULL));
    put_property(world, call, prefix, "variant", translate(variants, modifier, NULL));
}

static bool expects_paths_beyond_ascii;

void live_expect_path(const char *text)
{
    for (; text && *text; text++)
        expects_paths_beyond_ascii |= (unsigned char)*text >= 0x80;
}

LIVE(platform)
{
    static const char *const encodings[] = {"", "ISO8859-1", "EUC-JP", "EUC-JP-LINUX", NULL};
    locale_t locale = user_locale();
    const char *codeset = nl_langinfo_l(CODESET, locale), *encoding = translate(encodings, codeset, codeset);
    char room[PATH_MAX];
    const char *directory = getcwd(room, sizeof room);
    live_expect_path(directory);
    bool outgrows_locale = expects_paths_beyond_ascii && strcmp(encoding, "ANSI_X3.4-1968") == 0;
    put_property(world, call, "file.", "encoding", encoding);
    put_property(world, call, "sun.jnu.", "encoding", outgrows_locale ? "UTF-8" : encoding);
    put_property(world, call, "sun.stdout.", "encoding", isatty(live_host_descriptor(world, 1)) ? encoding : NULL);
    put_property(world, call, "sun.stderr.", "encoding", isatty(live_host_descriptor(world, 2)) ? encoding : NULL);
    put_locale(world, call, "format.", nl_langinfo_l(_NL_LOCALE_NAME(LC_CTYPE), locale));
    put_locale(world, call, "display.", nl_langinfo_l(_NL_LOCALE_NAME(LC_MESSAGES), locale));
    freelocale(locale);

    struct utsname system;
    uname(&system);
    put_property(world, call, "os.", "name", system.sysname);
    put_property(world, call, "os.", "version", system.release);
    put_property(world, call, "os.", "arch", strcmp(system.machine, "x86_64") == 0 ? "amd64" : system.machine);

    put_property(world, call, "user.", "dir", directory);
    const struct passwd *user = getpwuid(getuid());
    put_property(world, call, "user.", "name", user ? user->pw_name : "?");
    put_property(world, call, "user.", "home", user ? user->pw_dir : "?");
    return 0;
}

LIVE(error_text)
{
    locale_t locale = user_locale();
    const char *message = strerror_l((int)call->arguments[0], locale);
    live_output_append(world, call, message, strlen(message));
    freelocale(locale);
    return 0;
}

LIVE(account_name)
{
    const struct group *group = call->arguments[0] ? getgrgid((gid_t)call->arguments[1]) : NULL;
    const struct passwd *user = call->arguments[0] ? NULL : getpwuid((uid_t)call->arguments[1]);
    if (!group && !user)
        return -ENOENT;
    const char *name = group ? group->gr_name : user->pw_name;
    live_output_append(world, call, name, strlen(name));
    return 0;
}

LIVE(account_number)
{
    const char *name = live_input_text(world, call, 0);
    if (call->arguments[0]) {
        const struct group *group = getgrnam(name);
        return group ? (int64_t)group->gr_gid : -ENOENT;
    }
    const struct passwd *user = getpwnam(name);
    return user ? (int64_t)user->pw_uid : -ENOENT;
}

LIVE(own_groups)
{
    static gid_t groups[NGROUPS_MAX];
    int count = getgroups(NGROUPS_MAX, groups);
    if (count < 0)
        return -errno;
    live_output_append(world, call, groups, (size_t)count * sizeof *groups);
    return 0;
}

LIVE(terminals)
{
    int64_t mask = 0;
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        mask |= isatty(live_host_descriptor(world, stream)) << stream;
    return mask;
}

LIVE(console_echo)
{
    int host = live_host_descriptor(world, STDIN_FILENO);
    struct termios settings;
    if (tcgetattr(host, &settings) < 0)
        return -errno;
    bool echoed = settings.c_lflag & ECHO;
    settings.c_lflag = call->arguments[0] ? settings.c_lflag | ECHO : settings.c_lflag & ~(tcflag_t)ECHO;
    return tcsetattr(host, TCSANOW, &settings) < 0 ? -errno : echoed;
}

static int64_t descriptor_limit(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
        return -errno;
    return limit.rlim_cur < WORLD_DESCRIPTOR_LIMIT ? (int64_t)limit.rlim_cur : WORLD_DESCRIPTOR_LIMIT;
}

static int64_t open_descriptors(const struct live_world *world)
{
    int64_t count = 0;
    for (size_t number = 0; number < world->descriptor_capacity; number++)
        count += world->descriptors[number].host >= 0;
    return count;
}

/* One of the numbers on the first line of a file, times `unit`. */
static int64_t number_in(const char *path, int column, int64_t unit)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return -errno;
    char line[128], *rest = fgets(line, sizeof line, file);
    int64_t number = -EIO;
    for (; rest && column >= 0; column--)
        number = strtol(rest, &rest, 10) * unit;
    fclose(file);
    return number;
}

LIVE(host_figure)
{
    struct sysinfo system;
    if (sysinfo(&system) < 0)
        return -errno;
    switch ((enum world_figure)call->arguments[0]) {
    case WORLD_FIGURE_DESCRIPTOR_LIMIT:
        return descriptor_limit();
    case WORLD_FIGURE_OPEN_DESCRIPTORS:
        return open_descriptors(world);
    case WORLD_FIGURE_START_NANOS:
        return world->wall_start;
    case WORLD_FIGURE_UPTIME_NANOS:
        return live_steady_nanos() - world->steady_start;
    case WORLD_FIGURE_PROCESS_CPU_NANOS:
        return host_clock_nanos(CLOCK_PROCESS_CPUTIME_ID);
    case WORLD_FIGURE_VIRTUAL_BYTES:
        return number_in("/proc/self/statm", 0, getpagesize());
    case WORLD_FIGURE_MEMORY_BYTES:
        return (int64_t)(system.totalram * system.mem_unit);
    case WORLD_FIGURE_FREE_MEMORY_BYTES:
        return (int64_t)(system.freeram * system.mem_unit);
    case WORLD_FIGURE_ALLOWED_MEMORY_BYTES:
        return (int64_t)host_limits_memory(true).total_bytes;
    case WORLD_FIGURE_ALLOWED_FREE_MEMORY_BYTES:
        return (int64_t)host_limits_memory(true).free_bytes;
    case WORLD_FIGURE_SWAP_BYTES:
        return (int64_t)(system.totalswap * system.mem_unit);
    case WORLD_FIGURE_FREE_SWAP_BYTES:
        return (int64_t)(system.freeswap * system.mem_unit);
    case WORLD_FIGURE_ONLINE_PROCESSORS:
        return get_nprocs();
    case WORLD_FIGURE_CONFIGURED_PROCESSORS:
        return get_nprocs_conf();
    case WORLD_FIGURE_USER:
        return getuid();
    case WORLD_FIGURE_EFFECTIVE_USER:
        return geteuid();
    case WORLD_FIGURE_GROUP:
        return getgid();
    case WORLD_FIGURE_EFFECTIVE_GROUP:
        return getegid();
    case WORLD_FIGURE_FIRST_EPHEMERAL_PORT:
    case WORLD_FIGURE_LAST_EPHEMERAL_PORT:
        return number_in("/proc/sys/net/ipv4/ip_local_port_range",
                         call->arguments[0] == WORLD_FIGURE_LAST_EPHEMERAL_PORT, 1);
    case WORLD_FIGURE_LOAD_AVERAGE:
        return (int64_t)system.loads[0];
    }
    return -EINVAL;
}

LIVE(processor_times)
{
    enum { IDLE_COLUMN = 3, WAITING_COLUMN = 4, COLUMNS = 8 };
    char label[32] = "cpu ", line[512];
    if (call->arguments[0] >= 0)
        snprintf(label, sizeof label, "cpu%ld ", call->arguments[0]);
    FILE *file = fopen("/proc/stat", "re");
    if (!file)
        return -errno;
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, label, strlen(label)) == 0;
    fclose(file);
    if (!found)
        return -ENOENT;
    struct world_processor_times times = {0};
    char *rest = line + strlen(label);
    for (int column = 0; column < COLUMNS; column++) {
        int64_t nanos = strtol(rest, &rest, 10) * (1000000000 / sysconf(_SC_CLK_TCK));
        times.total_nanos += nanos;
        if (column != IDLE_COLUMN && column != WAITING_COLUMN)
            times.busy_nanos += nanos;
    }
    live_output_append(world, call, &times, sizeof times);
    return 0;
}
