/* Describes a recording from its summary and its launch. */
#include "cli/description.h"

#include "analysis/hunt/finding.h"
#include "base/printable.h"
#include "cli/java/jdk_search.h"
#include "store/footprint.h"
#include "store/window.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

const char *description_state(struct store *store, const struct recording *recording)
{
    if (recording->summary->state == SUMMARY__STATE__complete)
        return "complete";
    return store_is_writing(store, &recording->key) ? "running" : "incomplete";
}

static void append_quoted(struct buffer *text, const char *word)
{
    bool is_plain = *word && !strpbrk(word, " \t\n'\"\\$`*?[]{}()<>|&;#!~");
    buffer_append(text, "'", !is_plain);
    for (; *word; word++)
        buffer_append(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_append(text, "'", !is_plain);
}

char *description_command(const struct recording *recording)
{
    struct buffer text = {0};
    for (size_t i = 0; i < recording->launch->n_command; i++) {
        buffer_append(&text, " ", i > 0);
        append_quoted(&text, recording->launch->command[i]);
    }
    buffer_append(&text, "", 1);
    return (char *)text.data;
}

void description_start(const struct recording *recording, const char *format, char *text, size_t size)
{
    time_t seconds = recording->launch->started_millis / 1000;
    struct tm time;
    if (!localtime_r(&seconds, &time) || !strftime(text, size, format, &time))
        text[0] = '\0';
}

json_t *description_json(struct store *store, const struct recording *recording)
{
    const Summary *summary = recording->summary;
    const Launch *launch = recording->launch;
    char started[64], *command = description_command(recording);
    description_start(recording, "%FT%T%z", started, sizeof started);
    struct jdk jdk = jdk_of_launch(launch->arguments, launch->n_arguments);

    json_t *object = json_object();
#define SET(name, value) json_object_set_new(object, name, value)
    SET("id", json_string(recording_id_text(&recording->key).text));
    SET("name", printable_json(summary->name));
    SET("group", printable_json(launch->group));
    SET("command", printable_json(command));
    SET("jdk", printable_json(jdk.version));
    SET("java_home", printable_json(jdk.home));
    SET("started", json_string(started));
    SET("seconds", json_real(summary->millis / 1000.0));
    SET("state", json_string(description_state(store, recording)));
    SET("complete", json_boolean(summary->state == SUMMARY__STATE__complete));
    SET("thrown", printable_json(summary->thrown));
    SET("exit_status", summary->has_exit_status ? json_integer(summary->exit_status) : json_null());
    SET("ticks", json_integer(summary->ticks));
    SET("first_tick", json_integer(window_first_tick(summary)));
    SET("first_millis", json_integer(window_first_millis(summary)));
    SET("checkpoints", json_integer(summary->n_checkpoints));
    SET("digest", printable_json_hex(summary->digest));
    SET("events", json_integer(summary->events));
    SET("bytes", json_integer(footprint_bytes(store, &recording->key)));
    SET("threads", json_integer(summary->threads));
    SET("classes_loaded", json_integer(summary->classes_loaded));
    SET("collections", json_integer(summary->collections));
    SET("collector", printable_json(launch->collector));
    if (launch->stands_in_for)
        SET("stands_in_for", printable_json(launch->stands_in_for));
    SET("seed", json_integer(launch->seed));
    SET("boot_seed", json_integer(launch->boot_seed));
    SET("machine_revision", json_integer(launch->machine_revision));
    SET("gc_revision", json_integer(launch->gc_revision));
    json_t *finding = finding_of(recording);
    bool is_of_system = json_object_get(finding, "node") != NULL;
    SET("hunt", is_of_system ? json_null() : finding);
    SET("system", is_of_system ? finding : json_null());
#undef SET
    free(command);
    return object;
}
