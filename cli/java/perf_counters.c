/* Version 2.0 of the format: a prologue, and entries of a header, a name and a value. Readers map the file, so each
 * renewal writes the same entries in the same places. */
#include "cli/java/perf_counters.h"

#include "analysis/heap/names.h"
#include "analysis/oom/spaces.h"
#include "base/host_clock.h"
#include "cli/java/attach_socket.h"
#include "vm/arena/arena.h"
#include "vm/launch/options.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FILE_BYTES = 32 << 10, LONG_TEXT_BYTES = 4096, SHORT_TEXT_BYTES = 80, HERTZ = 1000000000 };
enum unit { UNIT_BYTES = 2, UNIT_TICKS, UNIT_EVENTS, UNIT_STRING, UNIT_HERTZ };
enum variability { CONSTANT = 1, VARIABLE = 3 };

struct prologue {
    uint8_t magic[4], is_little_endian, major, minor, is_accessible;
    int32_t used_bytes, overflow_bytes;
    int64_t modified;
    int32_t first_entry, entry_count;
};

struct entry {
    int32_t length, name_offset, vector_length;
    uint8_t type, is_supported, unit, variability;
    int32_t value_offset;
};

/* jstat's columns, as spaces_row has them. */
static const struct {
    const char *name, *column;
    enum spaces_view view;
    enum unit unit;
} columns[] = {
    {"sun.gc.generation.0.space.0.capacity", "EC", SPACES_GC, UNIT_BYTES},
    {"sun.gc.generation.0.space.0.used", "EU", SPACES_GC, UNIT_BYTES},
    {"sun.gc.generation.0.space.1.capacity", "S0C", SPACES_GC, UNIT_BYTES},
    {"sun.gc.generation.0.space.1.used", "S0U", SPACES_GC, UNIT_BYTES},
    {"sun.gc.generation.0.space.2.capacity", "S1C", SPACES_GC, UNIT_BYTES},
    {"sun.gc.generation.0.space.2.used", "S1U", SPACES_GC, UNIT_BYTES},
    {"sun.gc.generation.1.capacity", "OC", SPACES_GC, UNIT_BYTES},
    {"sun.gc.generation.1.space.0.capacity", "OC", SPACES_GC, UNIT_BYTES},
    {"sun.gc.generation.1.space.0.used", "OU", SPACES_GC, UNIT_BYTES},
    {"sun.gc.metaspace.capacity", "MC", SPACES_GC, UNIT_BYTES},
    {"sun.gc.metaspace.used", "MU", SPACES_GC, UNIT_BYTES},
    {"sun.gc.collector.0.invocations", "YGC", SPACES_GC, UNIT_EVENTS},
    {"sun.gc.collector.0.time", "YGCT", SPACES_GC, UNIT_TICKS},
    {"sun.gc.collector.1.invocations", "FGC", SPACES_GC, UNIT_EVENTS},
    {"sun.gc.collector.1.time", "FGCT", SPACES_GC, UNIT_TICKS},
    {"sun.gc.collector.2.invocations", "CGC", SPACES_GC, UNIT_EVENTS},
    {"sun.gc.collector.2.time", "CGCT", SPACES_GC, UNIT_TICKS},
    {"sun.gc.lastCause", "LGCC", SPACES_GCCAUSE, UNIT_STRING},
    {"sun.gc.cause", "GCC", SPACES_GCCAUSE, UNIT_STRING},
    {"java.cls.loadedClasses", "Loaded", SPACES_CLASS, UNIT_EVENTS},
    {"java.cls.unloadedClasses", "Unloaded", SPACES_CLASS, UNIT_EVENTS},
    {"sun.cls.loadedBytes", "Bytes", SPACES_CLASS, UNIT_BYTES},
};

/* jstat adds these to the above. No class comes from a shared archive. */
static const char *const shared_counters[] = {"java.cls.sharedLoadedClasses", "java.cls.sharedUnloadedClasses",
                                              "sun.cls.sharedLoadedBytes"};

static struct {
    double start_seconds;
    bool has_tried;
    char *path;
    struct prologue *file;
    int32_t place, count; /* of the next entry */
} counters;

void perf_counters_note_start(void)
{
    counters.start_seconds = host_clock_seconds(CLOCK_MONOTONIC);
}

double perf_counters_uptime_seconds(void)
{
    return host_clock_seconds(CLOCK_MONOTONIC) - counters.start_seconds;
}

/* A file's lock tells that its process lives, also in another namespace. */
static void remove_those_of_the_dead(DIR *folder)
{
    for (const struct dirent *each; (each = readdir(folder));) {
        char *end;
        pid_t process = (pid_t)strtol(each->d_name, &end, 10);
        if (*end || process <= 0 || (process != getpid() && (kill(process, 0) == 0 || errno != ESRCH)))
            continue;
        int file = openat(dirfd(folder), each->d_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
        if (file < 0)
            continue;
        if (flock(file, LOCK_EX | LOCK_NB) == 0 && unlinkat(dirfd(folder), each->d_name, 0) == 0 && process != getpid())
            attach_socket_remove(process);
        close(file);
    }
}

/* NULL unless it is a folder that only this user can change. */
static DIR *open_own_folder(const char *path)
{
    mkdir(path, S_IRWXU | S_IRGRP | S_IXGRP | S_IROTH | S_IXOTH);
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0)
        return NULL;
    struct stat status;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() && !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return fdopendir(folder);
    close(folder);
    return NULL;
}

static void create(void)
{
    char room[4096], name[16];
    struct passwd entry, *user = NULL;
    if (getpwuid_r(geteuid(), &entry, room, sizeof room, &user) != 0 || !user)
        return;
    char *path = names_format("/tmp/hsperfdata_%s", user->pw_name);
    DIR *folder = open_own_folder(path);
    snprintf(name, sizeof name, "%d", getpid());
    if (folder) {
        remove_those_of_the_dead(folder);
        int file = openat(dirfd(folder), name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        if (file >= 0) {
            counters.path = names_format("%s/%s", path, name);
            /* The mapping keeps the lock. On a full disk a store to a sparse file would be a crash. */
            void *mapped = flock(file, LOCK_EX | LOCK_NB) == 0 && posix_fallocate(file, 0, FILE_BYTES) == 0
                               ? mmap(NULL, FILE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                               : MAP_FAILED;
            counters.file = mapped == MAP_FAILED ? NULL : mapped;
            close(file);
        }
        closedir(folder);
    }
    free(path);
}

/* Returns the place of its value. A text has room for `vector_length` bytes. */
static void *next_entry(const char *name, enum unit unit, enum variability variability, int32_t vector_length)
{
    char *start = (char *)counters.file + counters.place;
    size_t name_bytes = strlen(name) + 1;
    int32_t value_offset = (int32_t)align_up(sizeof(struct entry) + name_bytes, sizeof(int64_t));
    struct entry entry = {value_offset + (vector_length ?: (int32_t)sizeof(int64_t)),
                          sizeof entry,
                          vector_length,
                          vector_length ? 'B' : 'J',
                          false,
                          unit,
                          variability,
                          value_offset};
    memcpy(start, &entry, sizeof entry);
    memcpy(start + sizeof entry, name, name_bytes);
    counters.place += entry.length;
    counters.count++;
    return start + value_offset;
}

static void put_number(const char *name, enum unit unit, double value)
{
    *(int64_t *)next_entry(name, unit, VARIABLE, 0) = (int64_t)value;
}

static void put_text(const char *name, enum variability variability, int32_t room, const char *text)
{
    snprintf(next_entry(name, UNIT_STRING, variability, room), (size_t)room, "%s", text ?: "");
}

static void put_constants(bool can_attach)
{
    LOCAL_TEXT(arguments);
    for (uint32_t i = 0; i < options.vm_arguments.count; i++)
        text_printf(&arguments, i ? " %s" : "%s", options.vm_arguments.items[i]);
    put_text("sun.rt.javaCommand", CONSTANT, LONG_TEXT_BYTES, options_property("sun.java.command"));
    put_text("java.rt.vmArgs", CONSTANT, LONG_TEXT_BYTES, text_chars(&arguments));
    put_text("java.rt.vmFlags", CONSTANT, SHORT_TEXT_BYTES, "");
    put_text("sun.rt.jvmCapabilities", CONSTANT, SHORT_TEXT_BYTES, can_attach ? "10" : "00");
    put_text("java.property.java.vm.name", CONSTANT, SHORT_TEXT_BYTES, options_property("java.vm.name"));
    put_text("java.property.java.vm.version", CONSTANT, SHORT_TEXT_BYTES, options_property("java.vm.version"));
    put_number("sun.os.hrt.frequency", UNIT_HERTZ, HERTZ);
    for (size_t i = 0; i < COUNT_OF(shared_counters); i++)
        put_number(shared_counters[i], UNIT_EVENTS, 0);
}

static void put_columns(void)
{
    json_t *rows[] = {[SPACES_GC] = spaces_row(SPACES_GC),
                      [SPACES_GCCAUSE] = spaces_row(SPACES_GCCAUSE),
                      [SPACES_CLASS] = spaces_row(SPACES_CLASS)};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        const json_t *value = json_object_get(rows[columns[i].view], columns[i].column);
        enum unit unit = columns[i].unit;
        if (unit == UNIT_STRING)
            put_text(columns[i].name, VARIABLE, SHORT_TEXT_BYTES, json_string_value(value));
        else if (json_is_number(value))
            put_number(columns[i].name, unit,
                       json_number_value(value) * (unit == UNIT_BYTES   ? 1024
                                                   : unit == UNIT_TICKS ? HERTZ
                                                                        : 1));
    }
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        json_decref(rows[i]);
}

void perf_counters_renew(bool can_attach)
{
    if (!counters.has_tried)
        create();
    counters.has_tried = true;
    if (!counters.file)
        return;
    counters.place = sizeof *counters.file;
    counters.count = 0;
    put_constants(can_attach);
    put_number("sun.os.hrt.ticks", UNIT_TICKS, perf_counters_uptime_seconds() * HERTZ);
    put_columns();
    if (counters.file->is_accessible)
        return;
    *counters.file = (struct prologue){{0xca, 0xfe, 0xc0, 0xc0}, true,          2, 0, false, counters.place, 0, 1,
                                       sizeof *counters.file,    counters.count};
    __atomic_store_n(&counters.file->is_accessible, true, __ATOMIC_RELEASE);
}

void perf_counters_remove(void)
{
    if (counters.path)
        unlink(counters.path);
}
