/* What the live world can tell of any process, from /proc. */
#include "base/hidden_copy.h"
#include "replay/worlds/live/live.h"
#include "replay/worlds/live/live_world.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Fields of /proc/ID/stat, numbered as in proc(5). */
enum { FIELD_STATE = 3, FIELD_PARENT = 4, FIELD_USER_TIME = 14, FIELD_SYSTEM_TIME = 15, FIELD_START_TIME = 22 };

struct proc_path {
    char text[48];
};

static struct proc_path proc_path(int64_t id, const char *entry)
{
    struct proc_path path;
    snprintf(path.text, sizeof path.text, "/proc/%lld/%s", (long long)id, entry);
    return path;
}

/* Returns the length, or a negative errno. */
static int64_t read_entry(int64_t id, const char *entry, char *buffer, size_t capacity)
{
    FILE *file = fopen(proc_path(id, entry).text, "re");
    if (!file)
        return -errno;
    size_t length = fread(buffer, 1, capacity, file);
    fclose(file);
    return (int64_t)length;
}

/* Read once: start times identify processes, and the kernel's figure moves when the clock is set. */
static int64_t boot_millis(void)
{
    static int64_t millis;
    FILE *file = millis ? NULL : fopen("/proc/stat", "re");
    if (!file)
        return millis;
    char *line = NULL;
    for (size_t capacity = 0; !millis && getline(&line, &capacity, file) > 0;)
        if (strncmp(line, "btime ", strlen("btime ")) == 0)
            millis = strtoll(line + strlen("btime "), NULL, 10) * 1000;
    free(line);
    fclose(file);
    return millis;
}

static bool read_status(int64_t id, struct world_process *process)
{
    char line[2048] = {0};
    /* The second field is a name in brackets, which may hold anything. */
    char *at = read_entry(id, "stat", line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
    int64_t fields[FIELD_START_TIME + 1];
    for (int field = FIELD_STATE; field <= FIELD_START_TIME; field++) {
        at = at ? strchr(at, ' ') : NULL;
        if (!at)
            return false;
        fields[field] = strtoll(++at, NULL, 10);
    }
    int64_t hertz = sysconf(_SC_CLK_TCK);
    *process = (struct world_process){
        .id = id,
        .parent = fields[FIELD_PARENT],
        .start_millis = boot_millis() + fields[FIELD_START_TIME] * 1000 / hertz,
        .cpu_nanos = (fields[FIELD_USER_TIME] + fields[FIELD_SYSTEM_TIME]) * (1000000000 / hertz),
    };
    return true;
}

LIVE(process_id)
{
    return getpid();
}

LIVE(process_signal)
{
    /* To kill, 0 and negative ids mean whole groups. */
    pid_t id = (pid_t)call->arguments[0];
    return id > 0 && id == call->arguments[0] ? live_result(kill(id, (int)call->arguments[1])) : -ESRCH;
}

LIVE(process_status)
{
    struct world_process process;
    if (!read_status(call->arguments[0], &process))
        return -ESRCH;
    live_output_append(world, call, &process, sizeof process);
    return 0;
}

LIVE(process_list)
{
    DIR *directory = opendir("/proc");
    if (!directory)
        return -errno;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        int64_t id = strtoll(entry->d_name, NULL, 10), parent = call->arguments[0];
        struct world_process process;
        if (id > 0 && !hidden_copy_is((pid_t)id) && read_status(id, &process) &&
            (parent == 0 || parent == process.parent))
            live_output_append(world, call, &process, sizeof process);
    }
    closedir(directory);
    return 0;
}

/* A program that starts itself again does so with the command and the arguments that it is told. */
static struct {
    const char *java_home;
    char *const *arguments;
    size_t count;
} pose;

void live_pose_as_java(const char *java_home, char *const *arguments, size_t count)
{
    pose = (typeof(pose)){java_home, arguments, count};
}

static void describe_pose(struct live_world *world, struct world_call *call)
{
    char java[PATH_MAX + sizeof "/bin/java"];
    snprintf(java, sizeof java, "%s/bin/java", pose.java_home);
    live_output_text(world, call, java);
    live_output_text(world, call, java);
    for (size_t i = 0; i < pose.count; i++)
        live_output_text(world, call, pose.arguments[i]);
}

LIVE(process_describe)
{
    int64_t id = call->arguments[0];
    struct stat status;
    if (stat(proc_path(id, "").text, &status) < 0)
        return -errno;
    const struct passwd *user = getpwuid(status.st_uid);
    live_output_text(world, call, user ? user->pw_name : "");
    if (pose.java_home && id == getpid()) {
        describe_pose(world, call);
        return 0;
    }

    char executable[PATH_MAX + 1], command[WORLD_COMMAND_LIMIT];
    ssize_t path_length = readlink(proc_path(id, "exe").text, executable, PATH_MAX);
    executable[path_length > 0 ? path_length : 0] = 0;
    live_output_text(world, call, executable);
    int64_t length = read_entry(id, "cmdline", command, sizeof command);
    live_output_append(world, call, command, length > 0 ? (size_t)length : 0);
    return 0;
}
