/* reprise verify: repeats a run silently, and says whether it was the same. It also saves and restores snapshots. */
#include "cli/command.h"
#include "cli/files.h"
#include "cli/java/launching.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "cli/store_operands.h"
#include "replay/gc/gc_survey.h"
#include "replay/snapshots/checkpoint.h"
#include "vm/gc/statistics.h"
#include "vm/machine.h"

#include <inttypes.h>

static void print_result(const struct replaying *replaying, const struct replayer *replayer,
                         enum replay_outcome outcome)
{
    bool is_same = outcome == REPLAY_SAME;
    const char *word = is_same ? "same" : outcome == REPLAY_DIVERGED ? "diverged" : "out-of-memory";
    bool is_complete = replaying->recording->summary->state == SUMMARY__STATE__complete;
    struct replay_progress progress = replayer_progress(replayer);
    uint64_t ticks = is_same ? progress.ticks : machine_tick(), digest = is_same ? progress.digest : machine_digest();
    struct heap_statistics heap = heap_statistics();
    if (!replaying->invocation->flags[FLAG_json]) {
        printf("%s: %" PRIu64 " ticks, digest %016" PRIx64 ", %" PRIu64 " collections by %s%s%s in %s%s%s\n", word,
               ticks, digest, progress.collections, heap.collector, heap.stands_in_for ? ", standing in for " : "",
               heap.stands_in_for ?: "", output_size(heap.limit_bytes).text,
               progress.gc_checked ? "" : ", not compared", is_complete ? "" : "; the recording is incomplete");
        return;
    }
    output_json(json_pack("{ss sI so ss ss* sI sI sI sb sb so*}", "outcome", word, "ticks", (json_int_t)ticks, "digest",
                          printable_json_hex(digest), "collector", heap.collector, "stands_in_for", heap.stands_in_for,
                          "heap_bytes", (json_int_t)heap.limit_bytes, "collections", (json_int_t)progress.collections,
                          "held_bytes", (json_int_t)heap.held_bytes, "gc_checked", progress.gc_checked, "complete",
                          is_complete, "divergence",
                          outcome == REPLAY_DIVERGED ? printable_json(replayer_message(replayer)) : NULL));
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
        print_result(replaying, replayer, outcome);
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
    .flags = FLAG(gc) | FLAG(heap) | FLAG(policy) | FLAG(save_snapshot) | FLAG(at) | FLAG(from_snapshot) | FLAG(json) |
             FLAG(store),
    .run = verify,
};
