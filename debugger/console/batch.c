/* Goes to a question's place, runs its command there, and describes where that has led. */
#include "debugger/console/batch.h"

#include "base/buffer_items.h"
#include "debugger/console/commands.h"
#include "debugger/eval/variables.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/thread_census.h"
#include "vm/inspect/thread_dump.h"
#include "vm/launch/option_syntax.h"

#include <inttypes.h>
#include <string.h>

#define NOW (occurrences_now.moment)

enum { ELEMENTS_AT_ONCE = 100, MOST_FRAMES = 1024, MOMENT_PARTS = 7 };

/* The others keep something for later commands, or say what the answer has anyway. */
static const char stateless_commands[] =
    "continue step next finish reverse-continue reverse-step reverse-next reverse-finish last-write allocated history "
    "print printed goto";

struct batch_question {
    const char *from, *thread, *frame, *command, *object, *first, *places;
};

static struct buffer output;

static void keep_output(int descriptor, const char *bytes, size_t length)
{
    (void)descriptor;
    buffer_append(&output, bytes, length);
}

static bool parse(const json_t *flags, struct batch_question *question)
{
    *question = (struct batch_question){"end", "", "", "", "", "", ""};
    const struct {
        const char *start, **value;
    } known[] = {{"--from=", &question->from},   {"--thread=", &question->thread}, {"--frame=", &question->frame},
                 {"--do=", &question->command},  {"--object=", &question->object}, {"--first=", &question->first},
                 {"--break=", &question->places}};
    for (size_t i = 0; i < json_array_size(flags); i++) {
        const char *word = json_string_value(json_array_get(flags, i)) ?: "";
        size_t which = 0;
        while (which < COUNT_OF(known) && !option_after(word, known[which].start))
            which++;
        if (which == COUNT_OF(known))
            return REFUSE("\"%.100s\" is none of --from=, --thread=, --frame=, --do=, --break=, --object= and --first=",
                          word);
        *known[which].value = option_after(word, known[which].start);
    }
    return json_is_array(flags) || REFUSE("a question is a JSON array of flags, such as [\"--from=end\"]");
}

static json_t *place_json(void)
{
    return json_sprintf("%" PRIu64 "_%d_%u_%" PRIu64 "_%u_%u_%" PRIu64, NOW.tick, NOW.kind, NOW.thread, NOW.method,
                        NOW.depth, NOW.offset, NOW.subject);
}

static bool parse_place(const char *text, struct moment *moment)
{
    uint64_t parts[MOMENT_PARTS];
    for (size_t i = 0; i < MOMENT_PARTS; i++) {
        char *end;
        parts[i] = strtoull(text, &end, 10);
        if (end == text || *end != (i + 1 < MOMENT_PARTS ? '_' : '\0'))
            return false;
        text = end + 1;
    }
    *moment = (struct moment){parts[0], (enum moment_kind)parts[1], (uint32_t)parts[2],
                              parts[3], (uint32_t)parts[4],         (uint32_t)parts[5],
                              parts[6]};
    return parts[0] >= travel_launch_tick() && parts[0] <= travel_end().tick && parts[1] <= MOMENT_END;
}

static bool go_to(const char *from)
{
    struct moment moment;
    if (!parse_place(from, &moment))
        return console_goto(from);
    json_t *here = place_json();
    if (strcmp(json_string_value(here), from) != 0)
        travel_to(moment.kind == MOMENT_END ? travel_end() : moment);
    json_decref(here);
    console_arrive();
    return true;
}

static bool run_command(const char *command)
{
    char *line = problem_require_memory(strdup(command)), *space = line + strcspn(line, " "), after = *space;
    *space = '\0';
    bool is_known = option_is_among(line, stateless_commands),
         has_operand = after && space[1 + strspn(space + 1, " \t")];
    bool is_stateless = is_known && (has_operand || strcmp(line, "last-write") != 0);
    *space = after;
    bool is_done = is_stateless ? console_execute(line) : REFUSE("the commands here are: %s", stateless_commands);
    free(line);
    return is_done;
}

/* `expression` is what last-write takes for it. */
static void list_variable(struct variable_visitor *visitor, const char *name, struct lvalue place)
{
    struct datum datum;
    if (!scope_read(&visitor->frame, place, &datum))
        return;
    bool is_static = place.field && place.field->access & ACC_STATIC;
    LOCAL_TEXT(expression);
    if (is_static)
        text_printf(&expression, "%s.", class_external_name(place.field->holder));
    else if (place.kind == PLACE_HEAP)
        text_printf(&expression, "#%u%s", place.holder, place.field ? "." : "");
    text_printf(&expression, "%s", name);
    bool opens = datum_object(datum) && !datum_is_string(datum);
    json_array_append_new(visitor->context, json_pack("{so so so sb so?}", "name", printable_json(name), "value",
                                                      DISPLAYED(display_briefly(stream, datum)), "expression",
                                                      printable_json(text_chars(&expression)), "static", is_static,
                                                      "object", opens ? json_integer(datum.object) : NULL));
}

static json_t *describe_object(const struct batch_question *question)
{
    uint64_t id, first;
    if (!console_number(question->object, 0, &id) || !console_number(question->first, 0, &first))
        return NULL;
    jref object = id <= UINT32_MAX ? ids_object((uint32_t)id) : 0;
    if (!object) {
        REFUSE("there is no object #%s at this instant", question->object);
        return NULL;
    }
    struct variable_visitor visitor = {list_variable, .context = json_array()};
    variables_visit_members(&visitor, object, (int64_t)(first & INT32_MAX), ELEMENTS_AT_ONCE);
    return json_pack("{so so?}", "variables", visitor.context, "length",
                     class_of(object)->component ? json_integer(array_length(object)) : NULL);
}

static json_t *threads_json(void)
{
    json_t *threads = json_array();
    LOCAL_THREAD_CENSUS(census);
    for (uint32_t i = 0; i < census.entries.count; i++) {
        const struct thread *thread = ids_thread_of(census.entries.items[i].object);
        LOCAL_TEXT(name);
        if (!thread || !thread->id)
            continue;
        stack_describe_thread_name(&name, thread);
        json_array_append_new(
            threads, json_pack("{sI so}", "id", (json_int_t)thread->id, "name", printable_json(text_chars(&name))));
    }
    return threads;
}

static json_t *frames_json(void)
{
    json_t *shown = json_array();
    LOCAL_BUFFER(frames);
    if (ids_thread(console.thread))
        frames_list(ids_thread(console.thread), &frames);
    for (size_t i = 0; i < BUFFER_COUNT(&frames, struct frame) && i < MOST_FRAMES; i++) {
        const struct frame *frame = BUFFER_ITEMS(&frames, struct frame) + i;
        LOCAL_TEXT(text);
        stack_describe_frame(&text, frame->method, frame->offset);
        if (i == console.frame_index || !(frame->method->marks & MARK_HIDDEN))
            json_array_append_new(
                shown, json_pack("{sI so}", "index", (json_int_t)i, "text", printable_json(text_chars(&text))));
    }
    return shown;
}

static json_t *describe_place(void)
{
    struct variable_visitor visitor = {list_variable, .context = json_array()};
    bool has_frame = console_find_frame(&visitor.frame), has_names = !has_frame || variables_visit_locals(&visitor);
    if (has_frame)
        variables_visit_statics(&visitor, visitor.frame.method->holder);
    json_t *thrown = NOW.kind == MOMENT_THROW ? DISPLAYED(display_exception(stream, occurrences_now.object)) : NULL;
    json_t *result = json_pack("{so sI sb so? sI sI so sb}", "place", place_json(), "tick", (json_int_t)NOW.tick,
                               "has_ended", NOW.kind == MOMENT_END, "thrown", thrown, "thread",
                               (json_int_t)console.thread, "frame", (json_int_t)console.frame_index, "variables",
                               visitor.context, "has_names", has_names || !visitor.frame.method->info->max_locals);
    json_object_set_new(result, "frames", frames_json());
    json_object_set_new(result, "threads", threads_json());
    return result;
}

static bool set_breakpoints(const char *places)
{
    char *copy = problem_require_memory(strdup(places));
    bool are_set = true;
    for (char *rest = copy, *place; are_set && (place = strsep(&rest, " "));)
        are_set = !*place || console_break(place);
    free(copy);
    return are_set;
}

static bool look_at(const struct batch_question *question)
{
    console_forget_points();
    return go_to(question->from) && (!*question->thread || console_thread(question->thread)) &&
           (!*question->frame || console_frame(question->frame)) && set_breakpoints(question->places);
}

/* NULL with console.problem. */
static json_t *answer(const json_t *flags)
{
    struct batch_question question;
    bool is_there = parse(flags, &question);
    /* What the console says on the way there is no part of the answer. */
    json_decref(DISPLAYED(console.out = stream; is_there = is_there && look_at(&question)));
    output.length = 0;
    json_t *said =
        DISPLAYED(console.out = stream; is_there = is_there && (!*question.command || run_command(question.command)));
    json_t *result = !is_there ? NULL : *question.object ? describe_object(&question) : describe_place();
    json_object_set_new(result, "said", said);
    json_object_set_new(result, "output",
                        printable_json_bytes(output.length ? output.data : (void *)"", output.length));
    return result;
}

void console_serve_batch(struct replayer *replayer, struct chunk_source *source)
{
    console = (struct console){.replayer = replayer, .source = source, .is_batch = true};
    occurrences_output_sink = keep_output;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        if (!line[strspn(line, " \t\r\n")])
            continue;
        json_t *flags = json_loads(line, 0, NULL), *result = answer(flags);
        json_t *reply = json_pack("{so}", result ? "result" : "error", result ?: printable_json(console.problem.text));
        json_dumpf(reply, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
        putchar('\n');
        fflush(stdout);
        json_decref(reply);
        json_decref(flags);
    }
    free(line);
}
