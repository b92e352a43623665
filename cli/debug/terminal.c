/* Line editing through libedit, and source listing. The console's requests come from a confined replay, so the only
 * files that they can have shown are source files under the source path. */
#include "cli/debug/terminal.h"

#include "cli/debug/source_index.h"
#include "cli/output.h"
#include "debugger/console/terminal_protocol.h"

#include <editline/readline.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int channel;

static FILE *open_source(const char *source_path, const char *name)
{
    if (strstr(name, "..") || fnmatch("*.@(java|kt|scala|groovy|clj)", name, FNM_EXTMATCH) != 0)
        return NULL;
    const char *slash = strrchr(name, '/'), *tries[] = {name, slash ? slash + 1 : name};
    for (size_t i = 0; i < sizeof tries / sizeof *tries; i++)
        for (const char *directory = source_path; *directory; directory += *directory == ':') {
            char path[PATH_MAX];
            int length = (int)strcspn(directory, ":");
            snprintf(path, sizeof path, "%.*s/%s", length ? length : 1, length ? directory : ".", tries[i]);
            FILE *file = source_index_fits(path, name) ? fopen(path, "re") : NULL;
            if (file)
                return file;
            directory += length;
        }
    /* Only now, since it may have to walk a large tree. */
    static json_t *index;
    index = index ?: source_index(source_path);
    const char *found = source_index_choose(index, name, &(struct problem){""});
    return found ? fopen(found, "re") : NULL;
}

/* Returns the number of the last line that it has read. */
static long list_source(const char *source_path, char *request)
{
    long first = strtol(request, &request, 10), last = strtol(request, &request, 10);
    long marked = strtol(request, &request, 10), number = 0;
    FILE *file = open_source(source_path, request + strspn(request, " "));
    if (!file)
        return 0;
    char *line = NULL;
    size_t capacity = 0;
    while (number < last && getline(&line, &capacity, file) >= 0) {
        if (++number < first)
            continue;
        line[strcspn(line, "\r\n")] = 0;
        printf("%c %-5ld ", number == marked ? '>' : ' ', number);
        printable_print_lines(stdout, line + (number == 1 && strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0));
        putchar('\n');
    }
    free(line);
    fclose(file);
    fflush(stdout);
    return number;
}

static char *next_completion(const char *word, int index)
{
    (void)word;
    static struct buffer answer;
    static char *rest;
    if (index == 0) {
        char *typed = strndup(rl_line_buffer, (size_t)rl_point);
        enum dialogue_kind kind;
        bool is_answered =
            typed && dialogue_send(channel, DIALOGUE_COMPLETE, typed) && dialogue_receive(channel, &kind, &answer);
        rest = is_answered ? (char *)answer.data : NULL;
        free(typed);
    }
    for (char *name; (name = strsep(&rest, "\n"));) {
        if (*name && !strchr(name, ' ') && printable_as_it_is(name))
            return strdup(name);
    }
    return NULL;
}

static char **complete(const char *word, int start, int end)
{
    (void)end;
    rl_attempted_completion_over = 1;
    rl_completion_append_character = start == 0 ? ' ' : 0;
    return rl_completion_matches(word, next_completion);
}

/* An empty line repeats the last command. */
static char *edit_line(void)
{
    static char *last;
    char *line = readline("(reprise) ");
    if (!line) {
        putchar('\n');
    } else if (*line) {
        add_history(line);
        free(last);
        last = strdup(line);
    } else if (last) {
        free(line);
        line = strdup(last);
    }
    return line;
}

static char *read_line(void)
{
    char *line = NULL;
    size_t capacity = 0;
    if (getline(&line, &capacity, stdin) >= 0)
        return line;
    free(line);
    return NULL;
}

static void move_to_other_end(const struct invocation *invocation, int moves, bool is_receive, char *request)
{
    static struct group_place place;
    struct problem problem;
    place.tick = strtoull(request, &request, 10);
    place.thread = (uint32_t)strtoul(request, NULL, 10);
    bool has_moved = other_end_find(invocation, is_receive, &place, &problem);
    fflush(stdout);
    if (has_moved)
        descriptor_write_all(moves, &place, sizeof place);
    dialogue_send(channel, DIALOGUE_OTHER_END, has_moved ? "" : problem.text);
}

static void serve(const struct invocation *invocation, int moves)
{
    const char *source_path = invocation->flags[FLAG_source] ?: ".:src:src/main/java:src/test/java";
    bool is_interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    setlocale(LC_CTYPE, "");
    rl_readline_name = "reprise";
    rl_attempted_completion_function = complete;
    rl_basic_word_break_characters = rl_completer_word_break_characters = DIALOGUE_WORD_BREAKS;
    enum dialogue_kind kind;
    LOCAL_BUFFER(text);
    while (dialogue_receive(channel, &kind, &text)) {
        if (kind == DIALOGUE_SOURCE) {
            char last[24];
            snprintf(last, sizeof last, "%ld", list_source(source_path, (char *)text.data));
            dialogue_send(channel, DIALOGUE_SHOWN, last);
            continue;
        }
        if (kind == DIALOGUE_SENDER || kind == DIALOGUE_RECEIVER) {
            move_to_other_end(invocation, moves, kind == DIALOGUE_SENDER, (char *)text.data);
            continue;
        }
        char *line = is_interactive ? edit_line() : read_line();
        if (!line)
            return;
        dialogue_send(channel, DIALOGUE_LINE, line);
        free(line);
    }
}

struct terminal terminal_start(const struct invocation *invocation)
{
    int ends[2], moves[2];
    bool is_joined =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 && pipe2(moves, O_CLOEXEC | O_NONBLOCK) == 0;
    pid_t process = is_joined ? fork() : -1;
    if (process < 0)
        fail("cannot start the console: %s", strerror(errno));
    close(ends[process == 0]);
    close(moves[process > 0]);
    if (process > 0)
        return (struct terminal){process, ends[1], moves[0]};
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    channel = ends[0];
    serve(invocation, moves[1]);
    fflush(stdout);
    _exit(0);
}

bool terminal_has_moved(const struct terminal *terminal, struct group_place *place)
{
    return read(terminal->moves, place, sizeof *place) == sizeof *place;
}

void terminal_stop(struct terminal terminal)
{
    close(terminal.moves);
    close(terminal.channel);
    /* It may be waiting for a line that nobody wants any more. */
    kill(terminal.process, SIGTERM);
    waitpid(terminal.process, NULL, 0);
}
