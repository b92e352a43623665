/* reprise diff: where two runs part, or the nodes of a group. */
#include "analysis/diff/difference.h"
#include "analysis/origin.h"
#include "analysis/state/threads.h"
#include "base/buffer_items.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/replay_query.h"
#include "cli/store_operands.h"
#include "store/window.h"
#include "vm/machine.h"

#include <string.h>
#include <sys/param.h>

enum { STRIDE_TICKS = 10000000 };

struct diff_stop {
    struct observer observer;
    uint64_t tick;
    uint32_t thread;
    bool is_request; /* of the world, which is made between two stop points */
    json_t *found;
};

static void note_place(struct diff_stop *place)
{
    const struct thread *thread = thread_by_id(place->thread);
    if (!place->found && thread && thread->object)
        place->found =
            json_pack("{so so}", "thread_name", threads_name_json(thread), "stack", threads_stack_json(thread));
}

static void performing(struct observer *observer, const struct world_call *call)
{
    (void)call;
    struct diff_stop *place = (struct diff_stop *)observer;
    if (place->is_request && machine_tick() == place->tick && machine_thread() == place->thread)
        note_place(place);
}

static json_t *find_place(struct replayer *replayer, void *context)
{
    struct diff_stop *place = context;
    if (replaying_run(replayer, place->tick + place->is_request) == REPLAY_PAUSED)
        note_place(place);
    return place->found ? place->found : json_object();
}

/* The logs know ticks; source lines take a replay. */
static void add_place(const struct invocation *invocation, json_t *first)
{
    json_int_t tick, thread, run;
    const char *kind;
    if (json_unpack(first, "{ss sI sI sI}", "kind", &kind, "tick", &tick, "thread", &thread, "run", &run) != 0)
        return;
    struct diff_stop place = {
        {.performing = performing}, (uint64_t)tick, (uint32_t)thread, strcmp(kind, "input") == 0, NULL};
    struct recording_key key = operand_key(invocation, (size_t)run);
    json_object_update_new(first,
                           replay_query(invocation, &key, (struct question){find_place, &place, &place.observer}));
}

struct first_thread {
    struct observer observer;
    uint64_t limit;
    bool has_program_begun, has_started;
};

static void on_class_changed(struct observer *observer, const struct class_event *event)
{
    ((struct first_thread *)observer)->has_program_begun |=
        event->kind == CLASS_EVENT_INIT && origin_is_program(event->class);
}

static void on_thread_started(struct observer *observer, struct thread *thread)
{
    struct first_thread *watch = (struct first_thread *)observer;
    /* The launcher's last thread attaches itself when main has returned. */
    watch->has_started |= watch->has_program_begun && thread != current_thread;
}

static json_t *find_first_thread(struct replayer *replayer, void *context)
{
    struct first_thread *watch = context;
    for (uint64_t tick = machine_tick(); !watch->has_started && tick < watch->limit;)
        if (replaying_run(replayer, tick = MIN(tick + STRIDE_TICKS, watch->limit)) != REPLAY_PAUSED)
            break;
    return json_pack("{sb}", "has_started", watch->has_started);
}

static bool starts_thread_by(const struct invocation *invocation, size_t run, uint64_t tick)
{
    const struct recording *recording = operand_recording(invocation, run);
    if (window_start(recording->summary))
        return true;
    struct first_thread watch = {{.class_changed = on_class_changed, .thread_started = on_thread_started},
                                 .limit = MIN(tick, recording->summary->ticks)};
    json_t *answer =
        replay_query(invocation, &recording->key, (struct question){find_first_thread, &watch, &watch.observer});
    bool has_started = json_is_true(json_object_get(answer, "has_started"));
    json_decref(answer);
    return has_started;
}

/* Two seeds always switch the JDK's own threads differently. While a program has one thread, that explains nothing. */
static void look_past_idle_switches(const struct invocation *invocation, json_t *difference)
{
    const json_t *first = json_object_get(difference, "first");
    json_t *input = json_object_get(difference, "input");
    uint64_t tick = json_is_null(input) ? UINT64_MAX : (uint64_t)json_integer_value(json_object_get(input, "tick"));
    if (strcmp(json_string_value(json_object_get(first, "kind")) ?: "", "switch") == 0 &&
        !starts_thread_by(invocation, 0, tick) && !starts_thread_by(invocation, 1, tick))
        json_object_set_new(difference, "first", json_copy(input));
}

static json_t *compare_two(const struct invocation *invocation)
{
    struct store *store = operand_store(invocation);
    const struct recording *first = operand_recording(invocation, 0), *second = operand_recording(invocation, 1);
    struct stored_chunks chunks[] = {store_chunks(store, first), store_chunks(store, second)};
    struct problem problem;
    json_t *difference =
        difference_json((struct compared_run[]){{first, &chunks[0].source}, {second, &chunks[1].source}}, &problem);
    if (!difference)
        fail("%s", problem.text);
    operand_note_beginning(window_first_tick(first->summary) > window_first_tick(second->summary) ? first : second);
    look_past_idle_switches(invocation, difference);
    add_place(invocation, json_object_get(difference, "first"));
    return difference;
}

static json_t *compare_group(const struct invocation *invocation)
{
    const char *name = invocation->operands[0];
    struct store *store = operand_store(invocation);
    struct problem problem;
    struct recording_key key;
    if (store_find(store, name, &key, &problem) &&
        strcmp(operand_recording(invocation, 0)->launch->group ?: "", name) != 0)
        fail("diff needs a second recording, or the name of a group; for example: %s", invocation->command->example);
    const struct buffer *members = operand_group(invocation, name);
    size_t count = BUFFER_COUNT(members, struct recording);
    if (count < 2)
        fail("the group \"%s\" has only one recording in this store", name);
    struct stored_chunks *chunks = problem_require_memory(calloc(count, sizeof *chunks));
    struct compared_run *runs = problem_require_memory(calloc(count, sizeof *runs));
    for (size_t i = 0; i < count; i++) {
        runs[i] = (struct compared_run){BUFFER_ITEMS(members, struct recording) + i, &chunks[i].source};
        chunks[i] = store_chunks(store, runs[i].recording);
    }
    json_t *difference = difference_of_group(runs, count, &problem);
    if (!difference)
        fail("%s", problem.text);
    free(chunks);
    free(runs);
    return difference;
}

static int diff(const struct invocation *invocation)
{
    bool is_of_group = invocation->operand_count == 1;
    json_t *difference = is_of_group ? compare_group(invocation) : compare_two(invocation);
    bool is_same = json_is_true(json_object_get(difference, "same"));
    if (invocation->flags[FLAG_json]) {
        output_json(difference);
    } else {
        (is_of_group ? difference_print_group : difference_print)(stdout, difference);
        json_decref(difference);
    }
    return !is_same;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "REC|GROUP [REC]",
    .summary = "Show where two runs part: inputs, switches, class order and collections",
    .example = "reprise diff passing failing",
    .flags = FLAG(json) | FLAG(store),
    .run = diff,
};
