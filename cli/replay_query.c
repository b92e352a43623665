/* The answer leaves the sandbox through a file in memory. */
#include "cli/replay_query.h"

#include "cli/output.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int hand_over(struct replaying *replaying, struct replayer *replayer)
{
    const struct question *question = replaying->context;
    if (json_dumpfd(question->answer(replayer, question->context), replaying->sandbox.writable[0], JSON_COMPACT) < 0)
        fail("cannot hand over the result of a replay: %s", strerror(errno));
    return 0;
}

json_t *replay_query(const struct invocation *invocation, const struct recording_key *recording,
                     struct question question)
{
    struct recording_id_text id = recording_id_text(recording);
    struct invocation of_recording = {invocation->command, .operands = (char *[]){id.text, NULL}, .operand_count = 1};
    of_recording.flags[FLAG_store] = invocation->flags[FLAG_store];
    struct replaying replaying = {&of_recording, hand_over, &question, .observers = question.observers};
    int file = replaying.sandbox.writable[replaying.sandbox.writable_count++] = memfd_create("answer", MFD_CLOEXEC);
    if (file < 0)
        fail("cannot create a file in memory: %s", strerror(errno));
    if (replaying_start(&replaying) != 0)
        _exit(EXIT_REPRISE_FAILED);
    json_t *answer = lseek(file, 0, SEEK_SET) == 0 ? json_loadfd(file, JSON_ALLOW_NUL, NULL) : NULL;
    close(file);
    return answer;
}
