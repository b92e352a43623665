/* Counts each sweep's cells and results. */
#include "cli/cluster/sweep_list.h"

#include "base/buffer_items.h"
#include "cli/cluster/connecting.h"
#include "cli/json_fields.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "cluster/sweep/result_table.h"
#include "store/sweeps.h"

#include <time.h>

static int oldest_first(const void *a, const void *b)
{
    return LARGER_FIRST((*(Sweep *const *)b)->started_millis, (*(Sweep *const *)a)->started_millis);
}

json_t *sweep_list_describe(const struct invocation *invocation, const Sweep *sweep)
{
    struct problem problem;
    struct result_table results;
    /* First, so that one which ends meanwhile does not look stopped. */
    bool is_running = sweeps_is_running(operand_store(invocation), sweep->experiment);
    if (!result_table_open(&results, connecting_keeper(invocation), sweep->name, &problem) ||
        !result_table_refresh(&results, result_table_all(&results), &problem)) {
        say("warning: %s", problem.text);
        return NULL;
    }
    struct cell_range range = cells_replays(results.experiment);
    size_t cells = range.end - range.first, done = cells - result_table_count_missing(&results, range);
    /* At least one more is taken to come. */
    cells += done == cells && !result_table_is_finished(&results);
    result_table_close(&results);
    char started[64] = "";
    struct tm time;
    if (localtime_r(&(time_t){(time_t)(sweep->started_millis / 1000)}, &time))
        strftime(started, sizeof started, "%FT%T%z", &time);
    json_t *recordings = json_array();
    for (size_t i = 0; i < sweep->experiment->n_subjects; i++)
        json_array_append_new(recordings, printable_json(sweep->experiment->subjects[i]->name));
    return json_pack("{so ss ss so sI sI sb}", "name", printable_json(sweep->name), "id",
                     sweep_id_of(sweep->experiment).text, "started", started, "recordings", recordings, "cells",
                     (json_int_t)cells, "cells_done", (json_int_t)done, "running", is_running);
}

static void print_sweep(const struct invocation *invocation, const Sweep *sweep, struct output_array *array)
{
    json_t *described = sweep_list_describe(invocation, sweep);
    if (described && invocation->flags[FLAG_json]) {
        output_array_add(array, described);
    } else if (described) {
        printf("%s  %6lld of %6lld cells  ", field_text(described, "started"), field_integer(described, "cells_done"),
               field_integer(described, "cells"));
        printable_print(stdout, sweep->name);
        puts(json_is_true(json_object_get(described, "running")) ? "  (running)" : "");
        json_decref(described);
    }
}

int sweep_list_print(const struct invocation *invocation)
{
    LOCAL_BUFFER(sweeps);
    struct problem problem;
    if (!sweeps_list(operand_store(invocation), &sweeps, &problem))
        fail("%s", problem.text);
    BUFFER_SORT(&sweeps, Sweep *, oldest_first);
    struct output_array array = {0};
    BUFFER_EACH (Sweep *, sweep, &sweeps) {
        print_sweep(invocation, *sweep, &array);
        sweep__free_unpacked(*sweep, NULL);
    }
    if (invocation->flags[FLAG_json])
        output_array_end(&array);
    return 0;
}
