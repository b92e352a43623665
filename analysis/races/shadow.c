/* A shadow has a cell for each word, or each element if those are smaller. The first access to a field within a word
 * spreads the cells out to one for each byte. */
#include "analysis/races/shadow.h"

#include "base/problem.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>

enum { WORD_SHIFT = 2 };

struct shadow **shadows;

void shadow_prepare(void)
{
    if (shadows)
        return;
    void *start = mmap(NULL, (1UL << 31) * sizeof(void *), PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    shadows = problem_require_memory(start == MAP_FAILED ? NULL : start);
}

static void move_cells(struct shadow *shadow, size_t capacity, uint8_t shift)
{
    struct shadow_cell *cells = problem_require_memory(calloc(capacity, sizeof *cells));
    for (size_t i = 0; i < shadow->capacity; i++)
        if (shadow->cells[i].write.time || shadow->cells[i].read.time)
            cells[i << (shadow->shift - shift)] = shadow->cells[i];
    if (shadow->cells != shadow->first_cells)
        free(shadow->cells);
    shadow->cells = cells;
    shadow->capacity = capacity;
    shadow->shift = shift;
}

struct shadow *shadow_adopt(jref holder, uint64_t now)
{
    const struct class *class = class_of(holder);
    uint8_t shift = class_is_array(class) ? MIN(class->element_shift, (uint8_t)WORD_SHIFT) : WORD_SHIFT;
    size_t capacity = object_size(holder) >> shift;
    struct shadow *shadow = shadows[holder / 2];
    if (!shadow) {
        shadow = shadows[holder / 2] =
            problem_require_memory(calloc(1, sizeof *shadow + capacity * sizeof(struct shadow_cell)));
        shadow->cells = shadow->first_cells;
        shadow->capacity = capacity;
    } else if (!class_is_array(class) && shadow->shift < shift &&
               shadow->capacity << shadow->shift >= capacity << shift) {
        /* Or else each object in turn would spread the cells again. */
        shift = shadow->shift;
    }
    shadow->since = now;
    shadow->number = object_at(holder)->number;
    shadow->shift = shift;
    shadow->is_behind_final = false;
    if (shadow->capacity < capacity)
        move_cells(shadow, capacity, shift);
    return shadow;
}

struct shadow_cell *shadow_widen(struct shadow *shadow, uint64_t offset)
{
    uint8_t shift = offset % (1U << shadow->shift) ? 0 : shadow->shift;
    move_cells(shadow, MAX(shadow->capacity << (shadow->shift - shift), (offset >> shift) + 1), shift);
    return &shadow->cells[offset >> shift];
}
