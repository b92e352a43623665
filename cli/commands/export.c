/* reprise export: a recording as one portable file. */
#include "store/export.h"

#include "cli/checkpointing.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "store/window.h"

#include <inttypes.h>

static void write_file(const char *path, struct chunk_source *source, const struct recording *recording)
{
    struct result_file file = result_file_open(path);
    struct problem problem;
    bool written = export_write(source, recording, file.whole.descriptor, file.path, &problem);
    result_file_close(&file, written);
    if (!written)
        fail("%s", problem.text);
}

static int export(const struct invocation *invocation)
{
    const struct recording *recording = operand_recording(invocation, 0);
    if (!invocation->flags[FLAG_cut_from] && !invocation->flags[FLAG_with_checkpoints]) {
        struct stored_chunks chunks = store_chunks(operand_store(invocation), recording);
        write_file(invocation->operands[1], &chunks.source, recording);
        return 0;
    }
    struct amended amended;
    checkpointing_amend(invocation, 0, &amended);
    write_file(invocation->operands[1], &amended.source, &amended.recording);
    if (window_start(&amended.summary))
        say("note: the export begins at tick %" PRIu64 "; its heap may still hold data that the program read earlier",
            window_first_tick(&amended.summary));
    else if (invocation->flags[FLAG_cut_from])
        say("note: the machine cannot be saved at any instant up to then, so the export has the whole run");
    checkpointing_close(&amended);
    return 0;
}

const struct command export_command = {
    .name = "export",
    .operands = "REC FILE",
    .summary = "Write a recording to one file that replays anywhere",
    .example = "reprise export first first.rec",
    .flags = FLAG(cut_from) | FLAG(with_checkpoints) | FLAG(store),
    .needs_no_machine = true,
    .run = export,
};
