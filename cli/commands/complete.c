/* reprise complete: what the last of some words could become, one a line. The scripts of tools/completion call it, and
 * offer file names if it prints nothing. */
#include "cli/command.h"
#include "cli/output.h"
#include "cli/store_operands.h"
#include "replay/log/event_text.h"
#include "vm/gc/flags.h"
#include "vm/gc/statistics.h"
#include "vm/launch/option_syntax.h"

#include <string.h>

#define NUMBER_FLAG(field, name, ...) "-XX:" name "=",
#define SWITCH_FLAG(field, name, ...) "-XX:+" name, "-XX:-" name,
static const char *const gc_options[] = {GC_NUMBER_FLAGS(NUMBER_FLAG) GC_SWITCH_FLAGS(SWITCH_FLAG) NULL};

/* What the words before the last have settled. */
struct line {
    struct invocation invocation;
    enum flag open_flag; /* the one that waits for its value, or FLAG_COUNT */
    bool is_javas_value; /* the next word belongs to an option of java's */
    bool is_programs;    /* all further words are the program's */
    const char *typed;
};

static void offer(const struct line *line, const char *candidate)
{
    if (option_after(candidate, line->typed) && printable_as_it_is(candidate))
        puts(candidate);
}

static void offer_each(const struct line *line, const char *(*name_at)(size_t index))
{
    for (size_t i = 0; name_at(i); i++)
        offer(line, name_at(i));
}

/* It creates no store, and says nothing of a damaged one. */
static void offer_recordings(const struct line *line)
{
    const char *path = operand_store_path(&line->invocation);
    struct problem problem;
    struct store *store = store_exists(path) ? store_open(path, &problem) : NULL;
    if (!store)
        return;
    LOCAL_BUFFER(listed);
    if (store_list(store, &listed, &problem) && listed.length)
        offer(line, "last");
    const struct recording_key *keys = (const struct recording_key *)listed.data;
    for (size_t i = 0; i < listed.length / sizeof *keys; i++) {
        struct recording recording = {0};
        if (store_load(store, &keys[i], &recording, &problem))
            offer(line, recording.summary->name);
        recording_free(&recording);
    }
    store_close(store);
}

static void offer_value(const struct line *line)
{
    const struct flag_info *info = &flag_info[line->open_flag];
    if (strcmp(info->spelling, "--gc") == 0)
        offer_each(line, heap_collector_name);
    else if (line->open_flag == FLAG_kind)
        offer_each(line, event_kind_name_at);
    else if (strcmp(info->value, "REC") == 0)
        offer_recordings(line);
}

static void offer_flags(const struct line *line)
{
    const struct command *command = line->invocation.command;
    if (command->style != OPERANDS_PLAIN && option_after(line->typed, "-X"))
        for (const char *const *option = gc_options; *option; option++)
            offer(line, *option);
    if (line->is_javas_value || line->is_programs)
        return;
    for (enum flag flag = 0; flag < FLAG_COUNT; flag++)
        if (command->flags >> flag & 1)
            offer(line, flag_info[flag].spelling);
    offer(line, "--help");
}

static void offer_operand(const struct line *line)
{
    const char *kind = line->invocation.command->operands;
    for (size_t i = 0; i < line->invocation.operand_count && !option_after(kind, "REC..."); i++)
        kind = strchrnul(kind + (*kind != '\0'), ' ');
    kind += strspn(kind, " [");
    if (option_after(kind, "REC") || option_after(kind, "SOURCE"))
        offer_recordings(line);
}

static void read_operand(struct line *line, const char *word)
{
    line->invocation.operand_count += !option_after(word, "-X");
    if (line->invocation.command->style == OPERANDS_JAVA_ARGS) {
        line->is_programs = !flags_may_follow(word) || strcmp(word, "--") == 0;
        line->is_javas_value = option_takes_value(word);
    }
}

static void read_word(struct line *line, const char *word)
{
    struct invocation *invocation = &line->invocation;
    enum flag flag = FLAG_COUNT;
    if (line->is_javas_value || line->is_programs)
        line->is_javas_value = false;
    else if (line->open_flag != FLAG_COUNT)
        invocation->flags[line->open_flag] = word;
    else if (strcmp(word, flag_info[FLAG_store].spelling) == 0)
        flag = FLAG_store;
    else if (!invocation->command)
        invocation->command = command_named(word);
    else if ((flag = flags_find(invocation->command, word)) == FLAG_COUNT)
        read_operand(line, word);
    line->open_flag = flag != FLAG_COUNT && flag_info[flag].value ? flag : FLAG_COUNT;
}

static int complete(const struct invocation *invocation)
{
    size_t last = invocation->operand_count - 1;
    struct line line = {.open_flag = FLAG_COUNT, .typed = invocation->operands[last]};
    for (size_t i = 0; i < last; i++)
        read_word(&line, invocation->operands[i]);
    if (line.open_flag != FLAG_COUNT)
        offer_value(&line);
    else if (!line.invocation.command)
        for (const struct command *const *each = commands; *each; each++)
            offer(&line, (*each)->name);
    else if (line.typed[0] == '-')
        offer_flags(&line);
    else
        offer_operand(&line);
    return 0;
}

const struct command complete_command = {
    .name = "complete",
    .operands = "WORD...",
    .summary = "Print what the last word of a command line could become, for a shell",
    .example = "reprise complete -- verify last --gc s",
    .run = complete,
};
