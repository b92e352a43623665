/* Gathers races by field, and prints them. */
#include "analysis/races/report.h"

#include "analysis/origin.h"
#include "analysis/races/detector.h"
#include "analysis/state/threads.h"
#include "base/buffer_items.h"
#include "base/key_map.h"
#include "base/printable.h"
#include "base/problem.h"
#include "vm/machine.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

struct side {
    struct race_side place;
    json_t *thread_name, *stack;
};

struct finding {
    char *field;
    int64_t index; /* of an element, or -1 */
    bool is_benign;
    uint64_t count;
    struct side sides[2];
};

static struct {
    struct observer *observer;
    bool with_benign;
    struct buffer findings;
    struct key_map numbers;   /* of the findings, from 1 */
    struct key_map accessors; /* the methods of the findings about elements */
    struct buffer wanted;     /* pointers to sides, by tick */
    size_t next_wanted;
} report;

/* Elements have no name, so theirs is the array's type with the two methods. */
static uint64_t key_of(const struct race *race)
{
    if (race->field)
        return origin_field_key(race->field);
    return origin_mix(origin_class_key(class_of(race->holder)), (uint64_t)race->earlier.method + race->later.method);
}

static void describe_side(struct side *side)
{
    side->thread_name = threads_name_json(current_thread);
    side->stack = threads_stack_json(current_thread);
}

static void note_race(const struct race *race)
{
    if (race->is_benign && !report.with_benign)
        return;
    uint64_t *number = key_map_at(&report.numbers, key_of(race));
    if (!*number) {
        LOCAL_TEXT(name);
        origin_describe_location(&name, race->holder, race->field);
        int64_t index = (int64_t)(race->offset - ARRAY_HEADER_BYTES) >> class_of(race->holder)->element_shift;
        BUFFER_PUSH(&report.findings, struct finding,
                    {problem_require_memory(strdup(text_chars(&name))), race->field ? -1 : index, race->is_benign,
                     .sides = {{.place = race->earlier}, {.place = race->later}}});
        *number = race_report_count();
        *key_map_at(&report.accessors, origin_mix(1, race->earlier.method)) = true;
        describe_side(&BUFFER_ITEMS(&report.findings, struct finding)[*number - 1].sides[1]);
    }
    BUFFER_ITEMS(&report.findings, struct finding)[*number - 1].count++;
}

struct observer *race_report_observer(bool with_benign)
{
    report.with_benign = with_benign;
    return report.observer = race_detector(&(struct race_options){.found = note_race});
}

void race_report_begin_search(void)
{
    race_detector_forget();
    probe_select(RACE_PROBES | PROBE_SPARES_NEW, race_probe_filter);
}

static void take_stack(void)
{
    struct side **wanted = BUFFER_ITEMS(&report.wanted, struct side *);
    size_t count = BUFFER_COUNT(&report.wanted, struct side *);
    uint64_t tick = machine_tick();
    while (report.next_wanted < count && wanted[report.next_wanted]->place.tick < tick)
        report.next_wanted++;
    for (size_t i = report.next_wanted; i < count && wanted[i]->place.tick == tick; i++)
        if (wanted[i]->place.thread == current_thread->id && !wanted[i]->stack)
            describe_side(wanted[i]);
}

static void on_access(struct observer *observer, const struct access *access)
{
    (void)observer;
    (void)access;
    take_stack();
}

static void on_thread_ended(struct observer *observer, struct thread *thread)
{
    (void)observer;
    (void)thread;
    take_stack();
}

static int compare_ticks(const void *a, const void *b)
{
    return LARGER_FIRST((*(struct side *const *)b)->place.tick, (*(struct side *const *)a)->place.tick);
}

/* Natives report their accesses whatever this says. */
static bool may_be_wanted(enum probe_kind kind, struct method *method, uint32_t offset, const struct field *field,
                          struct method *callee)
{
    (void)kind;
    (void)offset;
    (void)callee;
    return field ? key_map_get(&report.numbers, origin_field_key(field))
                 : key_map_get(&report.accessors, origin_mix(1, race_method_tag(method)));
}

uint64_t race_report_begin_stacks(void)
{
    uint64_t last = 0;
    BUFFER_EACH (struct finding, finding, &report.findings) {
        BUFFER_PUSH(&report.wanted, struct side *, &finding->sides[0]);
        last = MAX(last, finding->sides[0].place.tick + 1);
    }
    BUFFER_SORT(&report.wanted, struct side *, compare_ticks);
    *report.observer =
        (struct observer){.accessing = on_access, .thread_ended = on_thread_ended, .next = report.observer->next};
    probe_select(PROBE_READ | PROBE_WRITE | PROBE_WRITE_REFERENCE | PROBE_FROM_COMPILED, may_be_wanted);
    return last;
}

size_t race_report_count(void)
{
    return BUFFER_COUNT(&report.findings, struct finding);
}

static json_t *side_json(const struct side *side)
{
    return json_pack("{sO? sI sI sb sO?}", "thread", side->thread_name, "thread_id", (json_int_t)side->place.thread,
                     "tick", (json_int_t)side->place.tick, "write", side->place.write, "stack", side->stack);
}

json_t *race_report_json(void)
{
    json_t *all = json_array();
    BUFFER_EACH (struct finding, finding, &report.findings)
        json_array_append_new(all, json_pack("{so so* sI sb s[oo]}", "field", printable_json(finding->field), "index",
                                             finding->index < 0 ? NULL : json_integer(finding->index), "count",
                                             (json_int_t)finding->count, "benign", finding->is_benign, "accesses",
                                             side_json(&finding->sides[0]), side_json(&finding->sides[1])));
    return all;
}

static const json_t *side_of(const json_t *race, size_t index)
{
    return json_array_get(json_object_get(race, "accesses"), index);
}

static bool have_same(const json_t *a, const json_t *b, const char *name)
{
    return json_equal(json_object_get(a, name), json_object_get(b, name));
}

static bool have_same_place(const json_t *a, const json_t *b)
{
    return json_equal(json_array_get(json_object_get(a, "stack"), 0), json_array_get(json_object_get(b, "stack"), 0));
}

static bool is_same_race(const json_t *a, const json_t *b)
{
    return have_same(a, b, "field") &&
           (!json_object_get(a, "index") ||
            (have_same_place(side_of(a, 0), side_of(b, 0)) && have_same_place(side_of(a, 1), side_of(b, 1))));
}

static json_int_t number_in(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

void race_report_merge(json_t *races, const json_t *later)
{
    size_t known = json_array_size(races);
    for (size_t i = 0; i < json_array_size(later); i++) {
        json_t *race = json_array_get(later, i);
        size_t at = 0;
        while (at < known && !is_same_race(json_array_get(races, at), race))
            at++;
        json_t *first = at < known ? json_array_get(races, at) : NULL;
        if (first)
            json_object_set_new(first, "count", json_integer(number_in(first, "count") + number_in(race, "count")));
        else
            json_array_append(races, race);
    }
}

static void print_side(FILE *stream, const json_t *side)
{
    const json_t *stack = json_object_get(side, "stack");
    fprintf(stream, "  %s by \"", json_is_true(json_object_get(side, "write")) ? "write" : "read");
    printable_print(stream, json_string_value(json_object_get(side, "thread")) ?: "?");
    fprintf(stream, "\" at tick %lld\n", number_in(side, "tick"));
    for (size_t i = 0; i < json_array_size(stack); i++) {
        fputs("\tat ", stream);
        printable_print(stream, json_string_value(json_array_get(stack, i)) ?: "");
        fputc('\n', stream);
    }
}

void race_report_print(FILE *stream, const json_t *races)
{
    size_t count = json_array_size(races);
    for (size_t i = 0; i < count; i++) {
        const json_t *race = json_array_get(races, i);
        fputs("Data race on ", stream);
        if (json_object_get(race, "index"))
            fprintf(stream, "element %lld of ", number_in(race, "index"));
        printable_print(stream, json_string_value(json_object_get(race, "field")) ?: "");
        fprintf(stream, ", seen %lld time%s%s\n", number_in(race, "count"), number_in(race, "count") == 1 ? "" : "s",
                json_is_true(json_object_get(race, "benign")) ? " (the class library's own)" : "");
        print_side(stream, side_of(race, 0));
        print_side(stream, side_of(race, 1));
        fputc('\n', stream);
    }
    if (count)
        fprintf(stream, "%zu data race%s\n", count, count == 1 ? "" : "s");
    else
        fputs("No data race in this run.\n", stream);
}
