/* Three bump regions. */
#include "vm/compiler/space.h"

#include "vm/compiler/crossing.h"

enum {
    METHODS_START = ARENA_COMPILED_START + STUB_COUNT * STUB_BYTES,
    EXITS_START = ARENA_COMPILED_START + ARENA_COMPILED_SIZE / 8 * 3,
    TABLES_START = ARENA_COMPILED_START + ARENA_COMPILED_SIZE / 2,
    TABLES_END = ARENA_COMPILED_START + ARENA_COMPILED_SIZE,
    MARGIN_BYTES = 2 << 20, /* for a switch with as many cases as a method can hold */
    METHOD_ALIGNMENT = 16,
};

static struct {
    uint8_t *methods, *other_cursor, *tables;
} space MACHINE_STATE;

void space_reset(void)
{
    x86_cursor = space.methods = (uint8_t *)METHODS_START;
    space.other_cursor = (uint8_t *)EXITS_START;
    space.tables = (uint8_t *)TABLES_START;
}

bool space_has_room(void)
{
    return (uintptr_t)x86_cursor + MARGIN_BYTES < EXITS_START &&
           (uintptr_t)space.other_cursor + MARGIN_BYTES < TABLES_START &&
           (uintptr_t)space.tables + MARGIN_BYTES < TABLES_END;
}

void space_begin_method(void)
{
    x86_cursor = (uint8_t *)align_up((uintptr_t)space.methods, METHOD_ALIGNMENT);
}

static void declare(uintptr_t start, const uint8_t *end)
{
    arena_use((void *)start, (uintptr_t)end - start);
}

void space_end_method(void)
{
    space.methods = x86_cursor;
    declare(METHODS_START, space.methods);
    declare(EXITS_START, space.other_cursor);
    declare(TABLES_START, space.tables);
}

void space_swap_regions(void)
{
    uint8_t *cursor = x86_cursor;
    x86_cursor = space.other_cursor;
    space.other_cursor = cursor;
}

void *space_allocate(size_t bytes)
{
    void *memory = space.tables;
    space.tables += align_up(bytes, sizeof(void *));
    return memory;
}
