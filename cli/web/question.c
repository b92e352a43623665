/* From a question to a child process, and from its output to an answer. */
#include "cli/web/question.h"

#include "base/printable.h"
#include "store/store.h"
#include "vm/launch/option_syntax.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WORD_LIMIT = 12, ANSWER_BYTES_LIMIT = 256 << 20, MESSAGE_BYTES = 4000 };

static const char result_start[] = "{\"result\":";

static const struct question_kind kinds[] = {
    {"list", OF_NOTHING, " --sweeps --suites ", .changes = true},
    {"show", OF_RECORDING, "", .changes = true},
    {"results", OF_NAME, " --curves --goal ", .changes = true},
    {"timeline", OF_NAME, " --why ", .replays = true},
    {"activity", OF_RECORDING, " --from --to --top --log-only ", .replays = true},
    {"classes", OF_RECORDING, " --why ", .replays = true},
    {"stack", OF_RECORDING_OR_DUMP, " --at ", .replays = true},
    {"races", OF_RECORDING, " --benign ", .replays = true},
    {"diff", OF_TWO_RECORDINGS, "", .replays = true},
    {"profile", OF_RECORDING, " --top --ticks --from --to ", .replays = true},
    {"regions", OF_RECORDING, " --from --to --gc --heap ", .replays = true},
    {"oom", OF_RECORDING_OR_DUMP, "", .replays = true},
    {"oom", OF_TWO_DUMPS, "", .replays = true},
    {"heap", OF_RECORDING_OR_DUMP, " --at --histo --dominators --depth --object --path --query --top ", .replays = true,
     .has_batch = true},
    {"heap", OF_TWO_DUMPS, "", .replays = true},
    {"debug", OF_RECORDING, " --from --thread --frame --do --break --object --first ", .replays = true,
     .has_batch = true, .lacks_json = true},
};

static const char *word_at(const json_t *question, size_t index)
{
    const char *word = json_string_value(json_array_get(question, index));
    return word ? word : "";
}

const char *question_earlier_dump(const json_t *question)
{
    return json_array_size(question) == 3 ? option_after(word_at(question, 2), "--diff=") : NULL;
}

static const struct question_kind *kind_of(const json_t *question)
{
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (strcmp(kinds[i].command, word_at(question, 0)) == 0 &&
            (kinds[i].subject == OF_TWO_DUMPS) == (question_earlier_dump(question) != NULL))
            return &kinds[i];
    return NULL;
}

static size_t operand_count(const struct question_kind *kind)
{
    return kind->subject == OF_NOTHING ? 0 : kind->subject == OF_TWO_RECORDINGS ? 2 : 1;
}

static bool is_named_dump(const struct question_context *asking, const char *word)
{
    for (size_t i = 0; i < json_array_size(asking->dumps); i++)
        if (strcmp(word, word_at(asking->dumps, i)) == 0)
            return true;
    return false;
}

static bool is_subject(const struct question_context *asking, const struct question_kind *kind, const char *word)
{
    size_t digits = strspn(word, "0123456789abcdef");
    if (kind->subject == OF_NAME)
        return *word;
    if ((kind->subject == OF_RECORDING_OR_DUMP || kind->subject == OF_TWO_DUMPS) && is_named_dump(asking, word))
        return true;
    return kind->subject != OF_TWO_DUMPS && digits == sizeof(struct recording_id_text) - 1 && !word[digits];
}

static bool is_flag_of(const struct question_kind *kind, const char *word)
{
    char spaced[32];
    size_t length = strcspn(word, "= ");
    return length > 0 && length < sizeof spaced - 3 && word[length] != ' ' &&
           snprintf(spaced, sizeof spaced, " %.*s ", (int)length, word) > 0 && strstr(kind->flags, spaced);
}

const struct question_kind *question_check(const struct question_context *asking, const json_t *question,
                                           struct problem *problem)
{
    const struct question_kind *kind = kind_of(question);
    size_t count = json_array_size(question);
    if (!kind || count <= operand_count(kind) || count > WORD_LIMIT) {
        problem_set(problem, "that is no question that the page may ask");
        return NULL;
    }
    for (size_t i = 1; i < count; i++) {
        const char *word = word_at(question, i);
        bool is_allowed = i <= operand_count(kind)        ? is_subject(asking, kind, word)
                          : kind->subject == OF_TWO_DUMPS ? is_named_dump(asking, question_earlier_dump(question) ?: "")
                                                          : is_flag_of(kind, word);
        if (!is_allowed) {
            problem_set(problem, "the page may not give \"%.200s\" to %s", word, kind->command);
            return NULL;
        }
    }
    return kind;
}

static bool start(const struct question_context *asking, const json_t *question, bool talks, struct child *child,
                  struct problem *problem)
{
    const char *words[WORD_LIMIT + 8] = {CHILD_REPRISE, word_at(question, 0), "--store", asking->store, "--json"};
    size_t count = kind_of(question)->lacks_json ? 4 : 5, operands = operand_count(kind_of(question));
    for (size_t i = 1 + operands; i < json_array_size(question); i++)
        words[count++] = word_at(question, i);
    words[count++] = "--";
    for (size_t i = 1; i <= operands; i++)
        words[count++] = word_at(question, i);
    if (talks ? !child_start_talking(child, words, problem) : !child_start(child, words, (struct span){0}, problem))
        return false;
    child->printed_limit = ANSWER_BYTES_LIMIT;
    return true;
}

bool question_start(const struct question_context *asking, const json_t *question, struct child *child,
                    struct problem *problem)
{
    return start(asking, question, false, child, problem);
}

/* Appends either the flag that names the instant, or all the others. */
static json_t *append_flags(json_t *words, const json_t *question, bool of_instant)
{
    for (size_t i = 2; i < json_array_size(question); i++)
        if ((strncmp(word_at(question, i), "--at", strlen("--at")) == 0) == of_instant)
            json_array_append(words, json_array_get(question, i));
    return words;
}

json_t *question_batch(const json_t *question)
{
    return append_flags(json_pack("[sss]", word_at(question, 0), word_at(question, 1), "--batch"), question, true);
}

bool question_start_batch(const struct question_context *asking, const json_t *question, struct child *child,
                          struct problem *problem)
{
    json_t *batch = question_batch(question);
    bool has_started = start(asking, batch, true, child, problem);
    json_decref(batch);
    return has_started;
}

void question_send(const json_t *question, const struct child *child)
{
    json_t *flags = append_flags(json_array(), question, false);
    char *line = problem_require_memory(json_dumps(flags, JSON_COMPACT));
    size_t length = strlen(line);
    line[length] = '\n';
    descriptor_write_all(child->output, line, length + 1);
    free(line);
    json_decref(flags);
}

bool question_take_line(struct child *child, struct buffer *answer, bool *has_result)
{
    struct buffer *printed = &child->printed;
    if (!printed->length || printed->data[printed->length - 1] != '\n')
        return false;
    *has_result =
        printed->length > strlen(result_start) && memcmp(printed->data, result_start, strlen(result_start)) == 0;
    *answer = *printed;
    *printed = (struct buffer){0};
    return true;
}

bool question_overflows(const struct child *child)
{
    return child->printed.length >= ANSWER_BYTES_LIMIT;
}

/* Standard error is a file in memory, in which each line of progress begins with a carriage return. */
static void read_last_words(const struct child *child, char *text, size_t size)
{
    off_t length = lseek(child->errors, 0, SEEK_END), room = (off_t)size - 1;
    ssize_t count = pread(child->errors, text, room, length > room ? length - room : 0);
    text[count > 0 ? count : 0] = '\0';
}

double question_progress(const struct child *child)
{
    char text[256];
    read_last_words(child, text, sizeof text);
    const char *number = strrchr(text, '%');
    if (!number)
        return -1;
    while (number > text && isdigit((unsigned char)number[-1]))
        number--;
    return strtod(number, NULL) / 100;
}

void question_append_error(struct buffer *answer, const char *message)
{
    json_t *error = json_pack("{so}", "error", printable_json(message));
    char *text = problem_require_memory(json_dumps(error, JSON_ENSURE_ASCII));
    buffer_append(answer, text, strlen(text));
    free(text);
    json_decref(error);
}

static const char *last_message(const char *text)
{
    static const char prefix[] = "reprise: ";
    const char *message = "the command failed without a message";
    for (const char *found = text; (found = strstr(found, prefix));)
        message = found += strlen(prefix);
    return message;
}

bool question_finish(struct child *child, struct buffer *answer)
{
    while (child_read(child))
        continue;
    char said[MESSAGE_BYTES];
    read_last_words(child, said, sizeof said);
    bool is_too_long = question_overflows(child);
    child_finish(child);
    /* Status 1 is a finding. */
    bool has_result =
        WIFEXITED(child->ending) && WEXITSTATUS(child->ending) <= 1 && child->printed.length && !is_too_long;
    if (has_result) {
        buffer_append(answer, result_start, strlen(result_start));
        buffer_append(answer, child->printed.data, child->printed.length);
        buffer_append(answer, "}", 1);
    } else {
        question_append_error(answer, is_too_long ? "the answer is longer than 256 MiB; use the command"
                                      : WIFSIGNALED(child->ending) ? strsignal(WTERMSIG(child->ending))
                                                                   : last_message(said));
    }
    child_free(child);
    return has_result;
}
