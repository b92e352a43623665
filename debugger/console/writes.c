/* Who wrote that: last-write, history and allocated. */
#include "debugger/console/writes.h"
#include "store/window.h"

#include "base/buffer_items.h"
#include "debugger/core/recorded_classes.h"
#include "vm/classfile/bytecode.h"
#include "vm/inspect/objects.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#define NOW (occurrences_now.moment)

static bool wants_field(struct moment_watcher *watcher, const struct field *field)
{
    const struct write_watch *watch = (struct write_watch *)watcher;
    if (!field)
        return !watch->field_name[0];
    return strcmp(field->name->text, watch->field_name) == 0 &&
           ids_match_class(class_external_name(field->holder), watch->class_name);
}

/* The watched field of any object, if the access covers it. An atomic on a byte writes the whole word around that. */
static const struct field *covered_field(struct moment_watcher *watcher, const struct access *access)
{
    if (access->field)
        return wants_field(watcher, access->field) ? access->field : NULL;
    for (uint64_t at = 0; at < access->bytes && !class_of(access->holder)->component; at++) {
        const struct field *field = layout_field_at(access->holder, access->offset + at);
        if (field && wants_field(watcher, field))
            return field;
    }
    return NULL;
}

/* Unsafe and copies name no field, so an object's writes are told by their addresses. */
static bool is_watched_write(struct moment_watcher *watcher, const struct occurrence *occurrence)
{
    const struct write_watch *watch = (struct write_watch *)watcher;
    const struct lvalue *place = &watch->place;
    const struct access *access = &occurrence->access;
    if (!place->holder)
        return covered_field(watcher, access) != NULL;
    return ids_is(access->holder, place->holder, watch->shape) && place->offset - access->offset < access->bytes;
}

static bool take_any_object(struct write_watch *watch, const char *text)
{
    struct location split;
    struct problem ignored;
    if (!location_parse(text, &split, &ignored) || split.line || !recorded_classes_has(split.name))
        return false;
    const struct class *class = ids_likeliest_class(NULL, split.name);
    const struct field *field = class ? scope_field(class, split.method) : NULL;
    if (class && !field)
        return false;
    snprintf(watch->class_name, sizeof watch->class_name, "%s",
             field ? class_external_name(field->holder) : split.name);
    snprintf(watch->field_name, sizeof watch->field_name, "%s", split.method);
    watch->place = (struct lvalue){.kind = PLACE_HEAP};
    return true;
}

bool write_watch_begin(struct write_watch *watch, const char *text)
{
    struct expression *expression = expression_parse(text, &console.problem);
    if (!expression)
        return false;
    *watch =
        (struct write_watch){.watcher = {MOMENTS(WRITE), .wants_field = wants_field, .stops_at = is_watched_write}};
    struct evaluation evaluation = console_evaluation(true);
    struct datum value;
    bool has_value = evaluation_run(&evaluation, expression, &value);
    const struct field *field = evaluation.place.field;
    if (has_value && evaluation.place.kind == PLACE_HEAP && field) {
        snprintf(watch->class_name, sizeof watch->class_name, "%s", class_external_name(field->holder));
        snprintf(watch->field_name, sizeof watch->field_name, "%s", field->name->text);
    }
    watch->place = evaluation.place;
    watch->place.field = NULL;
    evaluation_end(&evaluation);
    expression_free(expression);
    if (!has_value)
        return take_any_object(watch, text);
    if (watch->place.kind == PLACE_NONE)
        return REFUSE("%s is not a variable, a field or an element", text);
    jref holder = watch->place.kind == PLACE_LOCAL ? 0 : ids_object(watch->place.holder);
    watch->shape = holder ? ids_shape(holder) : 0;
    return watch->place.kind == PLACE_LOCAL || holder ||
           REFUSE("%s belongs to an object that the expression itself has made", text);
}

/* A copy does not say what it stores. */
static bool is_copy(const struct occurrence *write)
{
    const struct access *access = &write->access;
    const char *name = write->method ? write->method->name->text : "";
    return !access->field &&
           (access->bytes != value_bytes(access->type) || (write->method && write->method->access & ACC_NATIVE &&
                                                           !strstr(name, "put") && !strstr(name, "compareAnd")));
}

static struct lvalue place_written(const struct write_watch *watch)
{
    const struct access *access = &occurrences_now.access;
    return watch->place.holder ? watch->place
                               : scope_place_of(access->holder, covered_field((struct moment_watcher *)watch, access));
}

static void display_place(FILE *stream, struct lvalue place)
{
    struct datum value;
    if (scope_read(NULL, place, &value))
        display_briefly(stream, value);
    else
        fputs("(gone)", stream);
}

static void display_stored(FILE *stream, struct lvalue place)
{
    const struct access *access = &occurrences_now.access;
    uint64_t words[2] = {0};
    value_store(words, access->type, access->value);
    const char *stored = (const char *)words + (place.offset - access->offset);
    display_briefly(stream, datum_of(place.type, value_load(stored, place.type)));
}

void write_watch_display(const struct write_watch *watch)
{
    struct lvalue place = place_written(watch);
    display_place(console.out, place);
    fputs(" -> ", console.out);
    if (!is_copy(&occurrences_now)) {
        display_stored(console.out, place);
        return;
    }
    struct moment origin = NOW;
    travel_to_tick(origin.tick + 1);
    display_place(console.out, place);
    travel_to(origin);
}

static const char *kept_part(void)
{
    return window_start(replayer_recording(console.replayer)->summary) ? ", in the part of the run that was kept" : "";
}

static uint64_t floor_of(const struct write_watch *watch)
{
    return MAX(travel_launch_tick(), watch->place.holder ? travel_tick_before_birth(watch->place.holder) : 0);
}

/* The stores into one local variable of one frame, and the call that made the frame. */
struct local_watch {
    struct moment_watcher watcher;
    uint64_t method;
    uint32_t thread, depth, slot;
};

static bool stores_into(const uint8_t *code, uint32_t slot)
{
    bool is_wide = code[0] == BC_wide;
    uint8_t opcode = code[is_wide];
    if (opcode >= BC_istore_0 && opcode <= BC_astore_3)
        return (opcode - BC_istore_0) % 4U == slot;
    bool has_index = (opcode >= BC_istore && opcode <= BC_astore) || opcode == BC_iinc;
    return has_index && (is_wide ? read_u2(code + 2) : code[1]) == slot;
}

static bool wants_store(struct moment_watcher *watcher, struct method *method, uint32_t offset)
{
    const struct local_watch *watch = (struct local_watch *)watcher;
    return ids_method_id(method) == watch->method &&
           (offset == PROBE_ANY_OFFSET || offset == 0 || stores_into(method->info->code + offset, watch->slot));
}

static bool is_local_store(struct moment_watcher *watcher, const struct occurrence *arrival)
{
    const struct local_watch *watch = (struct local_watch *)watcher;
    const struct moment *moment = &arrival->moment;
    return moment->thread == watch->thread && moment->depth == watch->depth && moment->method == watch->method &&
           (arrival->enters || stores_into(arrival->method->info->code + moment->offset, watch->slot));
}

bool console_last_write(const char *operands)
{
    static struct write_watch watch;
    static struct local_watch local;
    static char text[LOCATION_NAME_BYTES];
    static struct moment found;
    /* Where a store is, the names that led to it may mean nothing or something else. */
    bool is_again = !*operands || (!console.is_batch && strcmp(operands, text) == 0 && NOW.tick == found.tick &&
                                   NOW.kind == found.kind);
    if (!is_again) {
        struct write_watch fresh;
        struct frame frame;
        if (!write_watch_begin(&fresh, operands))
            return false;
        watch = fresh;
        snprintf(text, sizeof text, "%s", operands);
        if (watch.place.kind == PLACE_LOCAL && console_find_frame(&frame))
            local = (struct local_watch){{MOMENTS(ARRIVAL), .wants_bytecode = wants_store, .stops_at = is_local_store},
                                         ids_method_id(frame.method),
                                         console.thread,
                                         frame.depth,
                                         (uint32_t)watch.place.offset};
    }
    if (!*text)
        return REFUSE("usage: last-write EXPR");
    bool is_local = watch.place.kind == PLACE_LOCAL;
    if (is_local && NOW.thread == local.thread && NOW.depth == local.depth && occurrences_now.enters)
        return REFUSE("%s is an argument; reverse-finish goes to the call", text);
    struct moment origin = NOW;
    enum travel_outcome outcome = travel_backward(is_local ? &local.watcher : &watch.watcher, floor_of(&watch));
    if (outcome != TRAVEL_STOPPED) {
        travel_to(origin);
        return outcome == TRAVEL_INTERRUPTED
                   ? REFUSE("interrupted")
                   : REFUSE("the program has not written %s before this instant%s", text, kept_part());
    }
    console.before_move = origin;
    found = NOW;
    fprintf(console.out, "%s: ", text);
    if (is_local)
        fputs(occurrences_now.enters ? "passed as an argument" : "assigned", console.out);
    else
        write_watch_display(&watch);
    fputc('\n', console.out);
    console_arrive();
    return true;
}

struct copied {
    uint64_t tick;
    size_t position; /* in the text, where its value belongs */
    struct lvalue place;
};

/* The lines are gathered first, since the value of a copy takes another visit. */
static struct {
    struct write_watch watch;
    FILE *lines;
    struct buffer copies;
} history;

static bool note_write(struct moment_watcher *watcher, const struct occurrence *write)
{
    if (!is_watched_write(watcher, write))
        return false;
    FILE *lines = history.lines;
    struct frame frame;
    fprintf(lines, "tick %" PRIu64 ", thread ", write->moment.tick);
    display_thread(lines, current_thread);
    console_first_own_frame(current_thread, &frame);
    if (frame.method) {
        fputs(", ", lines);
        display_frame(lines, frame.method, frame.offset);
    }
    fputs(": ", lines);
    if (!history.watch.place.holder && !(covered_field(watcher, &write->access)->access & ACC_STATIC))
        fprintf(lines, "#%u.%s = ", ids_object_id(write->access.holder), history.watch.field_name);
    if (is_copy(write))
        BUFFER_PUSH(&history.copies, struct copied,
                    {write->moment.tick, (size_t)ftell(lines), place_written(&history.watch)});
    else
        display_stored(lines, place_written(&history.watch));
    fputc('\n', lines);
    return false;
}

bool console_history(const char *operands)
{
    if (!write_watch_begin(&history.watch, operands))
        return false;
    if (history.watch.place.kind == PLACE_LOCAL)
        return REFUSE("%s is a local variable; last-write goes back through its values", operands);
    history.watch.watcher.stops_at = note_write;
    char *text = NULL;
    size_t length = 0, done = 0;
    history.lines = problem_require_memory(open_memstream(&text, &length));
    struct moment origin = NOW;
    bool is_whole = travel_survey(&history.watch.watcher, floor_of(&history.watch), travel_end());
    fclose(history.lines);
    BUFFER_EACH (struct copied, copy, &history.copies) {
        fwrite(text + done, 1, copy->position - done, console.out);
        done = copy->position;
        travel_to_tick(copy->tick + 1);
        display_place(console.out, copy->place);
    }
    fputs(text + done, console.out);
    if (!length && is_whole)
        fprintf(console.out, "the program never writes %s%s\n", operands, kept_part());
    free(text);
    buffer_free(&history.copies);
    travel_to(origin);
    return is_whole || REFUSE("interrupted");
}

bool console_allocated(const char *operands)
{
    struct expression *expression = expression_parse(operands, &console.problem);
    struct evaluation evaluation = console_evaluation(true);
    struct datum value;
    bool has_value = expression && evaluation_run(&evaluation, expression, &value);
    evaluation_end(&evaluation);
    expression_free(expression);
    if (!has_value)
        return false;
    if (!datum_object(value))
        return REFUSE("%s is not an object of the recorded run", operands);
    struct moment origin = NOW;
    enum travel_birth birth = travel_to_allocation(datum_object(value));
    if (birth != BIRTH_FOUND)
        return REFUSE(birth == BIRTH_BEFORE_CUT ? "that object is older than the recording's beginning"
                                                : "the machine made that object for itself");
    console.before_move = origin;
    fputs("allocating ", console.out);
    display_class(console.out, class_of(occurrences_now.object));
    fprintf(console.out, "#%u\n", value.object);
    console_arrive();
    return true;
}
