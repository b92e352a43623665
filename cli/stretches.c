/* Restoring a checkpoint takes seconds, so there is one stretch for each job, and all have about as many ticks. */
#include "cli/stretches.h"

#include "base/buffer_items.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "store/window.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_JOBS = 1024 };

struct stretch {
    uint64_t first_tick, end_tick;
    const struct stretch_question *question;
    int answer; /* a file in memory */
    pid_t process;
};

static uint64_t jobs_of(const struct invocation *invocation)
{
    uint64_t jobs = flag_number(invocation, FLAG_work_jobs, 1);
    if (jobs < 1 || jobs > MOST_JOBS)
        fail("--jobs needs a number from 1 to %d", MOST_JOBS);
    return jobs;
}

bool stretches_are_wanted(const struct invocation *invocation)
{
    if (jobs_of(invocation) == 1)
        return false;
    const Summary *summary = operand_recording(invocation, 0)->summary;
    bool can_split = summary->n_checkpoints > (window_start(summary) != NULL);
    if (!can_split)
        say("note: the recording has no checkpoint to split it at, so one job does all; `export --checkpoints` adds "
            "some");
    return can_split;
}

static uint64_t distance(uint64_t a, uint64_t b)
{
    return MAX(a, b) - MIN(a, b);
}

static struct buffer divide(const Summary *summary, uint64_t jobs)
{
    struct buffer stretches = {0};
    uint64_t first = window_first_tick(summary), share = (summary->ticks - first) / jobs;
    struct stretch *last = BUFFER_PUSH(&stretches, struct stretch, {first, .end_tick = REPLAY_TO_THE_END});
    for (size_t job = 1, at = window_start(summary) != NULL; job < jobs; job++) {
        uint64_t wanted = first + job * share;
        while (at + 1 < summary->n_checkpoints &&
               distance(summary->checkpoints[at + 1]->tick, wanted) <= distance(summary->checkpoints[at]->tick, wanted))
            at++;
        if (summary->checkpoints[at]->tick <= last->first_tick)
            continue;
        last->end_tick = summary->checkpoints[at]->tick;
        last = BUFFER_PUSH(&stretches, struct stretch, {summary->checkpoints[at]->tick, .end_tick = REPLAY_TO_THE_END});
    }
    return stretches;
}

static int hand_over(struct replaying *replaying, struct replayer *replayer)
{
    const struct stretch *stretch = replaying->context;
    if (json_dumpfd(stretch->question->answer(replaying, replayer, stretch->end_tick), stretch->answer, JSON_COMPACT))
        fail("cannot hand over the result of a replay: %s", strerror(errno));
    return 0;
}

static void start(const struct invocation *invocation, struct stretch *stretch)
{
    struct problem problem;
    if ((stretch->answer = memfd_create("answer", MFD_CLOEXEC)) < 0)
        fail("cannot create a file in memory: %s", strerror(errno));
    stretch->process = store_fork(operand_store(invocation), &problem);
    if (stretch->process > 0)
        return;
    if (stretch->process < 0 || !store_reopen(operand_store(invocation), &problem))
        fail("%s", problem.text);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    _exit(replaying_start(&(struct replaying){.invocation = invocation,
                                              .body = hand_over,
                                              .context = stretch,
                                              .observers = stretch->question->observers,
                                              .is_auxiliary = true,
                                              .holds_referents = true,
                                              .needed_from = stretch->first_tick,
                                              .sandbox = {.writable = {stretch->answer}, .writable_count = 1}}));
}

static json_t *await_answer(const struct stretch *stretch)
{
    int ending = 0;
    TEMP_FAILURE_RETRY(waitpid(stretch->process, &ending, 0));
    if (WIFEXITED(ending) && ending)
        _exit(EXIT_REPRISE_FAILED);
    json_t *answer =
        lseek(stretch->answer, 0, SEEK_SET) == 0 ? json_loadfd(stretch->answer, JSON_ALLOW_NUL, NULL) : NULL;
    if (!answer)
        fail("the replay of a stretch ended without an answer; with fewer --jobs it needs less memory");
    close(stretch->answer);
    return answer;
}

json_t *stretches_ask(const struct invocation *invocation, struct stretch_question question)
{
    const struct recording *recording = operand_recording(invocation, 0);
    operand_note_beginning(recording);
    /* `last` may come to mean another. */
    struct recording_id_text id = recording_id_text(&recording->key);
    struct invocation pinned = *invocation;
    pinned.operands = (char *[]){id.text, NULL};
    signal(SIGCHLD, SIG_DFL);
    struct buffer stretches = divide(recording->summary, jobs_of(invocation));
    BUFFER_EACH (struct stretch, stretch, &stretches) {
        stretch->question = &question;
        start(&pinned, stretch);
    }
    json_t *answers = json_array();
    BUFFER_EACH (const struct stretch, stretch, &stretches)
        json_array_append_new(answers, await_answer(stretch));
    buffer_free(&stretches);
    return answers;
}
