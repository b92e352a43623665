/* reprise verify: repeats a run silently, and says whether it was the same. It also saves and restores snapshots. */
#include "cli/command.h"
#include "cli/files.h"
#include "cli/java/launching.h"
#include "cli/json_fields.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "cli/stretches.h"
#include "replay/gc/gc_survey.h"
#include "replay/snapshots/checkpoint.h"
#include "store/window.h"
#include "vm/gc/statistics.h"
#include "vm/machine.h"

#include <inttypes.h>

static json_t *result_of(const struct replayer *replayer, enum replay_outcome outcome)
{
    bool is_same = outcome == REPLAY_SAME;
    const char *word = is_same ? "same" : outcome == REPLAY_DIVERGED ? "diverged" : "out-of-memory";
    bool is_complete = replayer_recording(replayer)->summary->state == SUMMARY__STATE__complete;
    struct replay_progress progress = replayer_progress(replayer);
    uint64_t ticks = is_same ? progress.ticks : machine_tick(), digest = is_same ? progress.digest : machine_digest();
    struct heap_statistics heap = heap_statistics();
    return json_pack("{ss sI so ss ss* sI sI sI sb sb so*}", "outcome", word, "ticks", (json_int_t)ticks, "digest",
                     printable_json_hex(digest), "collector", heap.collector, "stands_in_for", heap.stands_in_for,
                     "heap_bytes", (json_int_t)heap.limit_bytes, "collections", (json_int_t)progress.collections,
                     "held_bytes", (json_int_t)heap.held_bytes, "gc_checked", progress.gc_checked, "complete",
                     is_complete, "divergence",
                     outcome == REPLAY_DIVERGED ? printable_json(replayer_message(replayer)) : NULL);
}

/* Takes the result. */
static void print_result(const struct invocation *invocation, json_t *result)
{
    if (invocation->flags[FLAG_json]) {
        output_json(result);
        return;
    }
    field_print(result, "outcome");
    printf(": %lld ticks, digest ", field_integer(result, "ticks"));
    field_print(result, "digest");
    printf(", %lld collections by ", field_integer(result, "collections"));
    field_print(result, "collector");
    if (json_object_get(result, "stands_in_for")) {
        fputs(", standing in for ", stdout);
        field_print(result, "stands_in_for");
    }
    printf(" in %s%s%s\n", output_size((uint64_t)field_integer(result, "heap_bytes")).text,
           json_is_true(json_object_get(result, "gc_checked")) ? "" : ", not compared",
           json_is_true(json_object_get(result, "complete")) ? "" : "; the recording is incomplete");
    json_decref(result);
}

static json_t *position_json(void)
{
    return json_sprintf("tick %" PRIu64 ", digest %016" PRIx64, machine_tick(), machine_digest());
}

static json_t *compare_stretch(struct replaying *replaying, struct replayer *replayer, uint64_t end_tick)
{
    json_t *first = NULL;
    if (window_start(replaying->recording->summary)) {
        replaying_run(replayer, 0);
        first = position_json();
    }
    enum replay_outcome outcome = replaying_run(replayer, end_tick);
    return json_pack("{so? so so}", "first", first, "last", position_json(), "result", result_of(replayer, outcome));
}

static int compare_in_stretches(const struct invocation *invocation)
{
    json_t *answers = stretches_ask(invocation, (struct stretch_question){.answer = compare_stretch}), *before = NULL;
    json_int_t collections = 0;
    EACH_ITEM(answer, answers)
    {
        if (before && !json_equal(json_object_get(before, "last"), json_object_get(answer, "first")))
            fail("a checkpoint is not of this run: the replay came to %s, and it has %s", field_text(before, "last"),
                 field_text(answer, "first"));
        collections += field_integer(json_object_get(answer, "result"), "collections");
        before = answer;
    }
    json_t *result = json_incref(json_object_get(before, "result"));
    json_object_set_new(result, "collections", json_integer(collections));
    json_decref(answers);
    print_result(invocation, result);
    return 0;
}

static int compare(struct replaying *replaying, struct replayer *replayer)
{
    const char *from = replaying->invocation->flags[FLAG_from_snapshot];
    const char *to = replaying->invocation->flags[FLAG_save_snapshot];
    struct problem problem;
    if (from && !checkpoint_read(replayer, replaying->sandbox.readable[0], from, &problem))
        fail("%s", problem.text);
    if (to && replaying_run(replayer, replaying->at.tick) != REPLAY_PAUSED)
        fail("the run ends before it can pause at %s; give an earlier --at", replaying->invocation->flags[FLAG_at]);
    if (to && !checkpoint_write(replayer, replaying->sandbox.writable[0], to, &problem))
        fail("%s", problem.text);

    /* It costs next to nothing here, and a replay under another collector often comes next. */
    bool surveys =
        !from && !to && !launching_changes_heap(replaying->invocation) && !gc_survey_is_kept(replaying->recording);
    if (surveys)
        replayer_survey(replayer);
    enum replay_outcome outcome = replayer_run(replayer, REPLAY_TO_THE_END);
    if (surveys && outcome == REPLAY_SAME)
        gc_survey_keep(replaying->recording);
    if (outcome != REPLAY_FAILED)
        print_result(replaying->invocation, result_of(replayer, outcome));
    if (outcome == REPLAY_FAILED || outcome == REPLAY_DIVERGED)
        fail("%s", replayer_message(replayer));
    return outcome == REPLAY_SAME ? 0 : 1;
}

static int verify(const struct invocation *invocation)
{
    const char *from = invocation->flags[FLAG_from_snapshot], *to = invocation->flags[FLAG_save_snapshot];
    if (!to != !invocation->flags[FLAG_at])
        fail("--save-snapshot and --at go together; for example: reprise verify last --save-snapshot half --at 50%%");
    if (from && (invocation->flags[FLAG_gc] || invocation->flags[FLAG_heap] || invocation->gc_flag_count))
        fail("a snapshot has its heap already; give GC options when you save it");
    if (invocation->flags[FLAG_work_jobs] && (from || to || launching_changes_heap(invocation)))
        fail("--jobs goes neither with a snapshot nor with GC options, since each job begins with a heap of its own");
    if (stretches_are_wanted(invocation))
        return compare_in_stretches(invocation);

    struct replaying replaying = {.invocation = invocation, .body = compare, .may_skip_boot = !from && !to};
    struct sandbox *sandbox = &replaying.sandbox;
    if (from)
        sandbox->readable[sandbox->readable_count++] = input_file_open(from);
    if (!to)
        return replaying_start(&replaying);
    operand_key(invocation, 0); /* so that a wrong name leaves no file behind */
    struct result_file snapshot = result_file_open(to);
    sandbox->writable[sandbox->writable_count++] = snapshot.whole.descriptor;
    int status = replaying_start(&replaying);
    result_file_close(&snapshot, status != EXIT_REPRISE_FAILED);
    return status;
}

const struct command verify_command = {
    .name = "verify",
    .operands = "REC",
    .summary = "Repeat a recorded run silently, and say whether it was the same",
    .example = "reprise verify last --gc semispace --heap 64m --json",
    .style = OPERANDS_WITH_GC_FLAGS,
    .flags = FLAG(gc) | FLAG(heap) | FLAG(policy) | FLAG(save_snapshot) | FLAG(at) | FLAG(from_snapshot) |
             FLAG(work_jobs) | FLAG(json) | FLAG(store),
    .run = verify,
};
