/* A log is several strands of events, and each is compared by itself: a switch that comes earlier in one run must not
 * make every later input look different. */
#include "analysis/diff/difference.h"

#include "base/buffer_items.h"
#include "base/printable.h"
#include "replay/log/event_text.h"
#include "replay/log/events.h"
#include "store/window.h"

#include <string.h>
#include <sys/param.h>
#include <xxhash.h>

enum strand { STRAND_INPUT, STRAND_CLOCK, STRAND_SWITCH, STRAND_STATE, STRAND_LOAD, STRAND_INIT, STRAND_GC };

static const char *const strand_names[] = {"input", "clock", "switch", "state", "load", "init", "gc"};

struct comparison {
    const struct compared_run *runs;
    struct problem *problem;
    bool is_sound;
    uint64_t first_tick; /* from which both runs are known */
};

static struct comparison comparison_of(const struct compared_run runs[2], struct problem *problem)
{
    const Summary *a = runs[0].recording->summary, *b = runs[1].recording->summary;
    uint64_t cut = MAX(window_first_tick(a), window_first_tick(b));
    bool overlap = !cut || cut < MIN(a->ticks, b->ticks) ||
                   problem_set(problem, "\"%s\" and \"%s\" have no ticks in common: one was cut after the other's end",
                               a->name, b->name);
    /* Of the events at the cut's own tick, some came before it. */
    return (struct comparison){runs, problem, overlap, cut + (cut > 0)};
}

static bool is_class_change(const Event *event, ClassEvent__Change change)
{
    return event->kind_case == EVENT__KIND_CLASS && event->class_->event == change;
}

/* No two live runs agree on these, so they would hide the input that matters. */
static bool reads_clock(const Event *event)
{
    return event->world->operation == WORLD_wall_clock || event->world->operation == WORLD_steady_clock;
}

/* The strand of loads says the same more clearly. */
static bool fetches_class(const Event *event)
{
    return event->world->operation == WORLD_boot_class || event->world->operation == WORLD_boot_package;
}

static bool belongs(const Event *event, enum strand strand)
{
    switch (strand) {
    case STRAND_INPUT:
        return event->kind_case == EVENT__KIND_EFFECT ||
               (event->kind_case == EVENT__KIND_WORLD && !reads_clock(event) && !fetches_class(event));
    case STRAND_CLOCK:
        return event->kind_case == EVENT__KIND_WORLD && reads_clock(event);
    case STRAND_SWITCH:
        return event->kind_case == EVENT__KIND_SWITCH || event->kind_case == EVENT__KIND_WAKE;
    case STRAND_STATE:
        /* Checks come by the host's clock. */
        return event->kind_case != EVENT__KIND_CHECK && event_recurs_under_any_collector(event);
    case STRAND_LOAD:
        return is_class_change(event, CLASS_EVENT__CHANGE__load);
    case STRAND_INIT:
        return is_class_change(event, CLASS_EVENT__CHANGE__init);
    default:
        return event->kind_case == EVENT__KIND_GC;
    }
}

/* NULL at the end, and at damage. */
static const Event *next_of(struct comparison *self, size_t run, struct event_reader *reader, enum strand strand)
{
    while (self->is_sound) {
        if (!event_reader_next(reader, self->problem))
            self->is_sound = problem_set(self->problem, "recording \"%s\" is damaged: %s",
                                         self->runs[run].recording->summary->name, self->problem->text);
        else if (!reader->event || (reader->event->tick >= self->first_tick && belongs(reader->event, strand)))
            return reader->event;
    }
    return NULL;
}

/* Without what numbers a lambda or another hidden class, since that follows from the order alone. */
static size_t stable_length(const char *name)
{
    const char *lambda = strstr(name, "$$Lambda");
    return lambda ? (size_t)(lambda - name) + strlen("$$Lambda") : strcspn(name, "/");
}

static uint64_t class_key(const Event *event)
{
    return XXH3_64bits(event->class_->class_, stable_length(event->class_->class_)) | 1;
}

static uint64_t message_hash(const ProtobufCMessage *message, uint64_t seed)
{
    LOCAL_BUFFER(packed);
    buffer_append_message(&packed, message);
    return XXH3_64bits_withSeed(packed.data, packed.length, seed);
}

static uint64_t answer_hash(const struct event_reader *reader)
{
    WorldEvent call = *reader->event->world;
    struct world_file_status status;
    if (event_file_status(reader->event, &status)) {
        /* The earlier run changes it, just by reading the file. */
        status.accessed = (struct world_file_time){0};
        call.output.data = (uint8_t *)&status;
    }
    if (call.has_blob && call.blob < blob_id_count(reader->chunk.blob_ids))
        call.output =
            (ProtobufCBinaryData){sizeof(struct blob_id), (uint8_t *)blob_id_at(reader->chunk.blob_ids, call.blob)};
    call.has_output |= call.has_blob;
    call.has_blob = false;
    return message_hash(&call.base, 0);
}

/* Equal for two events of a strand that stand for the same thing. */
static uint64_t essence_of(const struct event_reader *reader, enum strand strand)
{
    Event event = *reader->event;
    if (strand == STRAND_STATE)
        return event.tick << 32 ^ event.digest;
    if (event.kind_case == EVENT__KIND_CLASS)
        return class_key(&event);
    if (event.kind_case == EVENT__KIND_WORLD)
        return answer_hash(reader);
    event.digest = 0;
    if (event.kind_case != EVENT__KIND_WAKE)
        return message_hash(&event.base, 0);
    PollEvent poll = *event.wake;
    poll.millis = 0;
    return message_hash(&poll.base, event.tick);
}

/* Whether it is the question that differs, or what is printed, and not the world's answer. */
static bool is_programs_doing(const Event *const events[2])
{
    if (!events[0] || !events[1] || events[0]->kind_case != EVENT__KIND_WORLD ||
        events[1]->kind_case != EVENT__KIND_WORLD)
        return false;
    const WorldEvent *a = events[0]->world, *b = events[1]->world;
    return a->operation != b->operation || (a->operation == WORLD_write && a->result >= 0 && b->result >= 0);
}

static json_t *parting_json(enum strand strand, uint64_t index, const Event *const events[2])
{
    size_t earlier = !events[0] || (events[1] && events[1]->tick < events[0]->tick);
    return json_pack("{ss sb sI sI sI sI s[oo]}", "kind", strand_names[strand], "by_program",
                     strand == STRAND_INPUT && is_programs_doing(events), "index", (json_int_t)index, "tick",
                     (json_int_t)events[earlier]->tick, "thread", (json_int_t)events[earlier]->thread, "run",
                     (json_int_t)earlier, "events", events[0] ? event_json(events[0]) : json_null(),
                     events[1] ? event_json(events[1]) : json_null());
}

/* JSON's null if the strand is the same in both. */
static json_t *first_parting(struct comparison *self, enum strand strand)
{
    struct event_reader readers[2] = {{.source = self->runs[0].source}, {.source = self->runs[1].source}};
    json_t *parting = NULL;
    for (uint64_t index = 0; !parting; index++) {
        const Event *events[2] = {next_of(self, 0, &readers[0], strand), next_of(self, 1, &readers[1], strand)};
        if (!self->is_sound || (!events[0] && !events[1]))
            parting = json_null();
        else if (!events[0] || !events[1] || essence_of(&readers[0], strand) != essence_of(&readers[1], strand))
            parting = parting_json(strand, index, events);
    }
    event_reader_free(&readers[0]);
    event_reader_free(&readers[1]);
    return parting;
}

/* From each class of the strand to the thread of its first event. */
static json_t *threads_by_class(struct comparison *self, size_t run, enum strand strand)
{
    json_t *threads = json_object();
    struct event_reader reader = {.source = self->runs[run].source};
    for (const Event *event; (event = next_of(self, run, &reader, strand));) {
        json_t *name = printable_json_bytes(event->class_->class_, stable_length(event->class_->class_));
        if (!json_object_get(threads, json_string_value(name)))
            json_object_set_new(threads, json_string_value(name), json_integer(event->thread));
        json_decref(name);
    }
    event_reader_free(&reader);
    return threads;
}

static json_t *only_in(json_t *these, const json_t *others)
{
    json_t *names = json_array(), *thread;
    const char *name;
    json_object_foreach(these, name, thread) if (!json_object_get(others, name))
        json_array_append_new(names, json_string(name));
    return names;
}

static json_t *other_initialisers(struct comparison *self)
{
    json_t *first = threads_by_class(self, 0, STRAND_INIT), *second = threads_by_class(self, 1, STRAND_INIT);
    json_t *classes = json_array(), *thread;
    const char *name;
    json_object_foreach(first, name, thread)
    {
        json_t *other = json_object_get(second, name);
        if (other && !json_equal(thread, other))
            json_array_append_new(classes, json_pack("{ss s[OO]}", "class", name, "threads", thread, other));
    }
    json_decref(first);
    json_decref(second);
    return classes;
}

static json_t *classes_json(struct comparison *self)
{
    json_t *load = first_parting(self, STRAND_LOAD), *init = first_parting(self, STRAND_INIT);
    json_t *first = threads_by_class(self, 0, STRAND_LOAD), *second = threads_by_class(self, 1, STRAND_LOAD);
    json_t *initialisers = other_initialisers(self);
    json_t *classes =
        json_pack("{sb so so s[oo] so}", "same",
                  json_is_null(load) && json_is_null(init) && !json_array_size(initialisers), "load", load, "init",
                  init, "only_in", only_in(first, second), only_in(second, first), "initialised_by", initialisers);
    json_decref(first);
    json_decref(second);
    return classes;
}

static json_t *collections_json(struct comparison *self)
{
    json_t *first = first_parting(self, STRAND_GC);
    return json_pack("{sb s[II] so}", "same", json_is_null(first), "counts",
                     (json_int_t)self->runs[0].recording->summary->collections,
                     (json_int_t)self->runs[1].recording->summary->collections, "first", first);
}

static json_t *command_json(const Launch *launch)
{
    json_t *words = json_array();
    for (size_t i = 0; i < launch->n_command; i++)
        json_array_append_new(words, printable_json(launch->command[i]));
    return words;
}

static void compare_fact(json_t *facts, const char *name, json_t *first, json_t *second)
{
    if (!json_equal(first, second))
        json_object_set_new(facts, name, json_pack("[OO]", first, second));
    json_decref(first);
    json_decref(second);
}

static json_t *status_json(const Summary *summary)
{
    return summary->has_exit_status ? json_integer(summary->exit_status) : json_null();
}

static json_t *facts_json(const struct recording *a, const struct recording *b)
{
    json_t *facts = json_object();
    compare_fact(facts, "command", command_json(a->launch), command_json(b->launch));
    compare_fact(facts, "seed", json_integer((json_int_t)a->launch->seed), json_integer((json_int_t)b->launch->seed));
    compare_fact(facts, "boot_seed", json_integer((json_int_t)a->launch->boot_seed),
                 json_integer((json_int_t)b->launch->boot_seed));
    compare_fact(facts, "collector", printable_json(a->launch->collector), printable_json(b->launch->collector));
    compare_fact(facts, "exit_status", status_json(a->summary), status_json(b->summary));
    compare_fact(facts, "ticks", json_integer((json_int_t)a->summary->ticks),
                 json_integer((json_int_t)b->summary->ticks));
    return facts;
}

static uint64_t tick_of(const json_t *parting)
{
    return json_is_null(parting) ? UINT64_MAX : (uint64_t)json_integer_value(json_object_get(parting, "tick"));
}

json_t *difference_json(const struct compared_run runs[2], struct problem *problem)
{
    struct comparison self = comparison_of(runs, problem);
    json_t *input = first_parting(&self, STRAND_INPUT), *schedule = first_parting(&self, STRAND_SWITCH);
    json_t *clock = first_parting(&self, STRAND_CLOCK),
           *earlier = tick_of(schedule) < tick_of(input) ? schedule : input;
    json_t *first = json_copy(json_is_null(earlier) ? clock : earlier);
    if (json_is_null(first))
        first = first_parting(&self, STRAND_STATE);
    json_t *classes = classes_json(&self), *collections = collections_json(&self);
    bool is_same = json_is_null(first) && json_is_true(json_object_get(classes, "same")) &&
                   json_is_true(json_object_get(collections, "same"));
    json_t *difference =
        json_pack("{sb s[oo] so so so so so so so}", "same", is_same, "recordings",
                  printable_json(runs[0].recording->summary->name), printable_json(runs[1].recording->summary->name),
                  "facts", facts_json(runs[0].recording, runs[1].recording), "first", first, "input", input, "clock",
                  clock, "schedule", schedule, "classes", classes, "collections", collections);
    if (self.is_sound)
        return difference;
    json_decref(difference);
    return NULL;
}

static bool list_loads(const struct compared_run *run, struct buffer *keys, struct problem *problem)
{
    struct comparison self = {run, problem, .is_sound = true};
    struct event_reader reader = {.source = run->source};
    for (const Event *event; (event = next_of(&self, 0, &reader, STRAND_LOAD));)
        BUFFER_PUSH(keys, uint64_t, class_key(event));
    event_reader_free(&reader);
    return self.is_sound;
}

static size_t nearest_earlier(const struct buffer *loads, size_t run)
{
    size_t nearest = 0, longest = 0;
    for (size_t other = 0; other < run; other++) {
        size_t common = 0;
        while (common < loads[run].length && common < loads[other].length &&
               loads[run].data[common] == loads[other].data[common])
            common++;
        if (common / sizeof(uint64_t) > longest) {
            longest = common / sizeof(uint64_t);
            nearest = other;
        }
    }
    return nearest;
}

static bool add_pair(json_t *pairs, const struct compared_run runs[2], struct problem *problem)
{
    struct comparison self = comparison_of(runs, problem);
    json_t *classes = classes_json(&self), *collections = collections_json(&self);
    bool is_same = json_is_true(json_object_get(classes, "same")) && json_is_true(json_object_get(collections, "same"));
    json_array_append_new(pairs, json_pack("{sb s[oo] so so}", "same", is_same, "recordings",
                                           printable_json(runs[0].recording->summary->name),
                                           printable_json(runs[1].recording->summary->name), "classes", classes,
                                           "collections", collections));
    return self.is_sound;
}

json_t *difference_of_group(const struct compared_run *runs, size_t count, struct problem *problem)
{
    struct buffer *loads = problem_require_memory(calloc(count, sizeof *loads));
    json_t *pairs = json_array();
    bool is_sound = true, is_same = true;
    for (size_t i = 0; is_sound && i < count; i++) {
        is_sound = list_loads(&runs[i], &loads[i], problem) &&
                   (!i || add_pair(pairs, (struct compared_run[]){runs[nearest_earlier(loads, i)], runs[i]}, problem));
        is_same &= !i || json_is_true(json_object_get(json_array_get(pairs, i - 1), "same"));
    }
    for (size_t i = 0; i < count; i++)
        buffer_free(&loads[i]);
    free(loads);
    json_t *difference = json_pack("{sb so}", "same", is_same, "pairs", pairs);
    if (is_sound)
        return difference;
    json_decref(difference);
    return NULL;
}
