/* World operations on descriptors and files. Numbers 32 to 127.
 *
 * Descriptors are the world's own small numbers, never the host's; 0, 1 and 2 are the standard streams.
 *
 * read   arguments: descriptor, most bytes. Output: the bytes; result: their number
 * write  arguments: descriptor. inputs[0]: the bytes. Result: how many were written
 * close  arguments: descriptor
 */
#pragma once

#define FILE_OPERATIONS(X)     \
    X(read, 32, WORLD_CONTENT) \
    X(write, 33, WORLD_PRINTS) \
    X(close, 34, WORLD_PLAIN)
