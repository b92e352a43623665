/* The cells of an experiment. They are numbered, and computed from their number, so that any process finds the same.
 *
 * The first ones are searches, one for each recording: for its limit and, if any heap is given as a multiple of that,
 * for its smallest heap. The rest are replays. First come all combinations, those of one recording together and within
 * them the runs of one configuration; then the runs that were added. */
#pragma once

#include "store/blob.h"
#include "store/experiment.pb-c.h"
#include "store/store.h"

enum { CELL_LIMIT = 100 * 1000, SETTING_LIMIT = 16, AXIS_LIMIT = SETTING_LIMIT + 3, HEAP_STEP_BYTES = 2 << 20 };

struct cell {
    struct blob_id id;      /* a hash of all that decides its result */
    uint64_t configuration; /* of a replay: a number with a digit for each axis, and the recording above them */
    bool is_on_hotspot;
    size_t subject_index;
    const Experiment__Subject *subject;
    const char *collector;
    const Experiment__Policy *policy; /* NULL for a search */
    const Experiment__Heap *heap;     /* likewise */
    const char *options[SETTING_LIMIT];
    size_t option_count;
};

/* The cells from `first` on and before `end`. */
struct cell_range {
    size_t first, end;
};

/* A list of the experiment's, as a digit of a configuration. */
struct axis {
    uint64_t stride;
    size_t length;
};

/* Of all combinations, however many. */
double cells_count_combinations(const Experiment *experiment);
/* The other functions take only an experiment that has passed. */
bool cells_check(const Experiment *experiment, struct problem *problem);

/* The collectors, the heaps, the policies and each flag. Returns their number. */
size_t cells_axes(const Experiment *experiment, struct axis axes[AXIS_LIMIT]);
/* For one recording. */
uint64_t cells_configurations(const Experiment *experiment);
bool cells_need_smallest_heap(const Experiment *experiment);

struct cell_range cells_searches(const Experiment *experiment);
struct cell_range cells_replays(const Experiment *experiment);
/* One of `count` even parts of the searches or of the replays. No part divides the runs of a configuration. */
struct cell_range cells_part(const Experiment *experiment, bool of_searches, size_t index, size_t count);

/* The cell of such a range that runs as number `turn`. Each configuration runs once before any runs again, so that a
 * spell in which the computer is slow does not fall on all runs of one. */
size_t cells_in_turn(const Experiment *experiment, struct cell_range range, size_t turn);

struct cell cells_at(const Experiment *experiment, size_t index);
struct recording_id_text cells_recording_id(const Experiment__Subject *subject);

static inline bool cell_needs_search(const struct cell *cell)
{
    return cell->heap && cell->heap->size_case == EXPERIMENT__HEAP__SIZE_FACTOR;
}
