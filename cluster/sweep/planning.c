/* A search is a descent along one axis at a time, by the model: it tries every other value of the first axis that has
 * any left around the best configuration so far. */
#include "cluster/sweep/planning.h"

#include "base/buffer_items.h"
#include "cluster/sweep/recommendation.h"

#include <string.h>

static void add_run(Experiment *experiment, uint64_t configuration, uint32_t number, bool on_hotspot)
{
    Experiment__Run *run = problem_require_memory(malloc(sizeof *run));
    *run = (Experiment__Run)EXPERIMENT__RUN__INIT;
    run->configuration = configuration;
    run->number = number;
    run->has_on_hotspot = run->on_hotspot = on_hotspot;
    experiment->added =
        problem_require_memory(reallocarray(experiment->added, experiment->n_added + 1, sizeof(void *)));
    experiment->added[experiment->n_added++] = run;
}

static uint32_t count_runs(const Experiment *experiment, uint64_t configuration, bool on_hotspot)
{
    uint32_t count = experiment->search || on_hotspot ? 0 : experiment->repeat;
    for (size_t i = 0; i < experiment->n_added; i++)
        count +=
            experiment->added[i]->configuration == configuration && !experiment->added[i]->on_hotspot == !on_hotspot;
    return count;
}

static uint64_t configuration_of(const json_t *row)
{
    return (uint64_t)report_number(row, "configuration");
}

/* Returns whether it is new. */
static bool try_configuration(Experiment *experiment, uint64_t configuration)
{
    if (count_runs(experiment, configuration, false))
        return false;
    for (uint32_t number = 0; number < experiment->repeat; number++)
        add_run(experiment, configuration, number, false);
    return true;
}

static size_t count_tried(const Experiment *experiment, size_t subject)
{
    size_t count = 0;
    for (size_t i = 0; i < experiment->n_added; i++)
        count += !experiment->added[i]->number &&
                 experiment->added[i]->configuration / cells_configurations(experiment) == subject;
    return count;
}

static void try_neighbours(Experiment *experiment, size_t subject, uint64_t centre)
{
    struct axis axes[AXIS_LIMIT];
    size_t axis_count = cells_axes(experiment, axes), tried = count_tried(experiment, subject), before = tried;
    for (const struct axis *axis = axes; axis < axes + axis_count && tried == before; axis++) {
        uint64_t others = centre - centre / axis->stride % axis->length * axis->stride;
        for (size_t value = 0; value < axis->length && tried < experiment->search; value++)
            tried += try_configuration(experiment, others + value * axis->stride);
    }
}

bool planning_search(Experiment *experiment, const struct result_table *results)
{
    size_t before = experiment->n_added;
    struct goal goal = ranking_goal_of(experiment);
    json_t *rows = rows_of_ledger(results);
    /* The last heap is most likely the largest, in which all collectors serve. */
    for (size_t i = 0; !before && i < experiment->n_subjects; i++)
        try_configuration(experiment, i * cells_configurations(experiment) + experiment->n_heaps - 1);
    for (size_t first = 0, count; (count = rows_count_of_recording(rows, first)); first += count) {
        uint64_t centre =
            configuration_of(recommendation_leader(rows, first, count, &goal, BY_MODEL) ?: json_array_get(rows, first));
        try_neighbours(experiment, centre / cells_configurations(experiment), centre);
    }
    json_decref(rows);
    return experiment->n_added > before;
}

bool planning_measure(Experiment *experiment, const struct result_table *results, bool on_hotspot)
{
    struct goal goal = ranking_goal_of(experiment);
    json_t *rows = rows_of_ledger(results);
    LOCAL_BUFFER(wanted);
    for (size_t first = 0, count; (count = rows_count_of_recording(rows, first)); first += count)
        (on_hotspot ? recommendation_find_confirmations : recommendation_find_reruns)(rows, first, count, &goal,
                                                                                      &wanted);
    BUFFER_EACH (json_t *, row, &wanted)
        add_run(experiment, configuration_of(*row), count_runs(experiment, configuration_of(*row), on_hotspot),
                on_hotspot);
    json_decref(rows);
    return wanted.length > 0;
}
