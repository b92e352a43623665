/* reprise events: a recording's log, read without replaying. */
#include "cli/command.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "replay/log/event_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void require_known_kind(const char *kind)
{
    LOCAL_BUFFER(known);
    const char *name;
    for (size_t i = 0; (name = event_kind_name_at(i)); i++) {
        if (strcmp(name, kind) == 0)
            return;
        buffer_append(&known, ", ", i ? 2 : 0);
        buffer_append(&known, name, strlen(name));
    }
    fail("there is no kind of event called \"%s\"; the kinds are %.*s", kind, (int)known.length, known.data);
}

static void print_event(const Event *event)
{
    char *line = event_line(event);
    printf("%14" PRIu64 " %4u  %s\n", event->tick, event->thread, line);
    free(line);
}

static int events(const struct invocation *invocation)
{
    const char *kind = invocation->flags[FLAG_kind];
    if (kind)
        require_known_kind(kind);
    uint64_t from = flag_number(invocation, FLAG_from, 0), to = flag_number(invocation, FLAG_to, UINT64_MAX);
    const struct recording *recording = operand_recording(invocation, 0);
    operand_note_beginning(recording);
    struct stored_chunks chunks = store_chunks(operand_store(invocation), recording);
    struct event_reader reader = {.source = &chunks.source};
    struct output_array array = {0};
    struct problem problem;
    bool sound;
    while ((sound = event_reader_next(&reader, &problem)) && reader.event && reader.event->tick <= to) {
        if (reader.event->tick < from || (kind && strcmp(event_kind_name(reader.event), kind) != 0))
            continue;
        if (invocation->flags[FLAG_json])
            output_array_add(&array, event_json(reader.event));
        else
            print_event(reader.event);
    }
    if (invocation->flags[FLAG_json])
        output_array_end(&array);
    if (!sound)
        fail("recording \"%s\" is damaged: %s", recording->summary->name, problem.text);
    event_reader_free(&reader);
    return 0;
}

const struct command events_command = {
    .name = "events",
    .operands = "REC",
    .summary = "Print a recording's log: tick, thread and event",
    .example = "reprise events last --kind switch --from 1000000",
    .needs_no_machine = true,
    .flags = FLAG(kind) | FLAG(from) | FLAG(to) | FLAG(json) | FLAG(store),
    .run = events,
};
