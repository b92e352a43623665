/* The table of references, and the pending list. */
#include "vm/gc/references.h"

#include "vm/archive.h"
#include "vm/arena/failure.h"
#include "vm/gc/pause.h"
#include "vm/gc/policy.h"
#include "vm/gc/script.h"
#include "vm/gc/script_playback.h"
#include "vm/gc/spaces/cards.h"
#include "vm/threads/reentry.h"
#include "vm/threads/thread.h"

struct entry {
    uint64_t number;
    uint64_t last_read_nanos; /* soft references: the collection before the last read */
    jref reference;
    uint8_t strength;
    bool is_in_scope; /* of the running collection */
    bool finalizing;  /* its referent was found unreachable once, and is now held like any field */
};

/* No Reference is smaller, so no two share an element of REFERENCE_INDEXES. */
enum { REFERENCE_REFS = 32 / OBJECT_ALIGNMENT };

static VECTOR(struct entry) table MACHINE_STATE;
static uint64_t next_number MACHINE_STATE;
static uint64_t last_collection_nanos MACHINE_STATE;
/* The entries before this one are outside the running collection. */
static uint32_t first_in_scope MACHINE_STATE;

static struct {
    VECTOR(jref) references;
    VECTOR(uint64_t) numbers;
} cleared MACHINE_STATE;

/* Those that a portable checkpoint brought, by their numbers, and the number of the first that came after it. */
static struct {
    VECTOR(uint64_t) numbers;
    uint64_t end;
} restored MACHINE_STATE;

static jref pending MACHINE_STATE;
static struct wait_queue handlers MACHINE_STATE;

static struct {
    bool on;
    uint32_t indexed; /* entries of the table that REFERENCE_INDEXES knows */
    size_t count;     /* of SURVEYED_READS */
} survey MACHINE_STATE;

static void survey_add_reference(void)
{
    if (survey.on && survey.count < SURVEY_REFERENCE_LIMIT)
        arena_use(&SURVEYED_READS[survey.count++], sizeof *SURVEYED_READS);
}

void heap_register_reference(jref reference)
{
    model_learn_references();
    vector_push(&table, (struct entry){.number = next_number++,
                                       .last_read_nanos = last_collection_nanos,
                                       .reference = reference,
                                       .strength = model_strength(reference)});
    survey_add_reference();
}

uint64_t references_ordinal(uint64_t number)
{
    if (number >= restored.end)
        return number - restored.end + restored.numbers.count;
    uint32_t low = 0, high = restored.numbers.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (restored.numbers.items[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void heap_survey(void)
{
    survey.on = true;
}

const uint64_t *heap_survey_result(size_t *count)
{
    *count = survey.count;
    return SURVEYED_READS;
}

static void survey_note_read(jref reference)
{
    for (; survey.indexed < table.count; survey.indexed++) {
        uint32_t *index = &REFERENCE_INDEXES[table.items[survey.indexed].reference / REFERENCE_REFS];
        arena_use(index, sizeof *index);
        *index = survey.indexed;
    }
    uint64_t ordinal = references_ordinal(table.items[REFERENCE_INDEXES[reference / REFERENCE_REFS]].number);
    if (ordinal < survey.count)
        SURVEYED_READS[ordinal] = heap_allocation_count();
}

static void read_weakly(jref object)
{
    if (heap_watches_stores && barriers.read_weakly)
        barriers.read_weakly(object);
}

jref heap_read_referent(jref reference)
{
    jref referent = heap_load(model_referent(reference));
    read_weakly(referent);
    if (survey.on && referent)
        survey_note_read(reference);
    if (!playback_is_on())
        *header_bits(reference) |= HEADER_READ;
    else if (*header_bits(reference) & HEADER_DROPPED && !referent)
        machine_fail("the program read a referent after what the first replay found to be its last read");
    return referent;
}

bool references_refers_to(jref reference, jref object)
{
    /* A dropped referent was unreachable, so it is neither null nor any object that the program can name. */
    if (playback_is_on() && *header_bits(reference) & HEADER_DROPPED)
        return false;
    return heap_resolve(*model_referent(reference)) == object;
}

void references_clear(jref reference)
{
    *model_referent(reference) = 0;
    *header_bits(reference) &= (uint8_t)~HEADER_DROPPED;
}

static bool is_between(const struct entry *entry, uintptr_t start, uintptr_t end)
{
    return address_of(entry->reference) - start < end - start;
}

/* HEADER_KEEPS, HEADER_HOLDS or neither. */
static uint8_t grip_of(struct entry *entry, bool clear_soft)
{
    if (entry->finalizing)
        return HEADER_KEEPS;
    if (playback_is_on())
        return playback_reads_later(entry->number) ? HEADER_HOLDS : 0;
    if (entry->strength != REFERENCE_SOFT)
        return 0;
    uint8_t *bits = header_bits(entry->reference);
    if (*bits & HEADER_READ)
        entry->last_read_nanos = last_collection_nanos;
    *bits &= (uint8_t)~HEADER_READ;
    uint64_t idle_nanos = last_collection_nanos - entry->last_read_nanos;
    return !clear_soft && policy_keeps_soft_reference(idle_nanos, pause_free_bytes()) ? HEADER_KEEPS : 0;
}

static void prepare(uintptr_t start, uintptr_t end, bool (*is_collected)(jref reference), bool clear_soft)
{
    first_in_scope = table.count;
    pause_work.reference_objects += table.count;
    for (uint32_t i = 0; i < table.count; i++) {
        struct entry *entry = &table.items[i];
        entry->is_in_scope = is_collected ? is_collected(entry->reference) : is_between(entry, start, end);
        if (!entry->is_in_scope)
            continue;
        first_in_scope = (uint32_t)size_min(first_in_scope, i);
        uint8_t grip = grip_of(entry, clear_soft), *bits = header_bits(entry->reference);
        *bits = (*bits & (uint8_t)~FOLLOW_HELD) | grip;
    }
}

void references_prepare(uintptr_t start, uintptr_t end, bool clear_soft)
{
    prepare(start, end, NULL, clear_soft);
}

void references_prepare_those(bool (*is_collected)(jref reference))
{
    prepare(0, 0, is_collected, false);
}

#define FOR_EACH_IN_SCOPE(entry)                                                                         \
    for (struct entry *entry = table.items + first_in_scope; entry < table.items + table.count; entry++) \
        if (entry->is_in_scope)

/* Where the reference is now, or null if it has not been reached. */
static jref surviving(const struct tracer *tracer, const struct entry *entry)
{
    jref reference = entry->reference;
    return tracer->survives(&reference) ? reference : 0;
}

static bool referent_is_dead(const struct tracer *tracer, jref reference)
{
    jref *slot = model_referent(reference);
    if (*slot && !tracer->survives(slot))
        return true;
    if (tracer->remember)
        tracer->remember(slot);
    else
        cards_remember((uintptr_t)slot, *slot);
    return false;
}

static size_t keep_referent(const struct tracer *tracer, jref reference, unsigned follow)
{
    return referent_is_dead(tracer, reference) ? tracer->keep(model_referent(reference), follow) : 0;
}

struct keep_context {
    const struct tracer *tracer;
    unsigned follow;
    size_t bytes;
};

static void keep_class_root(jref *slot, void *context)
{
    struct keep_context *keeping = context;
    keeping->bytes += keeping->tracer->keep(slot, keeping->follow);
}

/* Whatever is kept may turn out to be an instance of a class that seemed unused. */
static size_t keep_classes(const struct tracer *tracer, unsigned follow)
{
    struct keep_context keeping = {tracer, follow, 0};
    if (tracer->unloads)
        model_keep_live_classes(tracer->survives, keep_class_root, &keeping);
    return keeping.bytes;
}

static size_t keep_gripped_referents(const struct tracer *tracer, unsigned follow)
{
    size_t bytes = 0;
    FOR_EACH_IN_SCOPE(entry)
    {
        jref reference = surviving(tracer, entry);
        if (reference && *header_bits(reference) & follow)
            bytes += keep_referent(tracer, reference, follow);
    }
    return bytes + keep_classes(tracer, follow);
}

/* The recording's collector may have cleared a reference that was itself garbage, or that another one kept. */
static void hold_for_script(const struct tracer *tracer)
{
    FOR_EACH_IN_SCOPE(entry)
    {
        jref reference = entry->reference;
        if (playback_clears_later(entry->number) && !tracer->survives(&reference))
            pause_event.held_bytes += tracer->keep(&reference, FOLLOW_HELD);
    }
    pause_event.held_bytes += keep_gripped_referents(tracer, FOLLOW_HELD);
}

static void make_pending(struct entry *entry, jref reference)
{
    if (entry->strength == REFERENCE_FINAL) {
        entry->finalizing = true;
        *header_bits(reference) |= HEADER_KEEPS;
    } else {
        references_clear(reference);
    }
    vector_push(&cleared.references, reference);
    vector_push(&cleared.numbers, entry->number);
}

/* Soft and weak references are cleared before finalization revives their referents, and phantom ones are not. */
static void clear_and_finalize(const struct tracer *tracer)
{
    uint32_t first_cleared = cleared.references.count;
    FOR_EACH_IN_SCOPE(entry)
    {
        jref reference = surviving(tracer, entry);
        if (reference && entry->strength != REFERENCE_PHANTOM && referent_is_dead(tracer, reference))
            make_pending(entry, reference);
    }
    for (uint32_t i = first_cleared; i < cleared.references.count; i++)
        keep_referent(tracer, cleared.references.items[i], FOLLOW_ALL);
    keep_classes(tracer, FOLLOW_ALL);
}

void references_process(const struct tracer *tracer)
{
    keep_gripped_referents(tracer, FOLLOW_KEPT);
    if (playback_is_on())
        hold_for_script(tracer);
    else
        clear_and_finalize(tracer);
    if (tracer->unloads)
        model_unload_dead_classes();
    OBSERVE(sifting, tracer->start, tracer->end, tracer->survives);

    struct entry *kept = table.items + first_in_scope;
    for (struct entry *entry = kept; entry < table.items + table.count; entry++) {
        if (entry->is_in_scope) {
            if (!tracer->survives(&entry->reference))
                continue;
            bool is_dead = referent_is_dead(tracer, entry->reference);
            if (is_dead && playback_is_on()) {
                *model_referent(entry->reference) = 0;
                *header_bits(entry->reference) |= HEADER_DROPPED;
            } else if (is_dead) {
                make_pending(entry, entry->reference);
            }
        }
        *kept++ = *entry;
    }
    table.count = (uint32_t)(kept - table.items);
    survey.indexed = (uint32_t)size_min(survey.indexed, first_in_scope);
    last_collection_nanos = heap_modelled_time();
}

void references_visit_table(slot_visitor visit, void *context)
{
    for (uint32_t i = first_in_scope; i < table.count; i++)
        visit(&table.items[i].reference, context);
    OBSERVE(relocating, visit, context);
}

void references_visit_roots(slot_visitor visit, void *context)
{
    if (pending)
        visit(&pending, context);
    for (uint32_t i = 0; i < cleared.references.count; i++)
        visit(&cleared.references.items[i], context);
}

void references_visit_all(slot_visitor visit, void *context)
{
    references_visit_roots(visit, context);
    for (uint32_t i = 0; i < table.count; i++)
        visit(&table.items[i].reference, context);
}

static struct entry *entry_numbered(uint64_t number)
{
    uint32_t low = 0, high = table.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (table.items[middle].number < number)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == table.count || table.items[low].number != number)
        machine_fail("the recording clears reference %lu, which this execution does not have", number);
    return &table.items[low];
}

void references_apply(const struct gc_effects *effects)
{
    for (size_t i = 0; i < effects->reference_count; i++) {
        struct entry *entry = entry_numbered(effects->references[i]);
        /* A collector that is marking may have taken it for garbage. */
        read_weakly(entry->reference);
        make_pending(entry, entry->reference);
    }
}

void references_publish(struct gc_effects *effects)
{
    effects->references = cleared.numbers.items;
    effects->reference_count = cleared.numbers.count;
    for (uint32_t i = cleared.references.count; i-- > 0;) {
        if (!model_has_queue(cleared.references.items[i]))
            continue;
        model_link_pending(cleared.references.items[i], pending);
        pending = cleared.references.items[i];
    }
    cleared.references.count = cleared.numbers.count = 0;
    if (effects->reference_count && pending)
        wait_queue_wake_all(&handlers);
}

bool references_have_pending(void)
{
    return pending != 0;
}

jref references_take_pending(void)
{
    jref list = pending;
    pending = 0;
    return list;
}

void references_wait_for_pending(void)
{
    RESUMABLE;
    while (!pending || is_reentering())
        wait_queue_wait(&handlers);
}

static void restore_entry(struct archive *archive, struct entry *entry, bool was_dropped)
{
    archive_require(archive, entry->reference && model_is_reference(entry->reference),
                    "a reference is of the wrong class");
    entry->strength = model_strength(entry->reference);
    *header_bits(entry->reference) |= (was_dropped ? HEADER_DROPPED : 0) | (entry->finalizing ? HEADER_KEEPS : 0);
    vector_push(&restored.numbers, entry->number);
    survey_add_reference();
}

ARCHIVE_PART(references)
{
    ARCHIVE_BELOW(archive, next_number, INT64_MAX);
    uint64_t least = 0;
    ARCHIVE_EACH(archive, entry, &table)
    {
        entry->number = least + archive_below(archive, entry->number - least, next_number - least);
        least = entry->number + 1;
        archive_ref(archive, &entry->reference);
        ARCHIVE_NUMBER(archive, entry->finalizing);
        bool was_dropped = playback_is_on() && *header_bits(entry->reference) & HEADER_DROPPED;
        ARCHIVE_NUMBER(archive, was_dropped);
        if (archive_is_reading(archive))
            restore_entry(archive, entry, was_dropped);
    }
    if (archive_is_reading(archive))
        restored.end = next_number;
    archive_ref(archive, &pending);
    archive_queue(archive, &handlers);
}
