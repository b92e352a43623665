/* A deterministic malloc over one arena: the same requests give the same addresses. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { POOL_SIZE_CLASSES = 160 };

struct pool {
    uintptr_t top, end;
    void *free_blocks[POOL_SIZE_CLASSES];
};

#define POOL_OVER(start, size)                  \
    {                                           \
        .top = (start), .end = (start) + (size) \
    }

/* Returns zeroed memory aligned to 16 bytes, or NULL when the arena is full. */
void *pool_allocate(struct pool *pool, size_t size);
/* As realloc; bytes past the old size are zero. */
void *pool_resize(struct pool *pool, void *block, size_t size);
void pool_free(struct pool *pool, void *block);

/* The VM's own malloc, over the METADATA arena. Never returns NULL: running out ends the machine with a message.
 * Its addresses differ between builds and under observers, so Java must not see them, nor any order derived from them.
 */
void *meta_allocate(size_t size) __attribute__((returns_nonnull, malloc));
void *meta_resize(void *block, size_t size) __attribute__((returns_nonnull));
void *meta_copy(const void *bytes, size_t size) __attribute__((returns_nonnull)); /* followed by a zero byte */
/* As meta_allocate, over the CODE arena. */
void *code_allocate(size_t size) __attribute__((returns_nonnull, malloc));
/* For a block of either. */
void meta_free(void *block);

/* Is given blocks of either, and perhaps NULL. Whoever calls it has finished with the block, so meta_free is one. */
typedef void (*block_visitor)(void *block);
/* Every block of either that is in use. */
void meta_visit_blocks(block_visitor visit);

/* A growable array in the METADATA arena; all zero is the empty one. */
#define VECTOR(type)              \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

#define vector_push(vector, ...)                                                                          \
    do {                                                                                                  \
        if ((vector)->count == (vector)->capacity) {                                                      \
            (vector)->capacity = (vector)->capacity ? (vector)->capacity * 2 : 8;                         \
            (vector)->items = meta_resize((vector)->items, (vector)->capacity * sizeof *(vector)->items); \
        }                                                                                                 \
        (vector)->items[(vector)->count++] = (__VA_ARGS__);                                               \
    } while (0)

/* Keeps the items for which `condition`, an expression in `item`, holds. No trace of the others stays. */
#define vector_keep_if(vector, item, condition)                                           \
    do {                                                                                  \
        uint32_t item##_kept = 0;                                                         \
        for (uint32_t item##_index = 0; item##_index < (vector)->count; item##_index++) { \
            __auto_type item = (vector)->items[item##_index];                             \
            (vector)->items[item##_index] = NULL;                                         \
            if (condition)                                                                \
                (vector)->items[item##_kept++] = item;                                    \
        }                                                                                 \
        (vector)->count = item##_kept;                                                    \
    } while (0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
