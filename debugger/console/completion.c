/* Completes commands, and in their operands classes, members and variables. */
#include "debugger/console/commands.h"
#include "debugger/console/terminal_protocol.h"
#include "debugger/core/recorded_classes.h"

#include <stdlib.h>
#include <string.h>

struct completion {
    FILE *stream;
    const char *word;
    int kept; /* the length of the word up to and with its last dot, where members are offered */
};

static void offer(const struct completion *completion, const char *name)
{
    const char *typed = completion->word + completion->kept;
    if (strncmp(name, typed, strlen(typed)) == 0 && !strstr(name, "$$"))
        fprintf(completion->stream, "%.*s%s\n", completion->kept, completion->word, name);
}

static void offer_members(const struct completion *completion, const struct class *class)
{
    for (; class; class = class->super) {
        for (uint32_t i = 0; i < class->field_count; i++)
            if (class->fields[i].info)
                offer(completion, class->fields[i].name->text);
        for (uint32_t i = 0; i < class->method_count; i++)
            if (class->methods[i].name->text[0] != '<')
                offer(completion, class->methods[i].name->text);
    }
}

/* Of what precedes the dot, be it a value or a class. */
static const struct class *class_before_dot(const struct completion *completion)
{
    char *text = problem_require_memory(strndup(completion->word, (size_t)completion->kept - 1));
    struct expression *expression = expression_parse(text, &console.problem);
    struct evaluation evaluation = console_evaluation(false);
    struct datum value;
    const struct class *class = expression && evaluation_run(&evaluation, expression, &value)
                                    ? datum_class(value)
                                    : ids_likeliest_class(NULL, text);
    evaluation_end(&evaluation);
    expression_free(expression);
    free(text);
    return class;
}

void console_complete(FILE *stream, const char *line)
{
    line += strspn(line, " \t");
    struct completion completion = {stream, line + strlen(line), 0};
    while (completion.word > line && !strchr(DIALOGUE_WORD_BREAKS, completion.word[-1]))
        completion.word--;
    if (completion.word == line) {
#define OFFER_COMMAND(function, name, ...) offer(&completion, name);
        CONSOLE_COMMANDS(OFFER_COMMAND)
        return;
    }
    for (size_t i = 0; *completion.word && recorded_classes_name(i); i++) {
        const char *name = recorded_classes_name(i), *dot = strrchr(name, '.');
        offer(&completion, name);
        if (dot && strncmp(name, "jdk.", 4) != 0 && strncmp(name, "sun.", 4) != 0)
            offer(&completion, dot + 1);
    }
    const char *dot = strrchr(completion.word, '.');
    struct frame frame;
    if (dot) {
        completion.kept = (int)(dot + 1 - completion.word);
        offer_members(&completion, class_before_dot(&completion));
    } else if (console_find_frame(&frame)) {
        for (struct variable each = variables_of(frame.method); variables_next(&each);)
            if (variable_is_live(&each, frame.offset))
                offer(&completion, each.name);
        offer_members(&completion, frame.method->holder);
    }
}
