/* The commands that show the machine where it is. */
#include "base/buffer_items.h"
#include "debugger/console/commands.h"
#include "debugger/core/checksum.h"
#include "debugger/core/ids.h"
#include "debugger/eval/variables.h"
#include "vm/inspect/thread_census.h"
#include "vm/inspect/thread_dump.h"
#include "vm/machine.h"

#include <inttypes.h>
#include <string.h>

enum { LISTED_LINES = 10 };

static int next_listed_line; /* 0 to list around the frame's */

bool console_find_frame(struct frame *frame)
{
    const struct thread *thread = ids_thread(console.thread);
    if (thread && frames_find(thread, console.frame_index, frame))
        return true;
    REFUSE("there is no frame here");
    return false;
}

struct evaluation console_evaluation(bool may_call)
{
    return (struct evaluation){ids_thread(console.thread) ? console.thread : 0, console.frame_index, may_call,
                               .problem = &console.problem};
}

uint32_t console_first_own_frame(const struct thread *thread, struct frame *found)
{
    LOCAL_BUFFER(frames);
    frames_list(thread, &frames);
    BUFFER_EACH (struct frame, frame, &frames)
        if (frames_is_subject(frame->method->holder)) {
            *found = *frame;
            return (uint32_t)(frame - BUFFER_ITEMS(&frames, struct frame));
        }
    *found = frames.length ? *BUFFER_ITEMS(&frames, struct frame) : (struct frame){0};
    return 0;
}

static void show_line(const struct frame *frame)
{
    int line = frames_line(frame->method, frame->offset);
    if (line > 0)
        console_show_source(frame->method, line, line, 0);
    next_listed_line = 0;
}

static void show_end(void)
{
    const Summary *summary = replayer_recording(console.replayer)->summary;
    fprintf(console.out, "tick %" PRIu64 ": the recording ends", summary->ticks);
    if (summary->has_exit_status)
        fprintf(console.out, " with exit status %d", summary->exit_status);
    fprintf(console.out, "; digest %016" PRIx64 "\n", replayer_progress(console.replayer).digest);
}

bool console_when(const char *operands)
{
    (void)operands;
    const struct thread *thread = ids_thread(console.thread);
    struct frame frame, top;
    if (console.is_batch)
        return true;
    if (occurrences_now.moment.kind == MOMENT_END) {
        show_end();
        return true;
    }
    if (!thread) {
        fprintf(console.out, "tick %" PRIu64 ", a thread has ended\n", machine_tick());
        return true;
    }
    fprintf(console.out, "tick %" PRIu64 ", thread ", machine_tick());
    display_thread(console.out, thread);
    bool has_frame = console_find_frame(&frame);
    if (has_frame) {
        fputs(", ", console.out);
        display_frame(console.out, frame.method, frame.offset);
    }
    if (console.frame_index && frames_find(thread, 0, &top)) {
        fputs(", inside ", console.out);
        display_frame(console.out, top.method, top.offset);
    }
    fputc('\n', console.out);
    if (has_frame)
        show_line(&frame);
    return true;
}

void console_arrive(void)
{
    console_arrive_in(thread_by_id(machine_thread()) || !thread_oldest() ? current_thread : thread_oldest());
}

void console_arrive_in(const struct thread *thread)
{
    enum moment_kind kind = occurrences_now.moment.kind;
    struct frame frame;
    console.thread = thread->id;
    console.frame_index = kind == MOMENT_ARRIVAL ? 0 : console_first_own_frame(thread, &frame);
    if (kind == MOMENT_THROW && !console.is_batch) {
        fputs("throwing ", console.out);
        display_exception(console.out, occurrences_now.object);
        fputc('\n', console.out);
    }
    console_when("");
}

/* What the JDK puts between a call and a lambda's body, and leaves out of its own stack traces. */
static bool is_hidden(const struct frame *frame)
{
    return frame->method->marks & MARK_HIDDEN;
}

bool console_where(const char *operands)
{
    if (strcmp(operands, "all") == 0) {
        LOCAL_TEXT(text);
        thread_dump(&text);
        fputs(text_chars(&text), console.out);
        return true;
    }
    uint64_t wanted;
    if (!console_number(operands, UINT64_MAX, &wanted))
        return REFUSE("usage: where [N|all]");
    struct frame selected;
    if (!console_find_frame(&selected))
        return false;
    LOCAL_BUFFER(frames);
    frames_list(ids_thread(console.thread), &frames);
    uint32_t index = 0;
    BUFFER_EACH (struct frame, frame, &frames) {
        if (wanted && (index == console.frame_index || !is_hidden(frame))) {
            wanted--;
            fprintf(console.out, "%c %-3u ", index == console.frame_index ? '>' : ' ', index);
            display_frame(console.out, frame->method, frame->offset);
            fputc('\n', console.out);
        }
        index++;
    }
    return true;
}

bool console_threads(const char *operands)
{
    (void)operands;
    LOCAL_THREAD_CENSUS(census);
    for (const struct census_entry *each = census.entries.items; each < census.entries.items + census.entries.count;
         each++) {
        const struct thread *thread = ids_thread_of(each->object);
        fprintf(console.out, "%c %-3u ", thread->id == console.thread ? '>' : ' ', thread->id);
        display_thread(console.out, thread);
        if (each->count > 1)
            fprintf(console.out, " and %u more like it", each->count - 1);
        fprintf(console.out, "%s %s", thread->is_virtual ? " virtual" : "", thread_dump_state(thread));
        struct frame frame;
        console_first_own_frame(thread, &frame);
        if (frame.method) {
            fputs(", ", console.out);
            display_frame(console.out, frame.method, frame.offset);
        }
        fputc('\n', console.out);
    }
    return true;
}

static uint32_t find_thread_named(const char *wanted)
{
    struct thread_objects threads = thread_objects_find();
    uint32_t id = 0;
    for (uint32_t i = 0; i < threads.count && !id; i++) {
        const struct thread *thread = ids_thread_of(threads.items[i]);
        LOCAL_TEXT(name);
        stack_describe_thread_name(&name, thread);
        id = strcmp(text_chars(&name), wanted) == 0 ? thread->id : 0;
    }
    meta_free(threads.items);
    return id;
}

bool console_thread(const char *operands)
{
    uint64_t id;
    if (!console_number(operands, 0, &id))
        id = find_thread_named(operands);
    const struct thread *thread = id <= UINT32_MAX ? ids_thread((uint32_t)id) : NULL;
    if (!thread)
        return REFUSE("there is no thread %s at this instant", operands);
    struct frame frame;
    console.thread = thread->id;
    console.frame_index = console_first_own_frame(thread, &frame);
    return console_when("");
}

static bool select_frame(uint64_t index)
{
    const struct thread *thread = ids_thread(console.thread);
    struct frame frame;
    if (!thread || index > UINT32_MAX || !frames_find(thread, (uint32_t)index, &frame))
        return REFUSE("there is no such frame");
    console.frame_index = (uint32_t)index;
    fprintf(console.out, "> %-3u ", console.frame_index);
    display_frame(console.out, frame.method, frame.offset);
    fputc('\n', console.out);
    show_line(&frame);
    return true;
}

bool console_frame(const char *operands)
{
    uint64_t index;
    return console_number(operands, 0, &index) && select_frame(index);
}

static bool select_neighbour(const char *operands, int direction)
{
    uint64_t count;
    if (!console_number(operands, 1, &count))
        return false;
    LOCAL_BUFFER(frames);
    if (ids_thread(console.thread))
        frames_list(ids_thread(console.thread), &frames);
    uint64_t index = console.frame_index;
    while (count > 0 && (index += (uint64_t)direction) < BUFFER_COUNT(&frames, struct frame))
        count -= !is_hidden(&BUFFER_ITEMS(&frames, struct frame)[index]);
    return select_frame(index);
}

bool console_up(const char *operands)
{
    return select_neighbour(operands, 1);
}

bool console_down(const char *operands)
{
    return select_neighbour(operands, -1);
}

bool console_list(const char *operands)
{
    struct frame frame;
    uint64_t centre;
    if (!console_find_frame(&frame))
        return false;
    int line = frames_line(frame.method, frame.offset);
    const struct symbol *file = frame.method->holder->file->source_file;
    if (line < 0 || !file)
        return REFUSE("%s has no line numbers here; compile it with javac -g",
                      class_external_name(frame.method->holder));
    if (!console_number(operands, (uint64_t)line, &centre))
        return false;
    int first = !*operands && next_listed_line ? next_listed_line
                                               : (centre < UINT16_MAX ? (int)centre : UINT16_MAX) - LISTED_LINES / 2;
    first = first < 1 ? 1 : first;
    int last = console_show_source(frame.method, first, first + LISTED_LINES - 1, line);
    if (!last)
        return REFUSE("cannot find %s; name its source folder with --source", file->text);
    next_listed_line = first + LISTED_LINES;
    return last >= first || REFUSE("%s has %d lines", file->text, last);
}

static void show_variable(struct variable_visitor *visitor, const char *name, struct lvalue place)
{
    struct datum datum;
    if (!scope_read(&visitor->frame, place, &datum))
        return;
    fprintf(console.out, "%s = ", name);
    display_briefly(console.out, datum);
    fputc('\n', console.out);
}

bool console_locals(const char *operands)
{
    (void)operands;
    struct frame frame;
    if (!console_find_frame(&frame))
        return false;
    bool has_names = variables_visit_locals(&(struct variable_visitor){show_variable, .frame = frame});
    return has_names || !frame.method->info->max_locals ||
           REFUSE("%s has no names for its local variables; compile it with javac -g",
                  class_external_name(frame.method->holder));
}

bool console_print(const char *operands)
{
    struct expression *expression = expression_parse(operands, &console.problem);
    struct evaluation evaluation = console_evaluation(true);
    struct datum result;
    bool has_value = expression && evaluation_run(&evaluation, expression, &result);
    if (has_value) {
        fprintf(console.out, "%s = ", operands);
        evaluation_display(&evaluation, console.out, result);
        fputc('\n', console.out);
    }
    evaluation_end(&evaluation);
    expression_free(expression);
    return has_value;
}

bool console_checksum(const char *operands)
{
    (void)operands;
    fprintf(console.out, "tick %" PRIu64 ": stacks %016" PRIx64 ", heap %016" PRIx64 ", digest %016" PRIx64 "\n",
            machine_tick(), checksum_stacks(), checksum_heap(), machine_digest());
    return true;
}
