/* Keeps an entry for each object that is still in the heap, and totals for each site. */
#include "analysis/oom/allocation_profile.h"

#include "analysis/heap/histogram.h"
#include "analysis/heap/machine_graph.h"
#include "analysis/heap/names.h"
#include "analysis/oom/object_tracker.h"
#include "base/printable.h"
#include "replay/snapshots/seeking.h"
#include "vm/inspect/objects.h"
#include "vm/inspect/probes.h"
#include "vm/machine.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>
#include <xxhash.h>

/* A class at a stack. */
struct allocation_site {
    json_t *class, *place, *stack;
    struct class_share allocated, survived, live;
};

struct entry {
    jref object;
    uint32_t site, words;
    bool has_survived, is_written;
    /* The rest is kept only for lifetimes. */
    uint64_t number, born_tick, born_bytes;
};

static struct {
    struct observer observer;
    struct allocation_profile_options options;
    struct object_tracker tracker;
    struct buffer first_entries; /* from before the first stop point, which no rewind repeats */
    struct call_stacks stacks;
    struct key_map by_address, by_words;
    struct buffer sites;
    uint64_t goal, objects, bytes, looked_at_bytes;
    bool is_listening;
} profile;

#define EACH_ENTRY(each)                                                                             \
    for (struct entry *each = (struct entry *)profile.tracker.records.data;                          \
         (uintptr_t)each - (uintptr_t)profile.tracker.records.data < profile.tracker.records.length; \
         each = (struct entry *)((char *)each + profile.tracker.record_bytes))

static struct allocation_site *site_at(uint32_t site)
{
    return &BUFFER_ITEMS(&profile.sites, struct allocation_site)[site - 1];
}

/* Two bytecodes of one line are one site, and so are the classes of one name. */
static uint32_t find_site(const struct class *class, uint32_t stack)
{
    struct heap_graph owner = {0};
    const char *name = graph_class_name(&owner, class->name->text, strlen(class->name->text));
    json_t *frames = call_stacks_whole(&profile.stacks, stack), *own = call_stacks_own(&profile.stacks, stack, 1);
    uint64_t hash = XXH3_64bits(name, strlen(name));
    for (size_t i = 0; i < json_array_size(frames); i++)
        hash = XXH3_64bits_withSeed(json_string_value(json_array_get(frames, i)),
                                    json_string_length(json_array_get(frames, i)), hash);
    uint64_t *site = key_map_at(&profile.by_words, hash);
    if (!*site) {
        json_t *place = json_array_size(own) ? json_incref(json_array_get(own, 0)) : json_string("(the VM)");
        BUFFER_PUSH(&profile.sites, struct allocation_site,
                    {.class = printable_json(name), .place = place, .stack = json_incref(frames)});
        *site = BUFFER_COUNT(&profile.sites, struct allocation_site);
    }
    json_decref(frames);
    json_decref(own);
    graph_free(&owner);
    return *site;
}

static void count(struct class_share *share, const struct entry *entry)
{
    share->instances++;
    share->bytes += (int64_t)entry->words * OBJECT_ALIGNMENT;
}

/* A spreadsheet would take a cell that starts with a sign for a formula. */
static void write_cell(const json_t *words)
{
    const char *text = json_string_value(words);
    fputs(strchr("=+-@\t\r", *text) ? ",\"'" : ",\"", profile.options.lifetimes);
    LOCAL_BUFFER(cell);
    for (; *text; text++) {
        buffer_append(&cell, "\"", *text == '"');
        buffer_append(&cell, text, 1);
    }
    buffer_append(&cell, "", 1);
    printable_print(profile.options.lifetimes, (const char *)cell.data);
    putc('"', profile.options.lifetimes);
}

static void write_lifetime(struct entry *entry, bool is_dead)
{
    FILE *file = profile.options.lifetimes;
    if (!file || entry->is_written)
        return;
    entry->is_written = true;
    fprintf(file, "%" PRIu64, entry->number);
    write_cell(site_at(entry->site)->class);
    write_cell(site_at(entry->site)->place);
    fprintf(file, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",", (uint64_t)entry->words * OBJECT_ALIGNMENT, entry->born_tick,
            entry->born_bytes);
    if (is_dead)
        fprintf(file, "%" PRIu64 ",%" PRIu64 "\n", machine_tick(), profile.bytes);
    else
        fputs(",\n", file);
}

/* What only a weak reference reaches can still come back, unless the run is over. */
static void look_for_the_dead(bool is_last)
{
    struct heap_graph graph;
    machine_graph_build(&graph);
    EACH_ENTRY(entry)
    {
        object_number object = machine_graph_find(&graph, entry->object);
        bool is_live = object && graph_is_live(&graph, object);
        if (is_last && is_live)
            count(&site_at(entry->site)->live, entry);
        if (is_last || !object)
            write_lifetime(entry, !is_live);
    }
    graph_free(&graph);
    profile.looked_at_bytes = profile.bytes;
}

static void on_allocated(struct observer *observer, jref object)
{
    (void)observer;
    if (!profile.is_listening)
        return;
    if (profile.options.precision_bytes && profile.goal &&
        profile.bytes - profile.looked_at_bytes >= profile.options.precision_bytes)
        look_for_the_dead(false);
    uint32_t stack = profile.options.depth ? call_stacks_capture(&profile.stacks, profile.options.depth) : 0;
    uint64_t *site = key_map_at(&profile.by_address, (uint64_t)stack << 32 | object_at(object)->class);
    if (!*site)
        *site = find_site(class_of(object), stack);
    struct entry *entry = object_tracker_add(&profile.tracker, object);
    entry->site = *site;
    entry->words = object_size(object) / OBJECT_ALIGNMENT;
    if (profile.options.lifetimes) {
        entry->number = ++profile.objects;
        entry->born_tick = machine_tick();
        entry->born_bytes = profile.bytes;
    }
    profile.bytes += (uint64_t)entry->words * OBJECT_ALIGNMENT;
    count(&site_at(*site)->allocated, entry);
}

static void on_sifted(struct object_tracker *tracker, void *record, bool survives)
{
    (void)tracker;
    struct entry *entry = record;
    if (survives && !entry->has_survived)
        count(&site_at(entry->site)->survived, entry);
    entry->has_survived = true;
    if (!survives)
        write_lifetime(entry, true);
}

static void on_class_changed(struct observer *observer, const struct class_event *event)
{
    (void)observer;
    if (event->kind == CLASS_EVENT_UNLOAD)
        key_map_free(&profile.by_address);
}

/* Throws and the end lie between two stop points. */
static void pause_at_goal(void)
{
    if (profile.is_listening && profile.goal && machine_tick() >= profile.goal)
        seeking_pause_here();
}

static void on_thrown(struct observer *observer, jref exception)
{
    (void)observer, (void)exception;
    pause_at_goal();
}

static void on_ending(struct observer *observer, bool by_exit)
{
    (void)observer, (void)by_exit;
    pause_at_goal();
}

struct observer *allocation_profile_observers(void)
{
    profile.observer = (struct observer){.allocated = on_allocated,
                                         .class_changed = on_class_changed,
                                         .thrown = on_thrown,
                                         .ending = on_ending,
                                         .next = &profile.tracker.observer};
    object_tracker_create(&profile.tracker, offsetof(struct entry, number), false);
    profile.tracker.sifted = on_sifted;
    return &profile.observer;
}

enum replay_outcome allocation_profile_begin(struct replayer *replayer,
                                             const struct allocation_profile_options *options)
{
    profile.options = *options;
    if (options->lifetimes) {
        profile.tracker.record_bytes = sizeof(struct entry);
        fputs("object,class,site,bytes,born_tick,born_bytes,dead_tick,dead_bytes\n", options->lifetimes);
    }
    profile.is_listening = true;
    enum replay_outcome outcome = seeking_rewind(replayer);
    profile.is_listening = false;
    profile.first_entries = profile.tracker.records;
    profile.tracker.records = (struct buffer){0};
    object_tracker_clear(&profile.tracker);
    return outcome;
}

enum replay_outcome allocation_profile_run(struct replayer *replayer)
{
    profile.goal = machine_tick();
    seeking_watch(NULL);
    enum replay_outcome outcome = seeking_rewind(replayer);
    object_tracker_clear(&profile.tracker);
    profile.tracker.records = profile.first_entries;
    if (outcome != REPLAY_PAUSED)
        return outcome;
    profile.is_listening = true;
    probe_select(PROBE_ALLOCATION, NULL);
    return seeking_run(replayer, profile.goal);
}

json_t *allocation_profile_histogram(size_t limit)
{
    struct histogram histogram = {0};
    EACH_ENTRY(entry)
    count(&site_at(entry->site)->live, entry);
    BUFFER_EACH (struct allocation_site, site, &profile.sites)
        histogram_add(&histogram, json_string_value(site->class), site->live.instances, site->live.bytes);
    return histogram_finish(&histogram, limit);
}

static int most_bytes_first(const void *a, const void *b)
{
    return LARGER_FIRST(((const struct allocation_site *)a)->allocated.bytes,
                        ((const struct allocation_site *)b)->allocated.bytes);
}

json_t *allocation_profile_rows(void)
{
    look_for_the_dead(true);
    BUFFER_SORT(&profile.sites, struct allocation_site, most_bytes_first);
    json_t *rows = json_array();
    BUFFER_EACH (struct allocation_site, site, &profile.sites)
        json_array_append_new(
            rows, json_pack("{so so sI sI sI sI sI sI so}", "site", site->place, "class", site->class, "instances",
                            (json_int_t)site->allocated.instances, "bytes", (json_int_t)site->allocated.bytes,
                            "survived_instances", (json_int_t)site->survived.instances, "survived_bytes",
                            (json_int_t)site->survived.bytes, "live_instances", (json_int_t)site->live.instances,
                            "live_bytes", (json_int_t)site->live.bytes, "stack", site->stack));
    buffer_free(&profile.sites);
    return rows;
}
