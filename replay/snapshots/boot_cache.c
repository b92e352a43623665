/* The files of the boot cache. A key has one slot, which it takes from whichever key had it, so the directory has a
 * bounded size without anybody tending it. Nothing is compressed: unpacking would take as long as booting. */
#include "replay/snapshots/boot_cache.h"

#include "base/directory.h"
#include "base/problem.h"
#include "replay/snapshots/snapshot.h"
#include "store/disk.h"
#include "vm/arena/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

enum { MACHINE_SLOTS = 32, SIGHTING_SLOTS = 1024 };

/* The steps follow, and then a snapshot's stream. */
struct header {
    uint64_t checksum; /* of all that follows it */
    uint64_t key, tick, threads, steps_length;
};

struct sighting {
    uint64_t key, digest;
};

struct path {
    char text[PATH_MAX];
};

static struct path machine_path(const char *directory, uint64_t key)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/boot-%u", directory, (unsigned)(key % MACHINE_SLOTS));
    return path;
}

static struct path sightings_path(const char *directory)
{
    struct path path;
    snprintf(path.text, sizeof path.text, "%s/boots-seen", directory);
    return path;
}

static int open_sightings(const char *directory, int flags)
{
    return open(sightings_path(directory).text, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
}

static off_t sighting_offset(uint64_t key)
{
    return (off_t)(key % SIGHTING_SLOTS * sizeof(struct sighting));
}

uint64_t boot_cache_key(const struct machine_launch *launch)
{
    uint64_t key =
        XXH3_64bits_withSeed(&launch->boot_seed, sizeof launch->boot_seed, snapshot_build() + launch->revision);
    key = XXH3_64bits_withSeed(&launch->gc_revision, sizeof launch->gc_revision, key);
    for (size_t i = 0; i < launch->argument_count; i++)
        key = XXH3_64bits_withSeed(launch->arguments[i], strlen(launch->arguments[i]), key);
    return key;
}

bool boot_cache_recall(const char *directory, uint64_t key, uint64_t *digest)
{
    struct sighting seen = {0};
    int file = open_sightings(directory, O_RDONLY);
    if (file < 0)
        return false;
    bool found = pread(file, &seen, sizeof seen, sighting_offset(key)) == sizeof seen && seen.key == key;
    close(file);
    *digest = seen.digest;
    return found;
}

void boot_cache_remember(const char *directory, uint64_t key, uint64_t digest)
{
    int file = directory_create(directory) == 0 ? open_sightings(directory, O_WRONLY | O_CREAT) : -1;
    if (file < 0)
        return;
    (void)!pwrite(file, &(struct sighting){key, digest}, sizeof(struct sighting), sighting_offset(key));
    close(file);
}

/* A machine has the addresses of code to run, so it is trusted as a program would be. */
static bool is_private(const struct stat *status)
{
    return S_ISREG(status->st_mode) && status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

bool boot_cache_find(const char *directory, uint64_t key, struct kept_boot *boot)
{
    int file = open(machine_path(directory, key).text, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat status;
    struct header header;
    const uint8_t *bytes = MAP_FAILED;
    if (fstat(file, &status) == 0 && is_private(&status) && descriptor_read_all(file, &header, sizeof header) &&
        header.key == key)
        bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return false;

    size_t size = status.st_size, checked_from = sizeof header.checksum;
    *boot = (struct kept_boot){.file = {bytes, size}, .tick = header.tick, .threads = header.threads};
    if (XXH3_64bits(bytes + checked_from, size - checked_from) != header.checksum) {
        kept_boot_free(boot);
        return false;
    }
    size_t memory_start = sizeof header + header.steps_length;
    boot->steps = (struct span){bytes + sizeof header, header.steps_length};
    boot->memory = (struct span){bytes + memory_start, size - memory_start};
    return true;
}

void kept_boot_free(struct kept_boot *boot)
{
    if (boot->file.data)
        munmap((void *)boot->file.data, boot->file.length);
    *boot = (struct kept_boot){0};
}

/* The output has a frame of its own, so that decoding the event does not copy it. */
void boot_step_append(struct buffer *steps, const struct boot_step *step)
{
    Event event = *step->event;
    WorldEvent world = WORLD_EVENT__INIT;
    if (event.kind_case == EVENT__KIND_WORLD) {
        world = *event.world;
        world.has_output = false;
        event.world = &world;
    }
    buffer_append_message(steps, &event.base);
    buffer_append_frame(steps, &step->digest, sizeof step->digest);
    buffer_append_frame(steps, world.output.data, world.output.len);
    for (size_t i = 0; i < 2; i++)
        buffer_append_frame(steps, step->inputs[i].data, step->inputs[i].length);
}

void boot_step_free(struct boot_step *step)
{
    if (step->event && step->event->kind_case == EVENT__KIND_WORLD)
        step->event->world->output = (ProtobufCBinaryData){0};
    event__free_unpacked(step->event, NULL);
    step->event = NULL;
}

bool boot_step_next(struct span *rest, struct boot_step *step)
{
    boot_step_free(step);
    struct span event, digest, output, first, second;
    if (!span_take_frame(rest, &event) || !span_take_frame(rest, &digest) || !span_take_frame(rest, &output) ||
        !span_take_frame(rest, &first) || !span_take_frame(rest, &second))
        return false;
    *step = (struct boot_step){.event = problem_require_memory(event__unpack(NULL, event.length, event.data)),
                               .inputs = {{first.data, first.length}, {second.data, second.length}}};
    memcpy(&step->digest, digest.data, sizeof step->digest);
    if (step->event->kind_case == EVENT__KIND_WORLD) {
        step->event->world->has_output = output.length > 0;
        step->event->world->output = (ProtobufCBinaryData){output.length, (uint8_t *)output.data};
    }
    return true;
}

static bool get(void *stream, void *bytes, size_t length)
{
    struct span *rest = stream;
    if (length > rest->length)
        return false;
    memcpy(bytes, rest->data, length);
    *rest = (struct span){rest->data + length, rest->length - length};
    return true;
}

void kept_boot_restore(const struct kept_boot *boot, uint64_t seed)
{
    struct span rest = boot->memory;
    bool is_whole = snapshot_read(get, &rest);
    INVARIANT(is_whole); /* boot_cache_find has checked the sum */
    machine_set_seed(seed);
}

struct output {
    int file;
    XXH3_state_t *checksum;
    bool has_failed;
};

static void put(void *stream, const void *bytes, size_t length)
{
    struct output *output = stream;
    XXH3_64bits_update(output->checksum, bytes, length);
    output->has_failed = output->has_failed || !disk_has_room(output->file, length) ||
                         !descriptor_write_all(output->file, bytes, length);
}

/* The file has no name until it is whole, so a kill leaves nothing behind. NFS has no such files: there it takes its
 * slot at once, and is ignored until it has its header. */
void boot_cache_keep(const char *directory, uint64_t key, struct span steps, uint64_t threads)
{
    struct path path = machine_path(directory, key);
    struct output output = {.file = open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600)};
    bool is_named = output.file < 0 && errno == EOPNOTSUPP;
    if (is_named) {
        unlink(path.text);
        output.file = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    }
    if (output.file < 0)
        return;
    struct header header = {.key = key, .tick = machine_tick(), .threads = threads, .steps_length = steps.length};
    output.checksum = problem_require_memory(XXH3_createState());
    XXH3_64bits_reset(output.checksum);
    lseek(output.file, sizeof header.checksum, SEEK_SET);
    put(&output, (char *)&header + sizeof header.checksum, sizeof header - sizeof header.checksum);
    put(&output, steps.data, steps.length);
    snapshot_write(put, &output);
    header.checksum = XXH3_64bits_digest(output.checksum);
    XXH3_freeState(output.checksum);

    if (!output.has_failed && pwrite(output.file, &header, sizeof header, 0) == sizeof header && !is_named) {
        struct path unnamed;
        snprintf(unnamed.text, sizeof unnamed.text, "/proc/self/fd/%d", output.file);
        unlink(path.text);
        (void)!linkat(AT_FDCWD, unnamed.text, AT_FDCWD, path.text, AT_SYMLINK_FOLLOW);
    }
    close(output.file);
}

void boot_cache_clear(const char *directory)
{
    for (uint64_t slot = 0; slot < MACHINE_SLOTS; slot++)
        unlink(machine_path(directory, slot).text);
    unlink(sightings_path(directory).text);
}
