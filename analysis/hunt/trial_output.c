/* Keeps the end of both streams together, and of each the line that is unfinished. */
#include "analysis/hunt/trial_output.h"

#include "analysis/hunt/trial.h"
#include "vm/inspect/threads.h"

#include <string.h>

enum { OUTPUT_KEPT = 2000, LONGEST_LINE = 65536 };

/* A trial inherits it from the run up to its start. */
static struct {
    struct text lines[2], output, excerpt;
    uint32_t excerpt_thread;
} printed MACHINE_STATE;

static void judge_line(struct text *line)
{
    if (trial_rules.is_failing_line(text_chars(line), line->length))
        trial_fail(verdict_of(VERDICT_OUTPUT, 0, "%s", text_chars(line)));
    text_free(line);
}

void trial_output_note(int descriptor, const char *bytes, size_t length)
{
    struct text *output = &printed.output, *line = &printed.lines[descriptor - 1];
    text_append(output, bytes, length);
    if (printed.excerpt_thread && printed.excerpt_thread == current_thread->id && printed.excerpt.length < OUTPUT_KEPT)
        text_append(&printed.excerpt, bytes, length);
    if (output->length > 2 * OUTPUT_KEPT) {
        memmove(output->chars, output->chars + output->length - OUTPUT_KEPT, OUTPUT_KEPT + 1);
        output->length = OUTPUT_KEPT;
    }
    for (const char *end = bytes + length; trial_rules.is_failing_line && bytes < end;) {
        const char *feed = memchr(bytes, '\n', (size_t)(end - bytes));
        text_append(line, bytes, (size_t)((feed ? feed : end) - bytes));
        if (feed || line->length > LONGEST_LINE)
            judge_line(line);
        bytes = feed ? feed + 1 : end;
    }
}

const char *trial_output(void)
{
    return text_chars(&printed.output);
}

const char *trial_output_failing_rest(void)
{
    for (const struct text *line = printed.lines; line < printed.lines + COUNT_OF(printed.lines); line++)
        if (line->length && trial_rules.is_failing_line(line->chars, line->length))
            return line->chars;
    return NULL;
}

void trial_output_begin_excerpt(void)
{
    printed.excerpt_thread = current_thread->id;
}

const char *trial_output_excerpt(void)
{
    return text_chars(&printed.excerpt);
}
