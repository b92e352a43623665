/* The live world's descriptor numbers, and the operations on what is already open. */
#include "replay/worlds/live/live.h"
#include "replay/worlds/live/parts.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/fs.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    STANDARD_STREAMS = 3,
    FIRST_OF_THE_PROGRAM = 32, /* reprise's own descriptors fit below */
};

static void add_numbers(struct live_world *world)
{
    size_t old = world->descriptor_capacity, capacity = old ? old * 2 : 64;
    world->descriptors = live_grow(world->descriptors, old, capacity, sizeof *world->descriptors);
    world->descriptor_capacity = capacity;
    for (size_t number = old; number < capacity; number++)
        world->descriptors[number].host = -1;
}

void live_descriptors_create(struct live_world *world)
{
    add_numbers(world);
    for (int stream = 0; stream < STANDARD_STREAMS; stream++) {
        /* One that is close-on-exec was not inherited: the stream was closed, and reprise itself got its number. */
        struct stat status;
        if (fcntl(stream, F_GETFD) == 0 && fstat(stream, &status) == 0)
            world->descriptors[stream] =
                (struct live_descriptor){.host = stream, .poll_first = !S_ISREG(status.st_mode)};
    }
    /* As HotSpot does, so that a server gets as many connections here. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

void live_descriptors_destroy(struct live_world *world)
{
    for (size_t number = 0; number < world->descriptor_capacity; number++) {
        live_locks_abandon(world, (int64_t)number);
        if (world->descriptors[number].host >= STANDARD_STREAMS)
            close(world->descriptors[number].host);
    }
    free(world->descriptors);
}

int live_host_descriptor(const struct live_world *world, int64_t descriptor)
{
    return (uint64_t)descriptor < world->descriptor_capacity ? world->descriptors[descriptor].host : -1;
}

/* The host's descriptor for a call's first argument. */
static int subject(const struct live_world *world, const struct world_call *call)
{
    return live_host_descriptor(world, call->arguments[0]);
}

static bool must_poll_first(const struct live_world *world, int64_t descriptor)
{
    return live_host_descriptor(world, descriptor) >= 0 && world->descriptors[descriptor].poll_first;
}

/* So that two runs get the same numbers, whatever reprise has open. Closing the original would drop the process's locks
 * on that file, so once there may be any it stays where it is. */
static int move_above_own(const struct live_world *world, int host)
{
    int moved =
        host < FIRST_OF_THE_PROGRAM && !world->has_locked ? fcntl(host, F_DUPFD_CLOEXEC, FIRST_OF_THE_PROGRAM) : -1;
    if (moved < 0)
        return host;
    close(host);
    return moved;
}

void live_note_file(struct live_world *world, int64_t descriptor, const struct stat *status)
{
    if (status->st_dev == world->recording_file.st_dev && status->st_ino == world->recording_file.st_ino)
        world->descriptors[descriptor].end = status->st_size;
}

void live_set_recording_file(struct world *interface, const struct stat *status)
{
    struct live_world *world = (struct live_world *)interface;
    world->recording_file = *status;
    struct stat input;
    if (fstat(live_host_descriptor(world, STDIN_FILENO), &input) == 0)
        live_note_file(world, STDIN_FILENO, &input);
}

static off_t end_of_subject(const struct live_world *world, const struct world_call *call)
{
    return subject(world, call) >= 0 ? world->descriptors[call->arguments[0]].end : 0;
}

/* How much of `size` bytes from `position`, or from the current one if that is negative, the program may see. */
static size_t visible_size(const struct live_world *world, const struct world_call *call, off_t position, size_t size)
{
    off_t end = end_of_subject(world, call);
    if (!end)
        return size;
    if (position < 0)
        position = lseek(subject(world, call), 0, SEEK_CUR);
    return position < end ? MIN(size, (size_t)(end - position)) : 0;
}

int64_t live_adopt(struct live_world *world, int host)
{
    if (host < 0)
        return -errno;
    int number = move_above_own(world, host);
    if (number >= WORLD_DESCRIPTOR_LIMIT) {
        close(number);
        return -EMFILE;
    }
    while ((size_t)number >= world->descriptor_capacity)
        add_numbers(world);
    /* Native code has closed what the number stood for. */
    if (world->descriptors[number].host >= 0) {
        live_watches_detach(world, number);
        live_locks_abandon(world, number);
    }
    world->descriptors[number] = (struct live_descriptor){.host = number};
    return number;
}

int64_t live_release(struct live_world *world, int64_t descriptor)
{
    int host = live_host_descriptor(world, descriptor);
    if (host < 0)
        return -EBADF;
    live_watches_detach(world, (int)descriptor);
    live_locks_abandon(world, descriptor);
    world->descriptors[descriptor].host = -1;
    /* Linux has closed it even when it reports EINTR. */
    return close(host) == 0 || errno == EINTR ? 0 : -errno;
}

bool live_is_ready(int host, short events)
{
    struct pollfd request = {.fd = host, .events = events};
    return poll(&request, 1, 0) > 0;
}

/* Makes `descriptor` stand for what the host descriptor `replacement` does, and consumes that. */
static int64_t replace(struct live_world *world, int64_t descriptor, int replacement, bool poll_first)
{
    if (replacement < 0)
        return -errno;
    int host = live_host_descriptor(world, descriptor);
    int64_t result = -EBADF;
    if (host >= 0) {
        live_watches_detach(world, (int)descriptor);
        live_locks_abandon(world, descriptor);
        world->descriptors[descriptor].poll_first = poll_first;
        world->descriptors[descriptor].end = 0;
        world->descriptors[descriptor].replaced = true;
        /* The host's standard error stays as it is, since reprise's own messages go there. */
        if (host == STDERR_FILENO) {
            world->descriptors[descriptor].host = replacement;
            return 0;
        }
        result = dup3(replacement, host, host < STANDARD_STREAMS ? 0 : O_CLOEXEC) < 0 ? -errno : 0;
    }
    close(replacement);
    return result;
}

LIVE(close)
{
    if ((uint64_t)call->arguments[0] < STANDARD_STREAMS)
        return replace(world, call->arguments[0], open("/dev/null", O_RDWR | O_CLOEXEC), false);
    return live_release(world, call->arguments[0]);
}

LIVE(pre_close)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) < 0)
        return -errno;
    close(ends[1]);
    return replace(world, call->arguments[0], ends[0], false);
}

static int duplicate_subject(const struct live_world *world, const struct world_call *call)
{
    return fcntl(subject(world, call), F_DUPFD_CLOEXEC, STANDARD_STREAMS);
}

LIVE(duplicate)
{
    int64_t copy = live_adopt(world, duplicate_subject(world, call));
    if (copy >= 0) {
        world->descriptors[copy].poll_first = must_poll_first(world, call->arguments[0]);
        world->descriptors[copy].end = end_of_subject(world, call);
    }
    return copy;
}

LIVE(duplicate_onto)
{
    bool poll_first = must_poll_first(world, call->arguments[0]);
    return replace(world, call->arguments[1], duplicate_subject(world, call), poll_first);
}

LIVE(pipe)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return -errno;
    int32_t numbers[2];
    numbers[0] = (int32_t)live_adopt(world, ends[0]);
    numbers[1] = (int32_t)live_adopt(world, ends[1]);
    if (numbers[1] < 0) {
        live_release(world, numbers[0]);
        return numbers[1];
    }
    live_output_append(world, call, numbers, sizeof numbers);
    return 0;
}

LIVE(either)
{
    int host = epoll_create1(EPOLL_CLOEXEC);
    for (int index = 0; host >= 0 && index < 2; index++) {
        struct epoll_event interest = {.events = EPOLLIN};
        if (epoll_ctl(host, EPOLL_CTL_ADD, live_host_descriptor(world, call->arguments[index]), &interest) < 0) {
            int failure = errno;
            close(host);
            return -failure;
        }
    }
    return live_adopt(world, host);
}

static size_t transfer_size(int64_t asked)
{
    return (uint64_t)asked < WORLD_TRANSFER_LIMIT ? (size_t)asked : WORLD_TRANSFER_LIMIT;
}

/* Cuts the output down to what a read yielded. */
static int64_t finish_read(struct world_call *call, ssize_t count)
{
    call->output.length = count > 0 ? (size_t)count : 0;
    return live_result(count);
}

LIVE(read)
{
    if (must_poll_first(world, call->arguments[0]) && !live_is_ready(subject(world, call), POLLIN))
        return -EAGAIN;
    size_t size = visible_size(world, call, -1, transfer_size(call->arguments[1]));
    void *bytes = live_output(world, call, size);
    return finish_read(call, TEMP_FAILURE_RETRY(read(subject(world, call), bytes, size)));
}

LIVE(read_at)
{
    size_t size = visible_size(world, call, call->arguments[2], transfer_size(call->arguments[1]));
    void *bytes = live_output(world, call, size);
    return finish_read(call, TEMP_FAILURE_RETRY(pread(subject(world, call), bytes, size, call->arguments[2])));
}

/* Readiness promises room for PIPE_BUF bytes only; a longer write could wait for the reader. */
static int64_t write_while_ready(int host, const char *bytes, size_t length)
{
    size_t written = 0;
    while (written < length) {
        if (!live_is_ready(host, POLLOUT))
            return written ? (int64_t)written : -EAGAIN;
        size_t size = length - written < PIPE_BUF ? length - written : PIPE_BUF;
        ssize_t count = TEMP_FAILURE_RETRY(write(host, bytes + written, size));
        if (count <= 0)
            return written ? (int64_t)written : live_result(count);
        written += (size_t)count;
    }
    return (int64_t)written;
}

LIVE(write)
{
    struct world_bytes input = call->inputs[0];
    if (must_poll_first(world, call->arguments[0]))
        return write_while_ready(subject(world, call), input.data, input.length);
    return live_result(TEMP_FAILURE_RETRY(write(subject(world, call), input.data, input.length)));
}

LIVE(write_at)
{
    struct world_bytes input = call->inputs[0];
    return live_result(TEMP_FAILURE_RETRY(pwrite(subject(world, call), input.data, input.length, call->arguments[1])));
}

LIVE(transfer)
{
    /* sendfile could wait on these. Callers meet EINVAL by reading and writing instead. */
    if (must_poll_first(world, call->arguments[0]) || must_poll_first(world, call->arguments[1]))
        return -EINVAL;
    off_t position = call->arguments[2];
    return live_result(
        TEMP_FAILURE_RETRY(sendfile(live_host_descriptor(world, call->arguments[1]), subject(world, call),
                                    position < 0 ? NULL : &position, transfer_size(call->arguments[3]))));
}

LIVE(seek)
{
    return live_result(lseek(subject(world, call), call->arguments[1], (int)call->arguments[2]));
}

LIVE(available)
{
    int host = subject(world, call), queued;
    struct stat status;
    if (fstat(host, &status) < 0)
        return -errno;
    bool is_stream = S_ISCHR(status.st_mode) || S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    if (is_stream && ioctl(host, FIONREAD, &queued) == 0)
        return queued;
    off_t position = lseek(host, 0, SEEK_CUR), end = status.st_size;
    if (position < 0)
        return -errno;
    /* Devices, and files of /proc, do not state their size. */
    if (!S_ISREG(status.st_mode) || end < position) {
        end = lseek(host, 0, SEEK_END);
        if (end < 0 || lseek(host, position, SEEK_SET) < 0)
            return -errno;
    }
    return end > position ? (int64_t)visible_size(world, call, position, end - position) : 0;
}

LIVE(size)
{
    struct stat status;
    if (fstat(subject(world, call), &status) < 0)
        return -errno;
    int64_t size = status.st_size;
    if (S_ISBLK(status.st_mode) && ioctl(subject(world, call), BLKGETSIZE64, &size) < 0)
        return -errno;
    return (int64_t)visible_size(world, call, 0, size);
}

LIVE(truncate)
{
    return live_result(TEMP_FAILURE_RETRY(ftruncate(subject(world, call), call->arguments[1])));
}

LIVE(sync)
{
    return live_result(call->arguments[1] ? fsync(subject(world, call)) : fdatasync(subject(world, call)));
}

LIVE(set_direct)
{
    int host = subject(world, call), flags = fcntl(host, F_GETFL);
    struct statvfs volume;
    if (flags < 0 || fcntl(host, F_SETFL, call->arguments[1] ? flags | O_DIRECT : flags & ~O_DIRECT) < 0 ||
        fstatvfs(host, &volume) < 0)
        return -errno;
    return (int64_t)volume.f_frsize;
}

LIVE(status_flags)
{
    int flags = fcntl(subject(world, call), F_GETFL);
    return flags < 0 ? -errno : flags & (O_ACCMODE | O_APPEND);
}
