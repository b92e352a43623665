/* Memory outside the Java heap that Java holds addresses of: Unsafe.allocateMemory, and mapped files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* As malloc, realloc and free, with zeroed memory at deterministic addresses; 0 when there is no room. */
int64_t offheap_allocate(size_t size);
int64_t offheap_resize(int64_t address, size_t size);
void offheap_free(int64_t address);

/* The only way from an address that Java supplied to a pointer. Brings in the pages of a mapped file through the world,
 * and notes those that are written. Returns NULL with InternalError pending for a range that is not Java's; collects
 * only then. */
void *offheap_access(int64_t address, size_t length, bool write);

/* Writes back what is still unwritten in shared mappings. Called as the machine exits. */
void offheap_flush_mappings(void);
