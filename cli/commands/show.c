/* reprise show: what the store knows about one recording without replaying it. */
#include "analysis/hunt/finding.h"
#include "analysis/system/system_story.h"
#include "cli/command.h"
#include "cli/contents.h"
#include "cli/description.h"
#include "cli/output.h"
#include "cli/store_operands.h"

static int show(const struct invocation *invocation)
{
    struct store *store = operand_store(invocation);
    const struct recording *recording = operand_recording(invocation, 0);
    json_t *description = description_json(store, recording);
    if (invocation->flags[FLAG_contents])
        json_object_set_new(description, "contents", contents_json(store, recording));
    if (invocation->flags[FLAG_json]) {
        output_json(description);
        return 0;
    }
    const char *name;
    json_t *value;
    json_object_foreach(description, name, value)
    {
        if (json_is_null(value) || json_is_object(value))
            continue;
        printf("%-17s ", name);
        if (json_is_string(value))
            printable_print(stdout, json_string_value(value));
        else
            json_dumpf(value, stdout, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
        putchar('\n');
    }
    const json_t *finding = json_object_get(description, "hunt");
    if (json_is_object(finding)) {
        putchar('\n');
        finding_print(stdout, finding);
    }
    const json_t *system = json_object_get(description, "system");
    if (json_is_object(system)) {
        putchar('\n');
        system_story_print(stdout, system);
    }
    const json_t *contents = json_object_get(description, "contents");
    if (contents)
        contents_print(contents);
    json_decref(description);
    return 0;
}

const struct command show_command = {
    .name = "show",
    .operands = "REC",
    .summary = "Describe one recording",
    .example = "reprise show last --contents",
    .needs_no_machine = true,
    .flags = FLAG(contents) | FLAG(json) | FLAG(store),
    .run = show,
};
