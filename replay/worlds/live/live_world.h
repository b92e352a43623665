/* What the files of the live world share.
 *
 * Each row of the tables in vm/world has a handler here, `int64_t live_<name>(world, call)`, which returns the call's
 * result. No handler waits for another party: it answers -EAGAIN instead. */
#pragma once

#include "vm/world/world.h"

#include <errno.h>
#include <sys/stat.h>

struct live_buffer {
    char *bytes;
    size_t capacity;
};

/* What one of the world's descriptor numbers stands for. */
struct live_descriptor {
    int host;        /* -1 while the number is free */
    bool poll_first; /* it blocks, and other processes share it, so O_NONBLOCK must not be set on it */
    bool registered; /* with the epoll instance of the watches */
    off_t end;       /* unless 0, where the file seems to end: see live_set_recording_file */
    bool replaced;   /* it no longer stands for what it was opened as, or inherited as */
    struct live_watch *watches;
    struct lock_waiter *lock_waiters;
};

struct live_world {
    struct world world;
    struct live_descriptor *descriptors;
    size_t descriptor_capacity;
    bool has_locked; /* a file */
    struct live_buffer output, texts[2];
    int64_t wall_start, steady_start; /* the clocks when the world was made */
    struct stat recording_file;

    /* Each of these belongs to the file of that name. */
    struct live_classes *classes;
    struct live_watches *watches;
    struct live_mappings *mappings;
    struct live_native_threads *native_threads;
};

#define LIVE_HANDLER_DECLARATION(name, number, traits) \
    int64_t live_##name(struct live_world *world, struct world_call *call);
WORLD_OPERATIONS(LIVE_HANDLER_DECLARATION)
#undef LIVE_HANDLER_DECLARATION

/* Opens a handler's definition: LIVE(close) { ... } has the parameters `world` and `call`. */
#define LIVE(name)                                                        \
    int64_t live_##name(struct live_world *world __attribute__((unused)), \
                        struct world_call *call __attribute__((unused)))

/* A system call's value as a result: itself, or the negative errno. */
static inline int64_t live_result(int64_t value)
{
    return value < 0 ? -errno : value;
}

/* As realloc of `count` items, with the new ones zero. Running out of memory ends the process with a message. */
void *live_grow(void *items, size_t old_count, size_t count, size_t item_size) __attribute__((returns_nonnull));

/* Makes the call's output `length` bytes long, keeping what it has, and returns its start. It starts empty. */
void *live_output(struct live_world *world, struct world_call *call, size_t length);
void live_output_append(struct live_world *world, struct world_call *call, const void *bytes, size_t length);
/* Appends the text with its zero byte. */
void live_output_text(struct live_world *world, struct world_call *call, const char *text);

/* call->inputs[index] with a zero byte after it; valid until the handler returns. */
const char *live_input_text(struct live_world *world, const struct world_call *call, int index);

/* The host's descriptor; -1 if the number is not in use, so that the system call fails with EBADF. */
int live_host_descriptor(const struct live_world *world, int64_t descriptor);
/* Takes over a host descriptor that is close-on-exec and non-blocking, and returns the number that it has from
 * then on, to the host and the program alike: native code and /dev/fd must mean the same file by it. For a negative
 * `host` it returns the negative errno, so it can wrap the system call that makes one. */
int64_t live_adopt(struct live_world *world, int host);
/* To be told of each file that a number comes to stand for. */
void live_note_file(struct live_world *world, int64_t descriptor, const struct stat *status);
/* Whether poll(2) reports `events`, an error or a hang-up for a host descriptor now. */
bool live_is_ready(int host, short events);
/* Closes the host's descriptor and frees the number. Returns 0 or a negative errno. */
int64_t live_release(struct live_world *world, int64_t descriptor);
