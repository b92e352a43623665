/* reprise import: adds an exported recording to the store. */
#include "cli/command.h"
#include "cli/description.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "store/export.h"

#include <signal.h>

static int import(const struct invocation *invocation)
{
    const char *path = invocation->operands[0];
    int descriptor = input_file_open(path);
    signal(SIGXFSZ, SIG_IGN);
    struct store *store = operand_store(invocation);
    struct problem problem;
    struct recording_key key;
    struct recording recording = {0};
    if (!export_import(store, descriptor, path, invocation->flags[FLAG_name], &key, &problem) ||
        !store_load(store, &key, &recording, &problem))
        fail("%s", problem.text);
    if (invocation->flags[FLAG_json]) {
        output_json(description_json(store, &recording));
    } else {
        printable_print(stdout, recording.summary->name);
        putchar('\n');
    }
    recording_free(&recording);
    return 0;
}

const struct command import_command = {
    .name = "import",
    .operands = "FILE",
    .summary = "Add an exported recording to the store, and print its name",
    .example = "reprise import first.rec",
    .needs_no_machine = true,
    .flags = FLAG(name) | FLAG(json) | FLAG(store),
    .run = import,
};
