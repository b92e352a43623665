/* What the natives of files, pipes and sockets share: descriptors, transfers that may block, and their failures.
 *
 * A "result" is the world's: a count, or a negative errno. */
#pragma once

#include "vm/arena/text.h"
#include "vm/inspect/values.h"
#include "vm/world/answers.h"
#include "vm/world/world.h"

/* The values of sun.nio.ch.IOStatus. */
enum io_status {
    IO_EOF = -1,
    IO_UNAVAILABLE = -2,
    IO_INTERRUPTED = -3,
    IO_UNSUPPORTED = -4,
    IO_THROWN = -5,
    IO_UNSUPPORTED_CASE = -6,
};

/* The number inside a java.io.FileDescriptor; -1 for null and for one that is closed. Neither collects. */
int io_descriptor(jref file_descriptor);
void io_set_descriptor(jref file_descriptor, int descriptor);

/* Appends the host's message for a failed result, and returns text_chars(text). Never collects. */
const char *io_error_text(int64_t failure, struct text *text);
/* Throws `class_name`, or java.io.IOException, with that message; unless an exception is pending already. */
union value io_throw_as(const char *class_name, int64_t failure);
union value io_throw(int64_t failure);
/* A result as a long; for a failure, io_throw. */
union value io_long_result(int64_t result);
/* What NIO expects for a transfer's result: the count, IO_EOF for a read of nothing, IO_UNAVAILABLE, IO_INTERRUPTED,
 * or IO_THROWN with IOException pending. */
int64_t io_status(int64_t result, bool reading);

/* The mode that the program chose. The world itself never blocks. A new descriptor is blocking. */
bool io_is_blocking(int descriptor);
void io_set_blocking(int descriptor, bool blocking);

/* Closes a descriptor, wakes the threads that wait for it and forgets its mode. Every close goes through here. */
int64_t io_close(int descriptor);
/* Puts something that is at its end in the descriptor's place, and wakes those threads. The number stays in use. */
int64_t io_pre_close(int descriptor);

enum { IO_CURRENT_POSITION = -1, IO_VECTOR_LIMIT = 1024 };

/* As read and write, or pread and pwrite, on memory outside the heap. On a blocking descriptor they park this thread,
 * and so may collect: a read until there is something, a write until all is written. If another thread wakes it with
 * nothing transferred, the result is -EINTR. For a bad address it is -EFAULT, with InternalError pending. */
int64_t io_read(int descriptor, int64_t address, size_t length, int64_t position);
int64_t io_write(int descriptor, int64_t address, size_t length, int64_t position);
/* The same as readv and writev: `vector` is the address of `count` pairs of a 64-bit address and a 64-bit length. */
int64_t io_read_vector(int descriptor, int64_t vector, int32_t count);
int64_t io_write_vector(int descriptor, int64_t vector, int32_t count);

/* The two halves of those, for other memory. io_fetch is one read, which waits as io_read does; `bytes` is then the
 * world's output. io_offer is one write that never waits, and never collects. */
int64_t io_fetch(int descriptor, size_t most, int64_t position, const void **bytes);
int64_t io_offer(int descriptor, const void *bytes, size_t length, int64_t position);
/* What to do about -EAGAIN. On a blocking descriptor it waits for POLLIN or POLLOUT, and returns 0 to say "try again"
 * or -EINTR; on another it returns -EAGAIN. */
int64_t io_await(int descriptor, int events);
/* Between these two, closing the descriptor is put off, as the kernel does for a read or write that is under way. */
void io_hold(int descriptor);
void io_let_go(int descriptor);

/* world_perform for an operation that may look at or change a file: mapped files are written back first. */
int64_t io_perform(struct world_call *call);

/* A call whose first input is a path that ends in a zero byte. */
#define IO_PATH_CALL(name, path, ...) \
    ((struct world_call){.operation = WORLD_##name, .arguments = {__VA_ARGS__}, .inputs = {io_text_bytes(path)}})
#define IO_ASK_PATH(name, path, ...) io_perform(&IO_PATH_CALL(name, path, __VA_ARGS__))
#define IO_ASK(name, ...) IO_ASK_PATH(name, "", __VA_ARGS__)

static inline struct world_bytes io_text_bytes(const char *text)
{
    return (struct world_bytes){text, __builtin_strlen(text)};
}

/* As openat. Waits for the reader of a FIFO, and so may collect. */
int io_open(int directory, const char *path, int flags, int mode, bool refuse_directory);
/* As dup and dup2. */
int64_t io_duplicate(int descriptor);
int64_t io_duplicate_onto(int descriptor, int target);
int64_t io_truncate(int descriptor, int64_t size);
/* As sendfile, with the waiting of io_write. -EINVAL means that the caller has to read and write instead. */
int64_t io_transfer(int source, int target, int64_t position, int64_t count);
/* Stores the descriptors for reading and for writing. Returns 0 or a negative errno. */
int64_t io_pipe(int32_t ends[2]);
/* As fcntl's locks, where `length` is INT64_MAX for all the rest. With `wait` it parks until it has the lock, or until
 * another thread wakes it, which gives -EINTR. Without, a lock that another process holds gives -EAGAIN. */
int64_t io_lock(int descriptor, int type, int64_t start, int64_t length, bool wait);
