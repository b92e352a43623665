/* Utilisation and percentiles. */
#include "analysis/gc/pause_statistics.h"

#include <stdlib.h>
#include <sys/param.h>

static uint64_t end_of(const struct pause_span *pause)
{
    return pause->start + pause->length;
}

/* A worst window can be slid until it starts with a pause. One that then reaches past the run's end holds no more than
 * the last window of the run does, so the end needs no case of its own. */
double pause_minimum_utilisation(const struct pause_span *pauses, size_t count, uint64_t total, uint64_t window)
{
    window = MIN(window, total);
    uint64_t worst = 0, inside = 0; /* the pauses from `first` on and before `next` */
    for (size_t first = 0, next = 0; first < count; inside -= pauses[first++].length) {
        uint64_t limit = pauses[first].start + window;
        for (; next < count && pauses[next].start < limit; next++)
            inside += pauses[next].length;
        uint64_t last_end = end_of(&pauses[next - 1]);
        worst = MAX(worst, inside - (last_end > limit ? last_end - limit : 0));
    }
    return 1 - (double)worst / window;
}

static int shorter_first(const void *a, const void *b)
{
    uint64_t first = ((const struct pause_span *)a)->length, second = ((const struct pause_span *)b)->length;
    return (first > second) - (first < second);
}

void pause_sort(struct pause_span *pauses, size_t count)
{
    if (count)
        qsort(pauses, count, sizeof *pauses, shorter_first);
}

uint64_t pause_percentile(const struct pause_span *sorted, size_t count, unsigned percent)
{
    size_t rank = (count * percent + 99) / 100;
    return sorted[rank ? rank - 1 : 0].length;
}
