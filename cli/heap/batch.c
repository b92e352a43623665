/* Reads the lines, and keeps the results of a replay in its cache. */
#include "cli/heap/batch.h"

#include "cli/command.h"
#include "cli/output.h"
#include "replay/snapshots/cache.h"
#include "vm/gc/flags.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* The words belong to `flags`. */
static void parse(const struct heap_batch *batch, const json_t *flags, struct invocation *question)
{
    LOCAL_BUFFER(words);
    for (size_t i = 0; i < json_array_size(flags); i++) {
        const char *word = json_string_value(json_array_get(flags, i));
        if (!word)
            fail("each flag of a question must be a string");
        buffer_append(&words, &word, sizeof word);
    }
    buffer_append(&words, (const char *[]){"--"}, sizeof(char *));
    buffer_append(&words, batch->invocation->operands, batch->invocation->operand_count * sizeof(char *));
    flags_parse(question, (char **)words.data, words.length / sizeof(char *));
}

static bool answer_line(struct heap_batch *batch, const char *line, struct buffer *reply)
{
    json_t *flags = json_loads(line, 0, NULL);
    if (!json_is_array(flags))
        fail("each line of input must be a JSON array of flags, such as [\"--histo\"]");
    struct command narrowed = *batch->invocation->command;
    narrowed.flags = batch->flags;
    struct invocation question = {.command = &narrowed};
    parse(batch, flags, &question);
    struct problem problem = {"a question cannot ask for help"};
    json_t *result = question.wants_help ? NULL : batch->answer(batch, &question, &problem);
    json_t *answer = json_pack("{so}", result ? "result" : "error", result ? result : printable_json(problem.text));
    char *text = problem_require_memory(json_dumps(answer, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12)));
    buffer_append(reply, text, strlen(text));
    free(text);
    json_decref(answer);
    json_decref(flags);
    free(question.operands);
    free(question.gc_flags);
    free(question.given);
    return result;
}

void batch_serve(struct heap_batch *batch)
{
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        if (!line[strspn(line, " \t\r\n")])
            continue;
        uint64_t key = XXH3_64bits_withSeed(line, strlen(line), batch->cache_seed);
        LOCAL_BUFFER(reply);
        if (!cache_load(CACHE_RESULT, key, &reply)) {
            reply.length = 0;
            if (answer_line(batch, line, &reply))
                cache_store(CACHE_RESULT, key, buffer_span(&reply));
        }
        fwrite(reply.data, 1, reply.length, stdout);
        putchar('\n');
        fflush(stdout);
    }
    free(line);
}
