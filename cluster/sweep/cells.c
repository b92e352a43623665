/* Counts, numbers and names cells. */
#include "cluster/sweep/cells.h"

#include "vm/gc/costs.h"

#include <string.h>
#include <sys/param.h>

/* A double tells so many apart. */
static const double most_combinations = 1e15;

/* In floating point, since the product of a forged experiment's lists may be anything. */
double cells_count_combinations(const Experiment *experiment)
{
    double count = (double)experiment->n_subjects * experiment->n_collectors * experiment->n_policies *
                   experiment->n_heaps * experiment->repeat;
    for (size_t i = 0; i < experiment->n_settings; i++)
        count *= experiment->settings[i]->n_options;
    return count;
}

static double count_replays(const Experiment *experiment)
{
    return (experiment->search ? 0 : cells_count_combinations(experiment)) + (double)experiment->n_added;
}

static bool has_sound_parts(const Experiment *experiment)
{
    bool sound = experiment->n_settings <= SETTING_LIMIT && cells_count_combinations(experiment) >= 1 &&
                 experiment->n_costs <= WORK_KINDS;
    for (size_t i = 0; i < experiment->n_added; i++)
        sound &=
            (double)experiment->added[i]->configuration * experiment->repeat < cells_count_combinations(experiment);
    for (size_t i = 0; i < experiment->n_subjects; i++)
        sound &= experiment->subjects[i]->id.len == RECORDING_ID_BYTES;
    for (size_t i = 0; i < experiment->n_policies; i++)
        sound &= experiment->policies[i]->hash.len == sizeof(struct blob_id);
    for (size_t i = 0; i < experiment->n_heaps; i++)
        sound &= experiment->heaps[i]->size_case != EXPERIMENT__HEAP__SIZE__NOT_SET;
    return sound;
}

bool cells_check(const Experiment *experiment, struct problem *problem)
{
    if (!has_sound_parts(experiment))
        return problem_set(problem, "the sweep's definition is damaged");
    if (cells_count_combinations(experiment) > most_combinations)
        return problem_set(problem, "that would be %.0g combinations, which is too many even for a search",
                           cells_count_combinations(experiment));
    double planned = experiment->search
                         ? (double)experiment->search * (double)experiment->n_subjects * experiment->repeat
                         : cells_count_combinations(experiment);
    return (planned <= CELL_LIMIT && experiment->n_added <= 2 * (size_t)CELL_LIMIT) ||
           problem_set(problem, "that would be %.0f cells, and a sweep may have %d; divide it", planned, CELL_LIMIT);
}

size_t cells_axes(const Experiment *experiment, struct axis axes[AXIS_LIMIT])
{
    uint64_t stride = experiment->n_heaps;
    axes[1] = (struct axis){1, experiment->n_heaps};
    for (size_t i = experiment->n_settings; i-- > 0; stride *= axes[3 + i].length)
        axes[3 + i] = (struct axis){stride, experiment->settings[i]->n_options};
    axes[2] = (struct axis){stride, experiment->n_policies};
    axes[0] = (struct axis){stride * experiment->n_policies, experiment->n_collectors};
    return 3 + experiment->n_settings;
}

uint64_t cells_configurations(const Experiment *experiment)
{
    struct axis axes[AXIS_LIMIT];
    cells_axes(experiment, axes);
    return axes[0].stride * axes[0].length;
}

bool cells_need_smallest_heap(const Experiment *experiment)
{
    for (size_t i = 0; i < experiment->n_heaps; i++)
        if (experiment->heaps[i]->size_case == EXPERIMENT__HEAP__SIZE_FACTOR)
            return true;
    return false;
}

struct cell_range cells_searches(const Experiment *experiment)
{
    return (struct cell_range){
        0, experiment->with_limits || cells_need_smallest_heap(experiment) ? experiment->n_subjects : 0};
}

struct cell_range cells_replays(const Experiment *experiment)
{
    size_t first = cells_searches(experiment).end;
    return (struct cell_range){first, first + (size_t)count_replays(experiment)};
}

struct cell_range cells_part(const Experiment *experiment, bool of_searches, size_t index, size_t count)
{
    struct cell_range all = of_searches ? cells_searches(experiment) : cells_replays(experiment);
    size_t grain = of_searches ? 1 : experiment->repeat, grains = (all.end - all.first) / grain;
    return (struct cell_range){all.first + grains * index / count * grain,
                               all.first + grains * (index + 1) / count * grain};
}

size_t cells_in_turn(const Experiment *experiment, struct cell_range range, size_t turn)
{
    struct cell_range replays = cells_replays(experiment);
    size_t repeated_end = MIN(range.end, replays.end - experiment->n_added);
    if (range.first < replays.first || range.first + turn >= repeated_end)
        return range.first + turn;
    size_t configurations = (repeated_end - range.first) / experiment->repeat;
    return range.first + turn % configurations * experiment->repeat + turn / configurations;
}

struct recording_id_text cells_recording_id(const Experiment__Subject *subject)
{
    struct recording_key key = {0};
    memcpy(key.id, subject->id.data, sizeof key.id);
    return recording_id_text(&key);
}

static struct blob_id name_cell(const Experiment *experiment, const struct cell *cell, uint64_t run)
{
    LOCAL_BUFFER(facts);
    buffer_append_frame(&facts, &experiment->build, sizeof experiment->build);
    buffer_append_frame(&facts, cell->subject->id.data, cell->subject->id.len);
    buffer_append_frame(&facts, &cell->subject->chunks, sizeof cell->subject->chunks);
    buffer_append_frame(&facts, cell->collector, strlen(cell->collector));
    if (cell->heap) {
        buffer_append_message(&facts, &cell->heap->base);
        buffer_append_frame(&facts, cell->policy->hash.data, cell->policy->hash.len);
        buffer_append_frame(&facts, &run, sizeof run);
    }
    for (size_t i = 0; i < cell->option_count; i++)
        buffer_append_frame(&facts, cell->options[i], strlen(cell->options[i]));
    const char *kind = cell->is_on_hotspot                      ? "hotspot"
                       : cell->heap || !experiment->with_limits ? NULL
                       : cells_need_smallest_heap(experiment)   ? "limit and smallest heap"
                                                                : "limit";
    if (kind)
        buffer_append_frame(&facts, kind, strlen(kind));
    /* The margin of a heap on HotSpot depends on it. */
    if (cell->is_on_hotspot && cells_need_smallest_heap(experiment))
        buffer_append_frame(&facts, "", 0);
    if (cell->subject->window)
        buffer_append_frame(&facts, cell->subject->window, strlen(cell->subject->window));
    for (size_t i = 0; i < experiment->n_costs; i++)
        buffer_append_frame(&facts, experiment->costs[i], strlen(experiment->costs[i]));
    return blob_id_of(buffer_span(&facts));
}

/* Takes the last digit off a number whose digits each have their own base. */
static size_t take_digit(size_t *number, size_t base)
{
    size_t digit = *number % base;
    *number /= base;
    return digit;
}

struct cell cells_at(const Experiment *experiment, size_t index)
{
    struct cell cell = {.collector = "serial"};
    size_t searches = cells_searches(experiment).end, run = 0;
    if (index >= searches) {
        size_t first_added = cells_replays(experiment).end - experiment->n_added;
        if (index >= first_added) {
            const Experiment__Run *added = experiment->added[index - first_added];
            run = added->number;
            index = added->configuration;
            cell.is_on_hotspot = added->on_hotspot;
        } else {
            index -= searches;
            run = take_digit(&index, experiment->repeat);
        }
        cell.configuration = index;
        cell.heap = experiment->heaps[take_digit(&index, experiment->n_heaps)];
        cell.option_count = experiment->n_settings;
        for (size_t i = cell.option_count; i-- > 0;)
            cell.options[i] = experiment->settings[i]->options[take_digit(&index, experiment->settings[i]->n_options)];
        cell.policy = experiment->policies[take_digit(&index, experiment->n_policies)];
        cell.collector = experiment->collectors[take_digit(&index, experiment->n_collectors)];
    }
    cell.subject_index = index;
    cell.subject = experiment->subjects[index];
    cell.id = name_cell(experiment, &cell, run);
    return cell;
}
