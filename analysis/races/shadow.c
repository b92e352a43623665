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

/* Most cells of a large array are never used, and their pages stay untouched. */
static void have_cells(struct shadow *shadow, size_t count)
{
    shadow->count = count;
    if (count <= shadow->capacity)
        return;
    struct shadow_cell *cells = problem_require_memory(calloc(count, sizeof *cells));
    for (size_t i = 0; i < shadow->capacity; i++)
        if (shadow->cells[i].write.time || shadow->cells[i].read.time)
            cells[i] = shadow->cells[i];
    if (shadow->cells != shadow->first_cells)
        free(shadow->cells);
    shadow->cells = cells;
    shadow->capacity = count;
}

struct shadow *shadow_adopt(jref holder, uint64_t now)
{
    const struct class *class = class_of(holder);
    uint8_t shift = class_is_array(class) ? MIN(class->element_shift, (uint8_t)WORD_SHIFT) : WORD_SHIFT;
    size_t count = object_size(holder) >> shift;
    struct shadow *shadow = shadows[holder / 2];
    if (!shadow) {
        shadow = shadows[holder / 2] =
            problem_require_memory(calloc(1, sizeof *shadow + count * sizeof(struct shadow_cell)));
        shadow->cells = shadow->first_cells;
        shadow->capacity = count;
    }
    shadow->since = now;
    shadow->number = object_at(holder)->number;
    shadow->shift = shift;
    shadow->is_behind_final = false;
    have_cells(shadow, count);
    return shadow;
}

/* A void cell may still own a clock, so cells are swapped and never overwritten. */
struct shadow_cell *shadow_widen(struct shadow *shadow, uint64_t offset)
{
    size_t count = shadow->count, spread = offset % (1U << shadow->shift) ? shadow->shift : 0;
    shadow->shift -= spread;
    have_cells(shadow, MAX(count << spread, (offset >> shadow->shift) + 1));
    for (size_t i = count; spread && i-- > 1;) {
        struct shadow_cell moved = shadow->cells[i];
        if (moved.write.time || moved.read.time) {
            shadow->cells[i] = shadow->cells[i << spread];
            shadow->cells[i << spread] = moved;
        }
    }
    return &shadow->cells[offset >> shadow->shift];
}
