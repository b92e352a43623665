/* reprise export: a recording as one portable file. */
#include "store/export.h"

#include "cli/command.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cli/store_operands.h"

static int export(const struct invocation *invocation)
{
    const struct recording *recording = operand_recording(invocation, 0);
    struct result_file file = result_file_open(invocation->operands[1]);
    struct problem problem;
    bool written = export_write(operand_store(invocation), recording, file.whole.descriptor, file.path, &problem);
    result_file_close(&file, written);
    if (!written)
        fail("%s", problem.text);
    return 0;
}

const struct command export_command = {
    .name = "export",
    .operands = "REC FILE",
    .summary = "Write a recording to one file that replays anywhere",
    .example = "reprise export first first.rec",
    .needs_no_machine = true,
    .flags = FLAG(store),
    .run = export,
};
