/* reprise remove: deletes a recording or a sweep, with what only it used, and leaves no copy of it behind. */
#include "base/buffer_items.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "cluster/sweep/cells.h"
#include "replay/snapshots/boot_cache.h"
#include "store/disk.h"
#include "store/sweeps.h"

#include <string.h>

/* Too many to be a slip, or a number that was meant as something else. */
enum { LEAST_ID_DIGITS = 8 };

static void report(const struct invocation *invocation, const char *kind, const char *id, const char *name)
{
    if (invocation->flags[FLAG_json]) {
        output_json(json_pack("{ss ss so}", "removed", kind, "id", id, "name", printable_json(name)));
        return;
    }
    printf("removed the %s \"", kind);
    printable_print(stdout, name);
    printf("\" (%s)\n", id);
}

static struct recording_key find_recording(struct store *store, const char *reference)
{
    struct recording_key key;
    struct problem problem, ignored;
    if (store_find(store, reference, &key, &problem))
        return key;
    Sweep *sweep = sweeps_find(store, reference, &ignored);
    bool is_sweep = sweep != NULL;
    sweep__free_unpacked(sweep, NULL);
    fail("%s%s", problem.text, is_sweep ? ", and `reprise remove --sweeps` removes a sweep" : "");
}

static void remove_recording(const struct invocation *invocation, struct store *store, const char *reference)
{
    struct recording_key key = find_recording(store, reference);
    struct recording_id_text id = recording_id_text(&key);
    struct problem problem;
    struct recording recording = {0};
    /* A damaged one can be removed too. */
    store_load(store, &key, &recording, &problem);
    char name[RECORDING_NAME_LIMIT + 1];
    snprintf(name, sizeof name, "%s", recording.summary ? recording.summary->name : "");
    recording_free(&recording);
    if (strlen(reference) < LEAST_ID_DIGITS && strcmp(reference, name) != 0 && strcmp(reference, "last") != 0)
        fail("there is no recording \"%s\"; to remove one by its id, such as %s, give at least %d digits", reference,
             id.text, LEAST_ID_DIGITS);
    if (!store_remove(store, &key, &problem))
        fail("%s", problem.text);
    operand_remove_checkpoints(invocation, &key);
    if (operand_user_cache_path())
        boot_cache_clear(operand_user_cache_path());
    report(invocation, "recording", id.text, name);
}

static void append_cells(struct buffer *cells, const Sweep *sweep)
{
    struct problem ignored;
    size_t count = cells_check(sweep->experiment, &ignored) ? cells_replays(sweep->experiment).end : 0;
    for (size_t i = 0; i < count; i++)
        BUFFER_PUSH(cells, struct blob_id, cells_at(sweep->experiment, i).id);
}

/* Appends the ids of the cells that no other sweep has. */
static void find_own_cells(struct store *store, const Sweep *sweep, struct buffer *own)
{
    LOCAL_BUFFER(sweeps);
    LOCAL_BUFFER(cells);
    struct problem problem;
    if (!sweeps_list(store, &sweeps, &problem))
        fail("%s", problem.text);
    BUFFER_EACH (Sweep *, other, &sweeps) {
        if (strcmp((*other)->name, sweep->name) != 0)
            append_cells(&cells, *other);
        sweep__free_unpacked(*other, NULL);
    }
    struct blob_set shared = {0};
    BUFFER_EACH (struct blob_id, cell, &cells)
        blob_set_add(&shared, cell);
    cells.length = 0;
    append_cells(&cells, sweep);
    BUFFER_EACH (struct blob_id, cell, &cells)
        if (!blob_set_has(&shared, cell))
            buffer_append(own, cell, sizeof *cell);
    blob_set_free(&shared);
}

static void remove_sweep(const struct invocation *invocation, struct store *store, const char *reference)
{
    LOCAL_BUFFER(cells);
    struct problem problem;
    Sweep *sweep = sweeps_find(store, reference, &problem);
    if (!sweep)
        fail("%s", problem.text);
    find_own_cells(store, sweep, &cells);
    if (!sweeps_remove(store, sweep->name, buffer_span(&cells), &problem))
        fail("%s", problem.text);
    report(invocation, "sweep", sweep_id_of(sweep->experiment).text, sweep->name);
    sweep__free_unpacked(sweep, NULL);
}

static int remove_named(const struct invocation *invocation)
{
    struct store *store = operand_store(invocation);
    (invocation->flags[FLAG_sweeps] ? remove_sweep : remove_recording)(invocation, store, invocation->operands[0]);
    struct problem problem;
    if (!disk_give_back(store, &problem))
        fail("it is removed, but its space is not given back: %s", problem.text);
    return 0;
}

const struct command remove_command = {
    .name = "remove",
    .operands = "REC",
    .summary = "Delete a recording or a sweep, and what only it used",
    .example = "reprise remove first",
    .needs_no_machine = true,
    .flags = FLAG(sweeps) | FLAG(json) | FLAG(store),
    .run = remove_named,
};
