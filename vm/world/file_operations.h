/* World operations on descriptors and files. Numbers 32 to 127.
 *
 * Descriptors are the world's own small numbers, never the host's; 0, 1 and 2 are the standard streams. Flags, modes
 * and errors have Linux's values. A "place" is a descriptor as the first argument with a path as the first input: the
 * path is relative to that directory, or to WORLD_CURRENT_DIRECTORY, and an empty one means the descriptor itself.
 * Paths have no zero byte at their end; "texts" do. */
#pragma once

#include <stdint.h>

#define FILE_OPERATIONS(X)                                                                                             \
    /* Arguments: descriptor, most bytes. Output: the bytes. Result: their number. */                                  \
    X(read, 32, WORLD_CONTENT)                                                                                         \
    /* Arguments: descriptor, 0, what standard_stream said of it. Input: the bytes. Result: how many were written. */  \
    X(write, 33, WORLD_PRINTS)                                                                                         \
    /* Argument: descriptor. A standard stream keeps its number, and leads to /dev/null from then on. */               \
    X(close, 34, WORLD_PLAIN)                                                                                          \
    /* As read, with a position as the third argument. */                                                              \
    X(read_at, 35, WORLD_CONTENT)                                                                                      \
    /* As write, with a position as the second argument. */                                                            \
    X(write_at, 36, WORLD_PLAIN)                                                                                       \
    /* Argument: descriptor. Closes what it stands for; reads then find the end, and writes fail. */                   \
    X(pre_close, 37, WORLD_PLAIN)                                                                                      \
    /* A place; then flags, mode, whether to refuse a directory. Result: a descriptor; -EAGAIN for writing to a FIFO   \
     * that has no reader yet. Output: a struct world_file_identity, if it is a regular file that can be written. */   \
    X(open, 38, WORLD_PLAIN)                                                                                           \
    /* Argument: descriptor. Result: another for the same. */                                                          \
    X(duplicate, 39, WORLD_PLAIN)                                                                                      \
    /* Arguments: a descriptor, and one that is to stand for the same from now on. */                                  \
    X(duplicate_onto, 40, WORLD_PLAIN)                                                                                 \
    /* Output: two int32_t, the descriptors for reading and for writing. */                                            \
    X(pipe, 41, WORLD_PLAIN)                                                                                           \
    /* Arguments: descriptor, offset, whence. Result: the new position. */                                             \
    X(seek, 42, WORLD_PLAIN)                                                                                           \
    /* Argument: descriptor. Result: how many bytes can be read without waiting. */                                    \
    X(available, 43, WORLD_PLAIN)                                                                                      \
    /* Argument: descriptor. Result: the size of its file or block device. */                                          \
    X(size, 44, WORLD_PLAIN)                                                                                           \
    /* Arguments: descriptor, the new size. */                                                                         \
    X(truncate, 45, WORLD_PLAIN)                                                                                       \
    /* Arguments: descriptor, whether metadata counts too. */                                                          \
    X(sync, 46, WORLD_PLAIN)                                                                                           \
    /* Arguments: descriptor; F_RDLCK, F_WRLCK or F_UNLCK; start; length, or 0 for all. -EAGAIN if another holds it.   \
     * With WORLD_LOCK_WAITS in the type, the call is repeated until it gives another answer or the file is closed. */ \
    X(lock, 47, WORLD_PLAIN)                                                                                           \
    /* Arguments: source, target, position in the source or -1, most bytes. Result: how many went across. The bytes    \
     * themselves stay outside the machine. */                                                                         \
    X(transfer, 48, WORLD_PLAIN)                                                                                       \
    /* Arguments: descriptor, whether to bypass the page cache. Result: the block size of its volume. */               \
    X(set_direct, 49, WORLD_PLAIN)                                                                                     \
    /* Argument: descriptor. Result: its status flags, such as O_APPEND. */                                            \
    X(status_flags, 50, WORLD_PLAIN)                                                                                   \
    /* A place; then AT_ flags. Output: a struct world_file_status. */                                                 \
    X(status, 56, WORLD_PLAIN)                                                                                         \
    /* A place. Result: the st_mode of what it leads to. */                                                            \
    X(file_mode, 57, WORLD_PLAIN)                                                                                      \
    /* A place; then R_OK and its kin. */                                                                              \
    X(access, 58, WORLD_PLAIN)                                                                                         \
    /* Input: a path. Output: the absolute one without links. */                                                       \
    X(real_path, 59, WORLD_PLAIN)                                                                                      \
    /* A place. Output: the target of that symbolic link. */                                                           \
    X(read_link, 60, WORLD_PLAIN)                                                                                      \
    /* Argument: a directory's descriptor. Output: texts, the next names without . and ..; none at the end. */         \
    X(list, 61, WORLD_PLAIN)                                                                                           \
    /* A place; then mode. */                                                                                          \
    X(make_directory, 62, WORLD_PLAIN)                                                                                 \
    /* A place; then mode, device. */                                                                                  \
    X(make_node, 63, WORLD_PLAIN)                                                                                      \
    /* Argument: whether it is symbolic. Inputs: the target, the new link. */                                          \
    X(make_link, 64, WORLD_PLAIN)                                                                                      \
    /* A place; then AT_ flags. */                                                                                     \
    X(remove, 65, WORLD_PLAIN)                                                                                         \
    /* Arguments: two directories. Inputs: the old path and the new. */                                                \
    X(rename, 66, WORLD_PLAIN)                                                                                         \
    /* A place; then mode. */                                                                                          \
    X(change_mode, 67, WORLD_PLAIN)                                                                                    \
    /* A place; then AT_ flags, user, group. */                                                                        \
    X(change_owner, 68, WORLD_PLAIN)                                                                                   \
    /* A place; then AT_ flags. Second input: a struct world_file_times. */                                            \
    X(change_times, 69, WORLD_PLAIN)                                                                                   \
    /* Input: a path. Output: a struct world_volume_status. */                                                         \
    X(volume_status, 70, WORLD_PLAIN)                                                                                  \
    /* Input: the path of a mount table. Output: texts, four to a mount: device, directory, type, options. */          \
    X(mounts, 71, WORLD_PLAIN)                                                                                         \
    /* Arguments: descriptor, most bytes or 0 for the size alone. Input: a name. Output: the value. Result: its size.  \
     */                                                                                                                \
    X(attribute_get, 72, WORLD_PLAIN)                                                                                  \
    /* Argument: descriptor. Inputs: name, value. */                                                                   \
    X(attribute_set, 73, WORLD_PLAIN)                                                                                  \
    /* Argument: descriptor. Input: a name. */                                                                         \
    X(attribute_remove, 74, WORLD_PLAIN)                                                                               \
    /* As attribute_get, without a name; the output is texts. */                                                       \
    X(attribute_list, 75, WORLD_PLAIN)                                                                                 \
    /* Result: a descriptor from which inotify's events are read. */                                                   \
    X(notifier_create, 80, WORLD_PLAIN)                                                                                \
    /* Arguments: that descriptor, a mask. Input: a path. Result: the number of the watch. */                          \
    X(notifier_add, 81, WORLD_PLAIN)                                                                                   \
    /* Arguments: that descriptor, the number of a watch. */                                                           \
    X(notifier_remove, 82, WORLD_PLAIN)                                                                                \
    /* Arguments: two descriptors. Result: a descriptor that is ready for reading                                      \
     * while either is. */                                                                                             \
    X(either, 83, WORLD_PLAIN)                                                                                         \
    /* Arguments: descriptor, whether it will be written, offset, length. Result: the number of a mapping, which stays \
     * good when the descriptor is closed. Output: a struct world_file_identity. */                                    \
    X(map, 88, WORLD_PLAIN)                                                                                            \
    /* Argument: mapping. */                                                                                           \
    X(unmap, 89, WORLD_PLAIN)                                                                                          \
    /* Arguments: mapping, offset in it, length. Output: the bytes; fewer if the file has shrunk. */                   \
    X(map_read, 90, WORLD_CONTENT)                                                                                     \
    /* Arguments: mapping, offset in it. Input: the bytes. Result: how many the file had room for. */                  \
    X(map_write, 91, WORLD_PLAIN)                                                                                      \
    /* Arguments: mapping, offset in it, length. */                                                                    \
    X(map_sync, 92, WORLD_PLAIN)                                                                                       \
    /* Arguments: mapping, offset in it, length. Input: the machine's copy. If the file has other bytes, they are */   \
    /* the output, and the result is their number. This and the next two give -EFAULT past the file's end. */          \
    X(map_refresh, 93, WORLD_QUIET)                                                                                    \
    /* Arguments: mapping, offset in it. Input: the bytes; 2, 4 or 8 of them are stored at one stroke. */              \
    X(map_store, 94, WORLD_QUIET)                                                                                      \
    /* Arguments: mapping, offset in it. Inputs: 4 or 8 expected bytes, and those that replace them atomically. */     \
    /* If the file has other bytes, the answer is as map_refresh's. */                                                 \
    X(map_exchange, 95, WORLD_QUIET)                                                                                   \
    /* A place; then the descriptor that opening it gave. Result: 1 or 2 if it is that standard stream, else 0. */     \
    X(standard_stream, 96, WORLD_QUIET)

enum {
    WORLD_CURRENT_DIRECTORY = -100,
    WORLD_DESCRIPTOR_LIMIT = 1 << 20, /* descriptors are below this */
    WORLD_LOCK_WAITS = 1 << 8,
    WORLD_TRANSFER_LIMIT = 1 << 24, /* the most bytes that one read yields */
};

/* Every member of these has 64 bits, so that there is no padding. */

struct world_file_identity {
    int64_t device, inode;
};

struct world_file_time {
    int64_t seconds, nanos;
};

struct world_file_times {
    struct world_file_time accessed, modified; /* UTIME_OMIT as the nanos leaves one as it is */
};

struct world_file_status {
    struct world_file_identity identity;
    int64_t mode, links, user, group, special_device, size;
    struct world_file_time accessed, modified, changed, born;
};

struct world_volume_status {
    int64_t block_size, blocks, free_blocks, usable_blocks, longest_name;
};
