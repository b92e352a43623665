/* Reads commands and hands each to its function. */
#include "debugger/console/console.h"

#include "base/printable.h"
#include "debugger/console/commands.h"
#include "debugger/console/stale_reads.h"
#include "debugger/console/terminal_protocol.h"
#include "debugger/core/ids.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct console console;

static bool has_quit;

#define CONSOLE_ROW(function, name, short_name, operands, help) {console_##function, name, short_name, operands, help},
static const struct {
    bool (*run)(const char *operands);
    const char *name, *short_name, *operands, *help;
} commands[] = {CONSOLE_COMMANDS(CONSOLE_ROW)};

bool console_help(const char *operands)
{
    (void)operands;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(console.out, "%-2s  %s %-*s %s\n", commands[i].short_name, commands[i].name,
                22 - (int)strlen(commands[i].name), commands[i].operands, commands[i].help);
    return true;
}

bool console_quit(const char *operands)
{
    (void)operands;
    has_quit = true;
    return true;
}

bool console_number(const char *operands, uint64_t if_absent, uint64_t *number)
{
    char *end = "";
    errno = 0;
    *number = *operands ? strtoull(operands, &end, 10) : if_absent;
    return (!*end && !errno && *operands != '-') || REFUSE("\"%s\" is not a number", operands);
}

int console_show_source(const struct method *method, int first, int last, int marked)
{
    const struct symbol *file = method->holder->file->source_file;
    const char *name = method->holder->name->text, *slash = strrchr(name, '/');
    char request[1024];
    snprintf(request, sizeof request, "%d %d %d %.*s%s", first, last, marked, slash ? (int)(slash + 1 - name) : 0, name,
             file ? file->text : "");
    fflush(stdout);
    enum dialogue_kind kind;
    LOCAL_BUFFER(answer);
    bool is_answered = file && !console.is_batch && dialogue_send(console.channel, DIALOGUE_SOURCE, request) &&
                       dialogue_receive(console.channel, &kind, &answer);
    return is_answered ? (int)strtol((char *)answer.data, NULL, 10) : 0;
}

static bool go_to_other_end(enum dialogue_kind kind)
{
    char request[48];
    snprintf(request, sizeof request, "%" PRIu64 " %u", machine_tick(), console.thread);
    fflush(stdout);
    LOCAL_BUFFER(answer);
    if (dialogue_send(console.channel, kind, request) && dialogue_receive(console.channel, &kind, &answer) &&
        *answer.data)
        return REFUSE("%s", (char *)answer.data);
    return has_quit = true;
}

bool console_sender(const char *operands)
{
    (void)operands;
    return go_to_other_end(DIALOGUE_SENDER);
}

bool console_receiver(const char *operands)
{
    (void)operands;
    return go_to_other_end(DIALOGUE_RECEIVER);
}

bool console_execute(char *line)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    line += strncmp(line, byte_order_mark, strlen(byte_order_mark)) == 0 ? strlen(byte_order_mark) : 0;
    line += strspn(line, " \t");
    for (size_t length = strlen(line); length && isspace((uint8_t)line[length - 1]); length--)
        line[length - 1] = 0;
    if (!*line || *line == '#')
        return true;
    char *operands = line + strcspn(line, " \t");
    if (*operands)
        *operands++ = 0;
    operands += strspn(operands, " \t");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcasecmp(line, commands[i].name) != 0 && strcasecmp(line, commands[i].short_name) != 0)
            continue;
        const char *usage = commands[i].operands;
        if (*operands ? !*usage : *usage && *usage != '[')
            return REFUSE("usage: %s %s", commands[i].name, usage);
        return commands[i].run(operands);
    }
    return REFUSE("there is no command \"%.100s\"; try help", line);
}

static void complain(void)
{
    fflush(stdout);
    fputs("reprise: ", stderr);
    printable_print_lines(stderr, console.problem.text);
    fputc('\n', stderr);
}

static void send_completions(const char *line)
{
    char *text = NULL;
    size_t length;
    FILE *stream = problem_require_memory(open_memstream(&text, &length));
    console_complete(stream, line);
    fclose(stream);
    dialogue_send(console.channel, DIALOGUE_COMPLETIONS, text);
    free(text);
}

static bool read_command(struct buffer *line)
{
    fflush(stdout);
    enum dialogue_kind kind;
    if (!dialogue_send(console.channel, DIALOGUE_PROMPT, ""))
        return false;
    while (dialogue_receive(console.channel, &kind, line)) {
        if (kind == DIALOGUE_LINE)
            return true;
        send_completions((char *)line->data);
    }
    return false;
}

void console_run(struct replayer *replayer, struct chunk_source *source, int channel, const struct instant *at,
                 uint32_t thread)
{
    console = (struct console){.replayer = replayer, .source = source, .channel = channel, .out = display_output()};
    occurrences_announce_stale_read = stale_read_announce;
    bool is_there = at && console_go_to(at);
    if (at && !is_there)
        complain();
    if (!is_there)
        travel_to_start();
    console.before_move = occurrences_now.moment;
    if (ids_thread(thread))
        console_arrive_in(ids_thread(thread));
    else
        console_arrive();
    LOCAL_BUFFER(line);
    while (!has_quit && read_command(&line))
        if (!console_execute((char *)line.data))
            complain();
}
